#include "shell/query/undecoded.h"

#include "shell/profile/disassembly.h"
#include "shell/profile/names.h"

#include <string.h>

/* The extension of its CPU that an instruction belongs to, and how a compiler is kept from it. */
struct extension {
    /* NULL if it is unknown. */
    const char *name;
    const char *flags;
    /* No CPU runs it: it is there to raise SIGILL, as for __builtin_trap. */
    bool is_trap;
};

enum {
    /* More than the longest look ahead, past the most prefixes. */
    PADDED_BYTES = 32,
    MAX_X86_BYTES = 15,
    N_SHOWN_BYTES = 8,

    X86_ESCAPE = 0x0f,
    X86_EVEX = 0x62,
    X86_XOP = 0x8f,
    X86_VEX_3 = 0xc4,
    X86_VEX_2 = 0xc5,
    X86_REX_2 = 0xd5,
    X86_EVEX_MAP_OF_APX = 4,
};

enum x86_map {
    MAP_0F = 1,
    MAP_0F38,
    MAP_0F3A,
};

static const struct extension trap = { .is_trap = true };

/* Opcodes from `first` to `last`, as Intel's and AMD's manuals list them. */
static const struct {
    bool is_vex;
    enum x86_map map;
    uint8_t first, last;
    struct extension extension;
} x86_opcodes[] = {
    { false, MAP_0F, 0x0b, 0x0b, { .is_trap = true } },
    { false, MAP_0F, 0xb9, 0xb9, { .is_trap = true } },
    { false, MAP_0F, 0xff, 0xff, { .is_trap = true } },
    { false, MAP_0F, 0x78, 0x79, { "SSE4a", "-mno-sse4a" } },
    { false, MAP_0F, 0x2b, 0x2b, { "SSE4a", "-mno-sse4a" } },
    { false, MAP_0F38, 0xc8, 0xcd, { "SHA", "-mno-sha" } },
    { false, MAP_0F3A, 0xcc, 0xcc, { "SHA", "-mno-sha" } },
    { false, MAP_0F38, 0xcf, 0xcf, { "GFNI", "-mno-gfni" } },
    { false, MAP_0F3A, 0xce, 0xcf, { "GFNI", "-mno-gfni" } },
    { false, MAP_0F38, 0xf8, 0xf9, { "MOVDIR", "-mno-movdiri -mno-movdir64b" } },
    { true, MAP_0F, 0x41, 0x4b, { "AVX-512", "-mno-avx512f" } },
    { true, MAP_0F, 0x90, 0x99, { "AVX-512", "-mno-avx512f" } },
    { true, MAP_0F3A, 0x30, 0x33, { "AVX-512", "-mno-avx512f" } },
    { true, MAP_0F38, 0xcf, 0xcf, { "GFNI", "-mno-gfni" } },
    { true, MAP_0F3A, 0xce, 0xcf, { "GFNI", "-mno-gfni" } },
    { true, MAP_0F38, 0xdc, 0xdf, { "VAES", "-mno-vaes" } },
    { true, MAP_0F3A, 0x44, 0x44, { "VPCLMULQDQ", "-mno-vpclmulqdq" } },
    { true, MAP_0F38, 0x50, 0x53, { "AVX-VNNI", "-mno-avxvnni" } },
    { true, MAP_0F38, 0xb4, 0xb5, { "AVX-IFMA", "-mno-avxifma" } },
    { true, MAP_0F38, 0x49, 0x4b, { "AMX", "-mno-amx-tile" } },
    { true, MAP_0F38, 0x5c, 0x5e, { "AMX", "-mno-amx-tile" } },
    { true, MAP_0F3A, 0x5c, 0x7f, { "FMA4", "-mno-fma4" } },
};

static struct extension find_x86_opcode(bool is_vex, unsigned map, uint8_t opcode,
                                        struct extension otherwise)
{
    for (size_t i = 0; i < G_N_ELEMENTS(x86_opcodes); i++)
        if (x86_opcodes[i].is_vex == is_vex && x86_opcodes[i].map == map &&
            x86_opcodes[i].first <= opcode && opcode <= x86_opcodes[i].last)
            return x86_opcodes[i].extension;
    return otherwise;
}

static bool is_x86_prefix(uint8_t byte, bool is_64_bit)
{
    static const char legacy[] = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";
    return memchr(legacy, byte, sizeof legacy - 1) || (is_64_bit && byte >> 4 == 4);
}

/* Valgrind's 32-bit x86 ends at SSSE3. */
static struct extension x86_extension(const uint8_t *code, bool is_64_bit)
{
    const struct extension unknown = { NULL, is_64_bit ? "-march=x86-64-v3" : "-march=core2" };
    const struct extension apx = { "APX", "-mno-apxf" };
    while (is_x86_prefix(*code, is_64_bit))
        code++;
    if (!is_64_bit && (*code == X86_EVEX || *code == X86_VEX_2 || *code == X86_VEX_3))
        return (struct extension){ *code == X86_EVEX ? "AVX-512" : "AVX or BMI", unknown.flags };
    switch (*code) {
    case X86_EVEX:
        return (code[1] & 7) == X86_EVEX_MAP_OF_APX
                   ? apx
                   : (struct extension){ "AVX-512", "-mno-avx512f" };
    case X86_REX_2:
        return is_64_bit ? apx : unknown;
    case X86_XOP:
        return (struct extension){ "XOP or TBM", "-mno-xop -mno-tbm" };
    case X86_VEX_2:
        return find_x86_opcode(true, MAP_0F, code[2], unknown);
    case X86_VEX_3:
        return find_x86_opcode(true, code[1] & 0x1f, code[3], unknown);
    case X86_ESCAPE:
        if (code[1] == 0x38 || code[1] == 0x3a)
            return find_x86_opcode(false, code[1] == 0x38 ? MAP_0F38 : MAP_0F3A, code[2], unknown);
        return find_x86_opcode(false, MAP_0F, code[1], unknown);
    default:
        return unknown;
    }
}

static struct extension arm64_extension(uint32_t word)
{
    if (word >> 16 == 0)
        return trap;
    bool is_sve = (word >> 25 & 0xf) == 2;
    return (struct extension){ is_sve ? "SVE" : NULL, "-march=armv8-a" };
}

/* `udf`, in ARM's encoding and in Thumb's two. */
static struct extension arm_extension(uint32_t word)
{
    bool is_udf = (word & 0xfff000f0) == 0xe7f000f0 || (word & 0xff00) == 0xde00 ||
                  (word & 0xf000fff0) == 0xa000f7f0;
    return is_udf ? trap : (struct extension){ NULL, "-march=armv7-a" };
}

static struct extension extension_of(const char *cpu, const struct undecoded *instruction)
{
    uint8_t code[PADDED_BYTES] = { 0 };
    memcpy(code, instruction->bytes, MIN(instruction->n_bytes, MAX_X86_BYTES));
    uint32_t word = (uint32_t)cursor_fixed(&(struct cursor){ code, code + 4 }, 4);
    if (strcmp(cpu, "amd64") == 0 || strcmp(cpu, "x86") == 0)
        return x86_extension(code, strcmp(cpu, "amd64") == 0);
    if (strcmp(cpu, "arm64") == 0)
        return arm64_extension(word);
    if (strcmp(cpu, "arm") == 0)
        return arm_extension(word);
    return word ? (struct extension){ NULL, "-mcpu=power8" } : trap;
}

static char *describe(const struct profile *profile, const struct undecoded *instruction)
{
    char *text = disassembly_of_bytes(profile->cpu, instruction->bytes, instruction->n_bytes);
    if (text)
        return text;
    GString *bytes = g_string_new("the one that starts with the bytes");
    for (size_t i = 0; i < MIN(instruction->n_bytes, N_SHOWN_BYTES); i++)
        g_string_append_printf(bytes, " %02x", instruction->bytes[i]);
    return g_string_free(bytes, FALSE);
}

GPtrArray *undecoded_notes(const struct profile *profile)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < profile->gaps.n_undecoded; i++) {
        const struct undecoded *instruction = &profile->gaps.undecoded[i];
        struct extension extension = extension_of(profile->cpu, instruction);
        if (extension.is_trap)
            continue;
        g_autofree char *text = describe(profile, instruction);
        const char *object = names_object(profile, instruction->function);
        GString *note = g_string_new("");
        bool was_copied = g_strcmp0(profile->engine, "copy") == 0;
        g_string_printf(note, "%s cannot run an instruction in %s",
                        was_copied ? "The CPU or Valgrind" : "Valgrind",
                        names_function(profile, instruction->function));
        if (*object)
            g_string_append_printf(note, " (%s)", object);
        g_string_append_printf(note, ", so the program got SIGILL there: %s.", text);
        if (extension.name)
            g_string_append_printf(note, " It belongs to %s.", extension.name);
        g_string_append_printf(note, " Compile that code with %s, after any -march=native.",
                               extension.flags);
        g_ptr_array_add(notes, g_string_free(note, FALSE));
    }
    return notes;
}
