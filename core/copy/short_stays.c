#include "core/copy/short_stays.h"

#include "core/copy/scan.h"

enum {
    N_ENTRIES = 1021,
    SHORT_INSTRUCTIONS = 40,
    /* In a row. */
    MANY_STAYS = 200,
};

static struct entry {
    Addr address;
    uint32_t n_short_stays;
} entries[N_ENTRIES];

static bool leads_to_x87(Addr address)
{
    struct x86_instruction instruction = scan_instruction(address);
    while (instruction.kind == X86_PLAIN)
        instruction = scan_instruction(address += instruction.length);
    return instruction.kind == X86_FLOATING_STACK;
}

void short_stays_note(Addr entry, uint64_t n_instructions, Addr exit)
{
    struct entry *known = &entries[entry % N_ENTRIES];
    if (known->address != entry || n_instructions > SHORT_INSTRUCTIONS)
        *known = (struct entry){ entry };
    else if (++known->n_short_stays >= MANY_STAYS && !leads_to_x87(exit))
        known->n_short_stays = 0;
}

/* VEX's floating point is not the CPU's, so these use no vector. */
static bool is_for_integers(const struct x86_instruction *instruction)
{
    enum {
        NOPS = 0x18,
        MOVES_IF = 0x40,
        BRANCHES = 0x80,
        MULTIPLY = 0xaf,
        EXTENDING_MOVES = 0xb6,
    };
    unsigned opcode = instruction->opcode;
    bool is_common = (opcode & ~7U) == NOPS || (opcode & ~15U) == MOVES_IF ||
                     (opcode & ~31U) == BRANCHES || opcode == MULTIPLY ||
                     (opcode & ~9U) == EXTENDING_MOVES;
    return instruction->kind < X86_REPEATED && instruction->encoding == X86_LEGACY &&
           (instruction->map == 0 || (instruction->map == 1 && is_common));
}

Int short_stays_count_for_vex(Addr entry)
{
    const struct entry *known = &entries[entry % N_ENTRIES];
    if (LIKELY_TRUE(known->address != entry || known->n_short_stays < MANY_STAYS))
        return 0;
    Int n_instructions = 0;
    for (Addr address = entry; n_instructions < SHORT_INSTRUCTIONS;) {
        struct x86_instruction instruction = scan_instruction(address);
        if (!is_for_integers(&instruction))
            break;
        n_instructions++;
        if (instruction.kind != X86_PLAIN)
            break;
        address += instruction.length;
    }
    return n_instructions;
}
