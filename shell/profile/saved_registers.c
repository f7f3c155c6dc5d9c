#include "shell/profile/saved_registers.h"

#include "shell/profile/binaries.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
    N_GENERAL_REGISTERS = 32,
    /* What libdw may write for a simple rule. */
    MAX_RULE_OPERATIONS = 3,
};

/* Either member may be NULL. */
struct unwinding {
    struct elf_image *image;
    Dwarf_CFI *tables;
};

static void unwinding_free(void *item)
{
    struct unwinding *unwinding = item;
    dwarf_cfi_end(unwinding->tables);
    elf_image_free(unwinding->image);
    g_free(unwinding);
}

/* For the caller to free; or NULL. */
static Dwarf_Frame *rules_at(const struct profile *profile, const struct code *code)
{
    GData **cache = (GData **)&(profile->recorded ? profile->recorded : profile)->derived;
    g_autofree char *key = g_strdup_printf("unwinding %u", code->object);
    struct unwinding *unwinding = g_datalist_get_data(cache, key);
    if (!unwinding) {
        unwinding = g_new0(struct unwinding, 1);
        if (code->object != NO_OBJECT)
            unwinding->image = elf_image_open(binaries_path(profile, code->object));
        unwinding->tables = unwinding->image ? dwarf_getcfi_elf(unwinding->image->elf) : NULL;
        g_datalist_set_data_full(cache, key, unwinding, unwinding_free);
    }
    Dwarf_Frame *rules = NULL;
    return unwinding->tables && dwarf_cfi_addrframe(unwinding->tables, code->offset, &rules) == 0
               ? rules
               : NULL;
}

/* 0 unless the register is saved in the frame. */
static uint64_t depth_of(Dwarf_Frame *rules, int number)
{
    Dwarf_Op room[MAX_RULE_OPERATIONS];
    Dwarf_Op *rule = NULL;
    size_t length = 0;
    return dwarf_frame_register(rules, number, room, &rule, &length) == 0 && length == 2 &&
                   rule[0].atom == DW_OP_call_frame_cfa && rule[1].atom == DW_OP_plus_uconst
               ? -rule[1].number
               : 0;
}

int saved_registers_at(const struct profile *profile, const struct code *code, uint64_t depth_bytes)
{
    Dwarf_Frame *rules = rules_at(profile, code);
    int found = NO_REGISTER;
    for (int number = 0; rules && depth_bytes && number < N_GENERAL_REGISTERS; number++)
        found = depth_of(rules, number) == depth_bytes ? number : found;
    free(rules);
    return found;
}

bool saved_registers_depth_of(const struct profile *profile, const struct code *code, int number,
                              uint64_t *depth_bytes)
{
    Dwarf_Frame *rules = rules_at(profile, code);
    Dwarf_Op *rule = NULL;
    size_t length = 0;
    bool is_known = rules && dwarf_frame_cfa(rules, &rule, &length) == 0 && length == 1 &&
                    rule->atom == DW_OP_bregx && rule->number == (Dwarf_Word)number;
    if (is_known)
        *depth_bytes = rule->number2;
    free(rules);
    return is_known;
}

static const struct convention {
    const char *cpu;
    /* A bit for each register that a call preserves. */
    uint32_t preserved;
    /* By number; where there are none, a name is a letter or more and the number. */
    const char *const *names;
} conventions[] = {
    { "amd64", 0xf048,
      (const char *const[]){ "RAX", "RDX", "RCX", "RBX", "RSI", "RDI", "RBP", "RSP", NULL } },
    { "x86", 0xe8,
      (const char *const[]){ "EAX", "ECX", "EDX", "EBX", "ESP", "EBP", "ESI", "EDI", NULL } },
    { "arm64", 0x3ff80000 },
    { "arm", 0xff0 },
    { "ppc64le", 0xffffc000 },
    { "s390x", 0x3fc0 },
    { NULL },
};

static const struct convention *convention_of(const struct profile *profile)
{
    const struct convention *convention = conventions;
    while (convention->cpu && g_strcmp0(convention->cpu, profile->cpu) != 0)
        convention++;
    return convention;
}

bool saved_registers_is_callers(const struct profile *profile, const struct code *code, int number)
{
    Dwarf_Frame *rules = rules_at(profile, code);
    bool is_callers =
        rules && convention_of(profile)->preserved >> number & 1 && !depth_of(rules, number);
    free(rules);
    return is_callers;
}

int saved_registers_number(const struct profile *profile, const char *name)
{
    const char *const *names = convention_of(profile)->names;
    for (int number = 0; names && names[number]; number++)
        if (g_str_equal(names[number], name))
            return number;
    while (g_ascii_isalpha(*name))
        name++;
    guint64 number = 0;
    return g_ascii_string_to_unsigned(name, 10, 0, N_GENERAL_REGISTERS - 1, &number, NULL)
               ? (int)number
               : NO_REGISTER;
}
