/* One of the program's instructions, with what its copy needs. */
#pragma once

#include "core/valgrind/api.h"
#include "core/x86/instruction.h"

struct step {
    Addr address;
    struct x86_instruction instruction;
    /* For a transfer to a PLT entry: the word that this jumps through, and its instructions. */
    Addr stub_slot;
    uint8_t n_stub_instructions;
    bool starts_block;
    /* Of a block's first: each loop has such a block, which now and then looks at the clock. */
    bool ticks;
    /* While accesses are logged: it has some. */
    bool is_logged;
    /* While gdb has watchpoints: it may touch one. */
    bool is_guarded;
};

static inline Addr step_end(const struct step *step)
{
    return step->address + step->instruction.length;
}

static inline Addr step_target(const struct step *step)
{
    return step_end(step) + (Addr)(Word)step->instruction.displacement;
}

static inline bool step_is_direct(const struct step *step)
{
    uint8_t kind = step->instruction.kind;
    return kind == X86_BRANCH || kind == X86_JUMP || kind == X86_CALL;
}

static inline bool step_goes_on(const struct step *step)
{
    uint8_t kind = step->instruction.kind;
    return kind != X86_JUMP && kind != X86_JUMP_INDIRECT && kind != X86_RETURN;
}

/* Whether an instruction of ours that changes the flags may go before it, unseen even by a fault.
 */
static inline bool step_frees_flags(const struct step *step)
{
    return (step->instruction.traits & (X86_OVERWRITES_FLAGS | X86_MAY_FAULT)) ==
           X86_OVERWRITES_FLAGS;
}
