/* The decoder on chosen instructions. tests/system/test_decoder.py compares it with Zydis. */
#include "core/x86/decode.h"
#include "tests/unit/unit.h"

#include <glib.h>

#define REQUEST_START "48c1c703 48c1c70d 48c1c73d 48c1c733 "

enum {
    SETS = X86_OVERWRITES_FLAGS,
    KEEPS = X86_IGNORES_FLAGS,
    FAULTS = X86_MAY_FAULT,
    MEMORY = X86_TOUCHES_MEMORY | X86_MAY_FAULT,
};

static GByteArray *from_hex(const char *text)
{
    GByteArray *bytes = g_byte_array_new();
    for (; *text; text += 2) {
        text += *text == ' ';
        guint8 byte = (guint8)(g_ascii_xdigit_value(text[0]) << 4 | g_ascii_xdigit_value(text[1]));
        g_byte_array_append(bytes, &byte, 1);
    }
    return bytes;
}

/* Also checks that the text is one whole instruction, and that no start of it is. */
static struct x86_instruction decode(const char *text)
{
    g_autoptr(GByteArray) bytes = from_hex(text);
    for (size_t n = 1; n < bytes->len; n++) {
        g_autofree uint8_t *start = g_memdup2(bytes->data, n);
        if (x86_decode(start, n).kind != X86_UNKNOWN)
            fail_msg("%zu bytes of %s are an instruction", n, text);
    }
    struct x86_instruction instruction = x86_decode(bytes->data, bytes->len);
    if (instruction.kind != X86_UNKNOWN && instruction.length != bytes->len)
        fail_msg("%s has length %u", text, instruction.length);
    return instruction;
}

UNIT_TEST(instructions_have_their_kind_and_length)
{
    static const char *const samples[] = {
        [X86_PLAIN] = "90,f30f1efa,48b80102030405060708,66b80102,a10102030405060708,67a101020304,"
                      "c8100001,a4,0f01f9,0fae10,f30f1ec8,660f78c00102,c5f877,62f17c4810442401,"
                      "f6c001,f6d0,662e0f1f840000000000,0f38c8c1",
        [X86_BRANCH] = "7400,0f8400000000,3e7400,f27400",
        [X86_JUMP] = "eb00,e900000000,f2e900000000",
        [X86_CALL] = "e800000000,666648e800000000,67e800000000",
        [X86_JUMP_INDIRECT] = "ffe0,3effe0,f2ff2500000000",
        [X86_CALL_INDIRECT] = "41ffd3,64ff142510000000,6648ff1500000000",
        [X86_RETURN] = "c3,f3c3,f2c3",
        [X86_REPEATED] = "f3a4,f348ab,f2ae,66f3a7",
        [X86_FLOATING_STACK] = "d9e8,9b,0f77,0f6fc1,0f2ac1,660f2dc1,f30fd6c1,0f3800c1,0f3a0fc101",
        [X86_SPECIAL] = "0f05,cc,cd80,0f0b,0fa2,0f01d0,0fae00,f3480faec0,8cd8,65488b00,c20800,e2fe,"
                        "c7f800000000,9c,66c3,67ff10,67f3a4,678b0500000000,486690,f0c3,0f2005",
        [X86_UNKNOWN] = "06,8dc0,8fe878c0c101,0f0fc19e,d50001c0,66c5f877,62f47c0801c0,"
                        "66666666666666666666666666666690",
    };
    for (size_t kind = 0; kind < N_ITEMS(samples); kind++) {
        g_auto(GStrv) texts = g_strsplit(samples[kind], ",", 0);
        for (char **text = texts; *text; text++) {
            if (decode(*text).kind != kind)
                fail_msg("%s is of kind %u, not %zu", *text, decode(*text).kind, kind);
        }
    }
}

UNIT_TEST(common_instructions_have_exact_traits_and_registers)
{
    static const struct {
        const char *text;
        uint8_t traits;
        uint16_t registers;
    } samples[] = {
        { "4c01c8", SETS, 0x0201 },         /* add %r9, %rax */
        { "4883d100", 0, 0x0002 },          /* adc $0, %rcx */
        { "ffc2", 0, 0x0004 },              /* inc %edx */
        { "d3e3", 0, 0x000a },              /* shl %cl, %ebx */
        { "88e7", KEEPS, 0x0009 },          /* mov %ah, %bh */
        { "4088e7", KEEPS, 0x0090 },        /* mov %spl, %dil */
        { "4a8d0427", KEEPS, 0x1081 },      /* lea (%rdi,%r12), %rax */
        { "48f7f6", FAULTS, 0x0045 },       /* div %rsi */
        { "4155", KEEPS | MEMORY, 0x2010 }, /* push %r13 */
        { "64483b00", SETS | MEMORY | X86_USES_FS, 0x0001 },
        { "c5fdefc1", KEEPS, 0 },          /* vpxor */
        { "f20f58c1", KEEPS | FAULTS, 0 }, /* addsd */
        { "c4e2b3f6de", KEEPS, 0x024c },   /* mulx %rsi, %r9, %rbx */
        { "c4e26d900ca7", KEEPS | MEMORY | X86_GATHERS, 0x0080 },
        { "c5fb93c8", KEEPS | FAULTS | X86_USES_AVX512, 0x0002 },
    };
    for (size_t i = 0; i < N_ITEMS(samples); i++) {
        struct x86_instruction got = decode(samples[i].text);
        if (got.traits != samples[i].traits || got.registers != samples[i].registers)
            fail_msg("%s has traits %#x, registers %#x", samples[i].text, got.traits,
                     got.registers);
    }
}

UNIT_TEST(an_address_is_taken_apart)
{
    struct x86_instruction indexed = decode("66 43 0f3a22 44cdf0 01");
    assert_int_equal(indexed.prefix_end, 1);
    assert_int_equal(indexed.map, 3);
    assert_int_equal(indexed.opcode, 0x22);
    assert_int_equal(indexed.modrm_at, 5);
    assert_int_equal(indexed.base, 13);
    assert_int_equal(indexed.index, 9);
    assert_int_equal(indexed.scale_log2, 3);
    assert_int_equal(indexed.displacement, -16);

    struct x86_instruction relative = decode("41 c705 feffffff 01000000");
    assert_int_equal(relative.base, X86_RIP);
    assert_int_equal(relative.displacement, -2);
    assert_int_equal(relative.displacement_at, 3);

    assert_int_equal(decode("8b0425 00100000").base, X86_NO_REGISTER);
    assert_false(decode("41ffe3").has_address);
    assert_int_equal(decode("41ffe3").base, 11);
}

UNIT_TEST(a_client_request_is_one_instruction_only_when_whole)
{
    g_autoptr(GByteArray) request = from_hex(REQUEST_START "4887db");
    assert_int_equal(x86_decode(request->data, request->len).kind, X86_SPECIAL);
    assert_int_equal(x86_decode(request->data, request->len).length, X86_REQUEST_BYTES);
    assert_int_equal(x86_decode(request->data, request->len - 1).length, 4);
    g_autoptr(GByteArray) other = from_hex(REQUEST_START "4887f6");
    assert_int_equal(x86_decode(other->data, other->len).kind, X86_PLAIN);
}
