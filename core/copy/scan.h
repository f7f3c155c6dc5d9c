/* Reads a run of the program's code, cuts it into basic blocks, and decides what is left to VEX. */
#pragma once

#include "core/code/code_map.h"
#include "core/copy/routines.h"
#include "core/x86/assemble.h"

enum {
    MAX_RUN_STEPS = 160
};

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

/* It lies in one function, and goes on past calls and conditional jumps. */
struct run {
    struct place place;
    /* Its bytes may change with no notice. */
    bool needs_check;
    /* How many instructions VEX may take from its start; 1 if it has steps. */
    Int n_for_vex;
    size_t n_steps;
    struct step steps[MAX_RUN_STEPS];
};

/* `address` may have PIECE_SINGLE_BIT. The result lasts until the next call. */
const struct run *scan_run(Addr address);
/* X86_UNKNOWN where the program could not run it. */
struct x86_instruction scan_instruction(Addr address);

/* Whether a piece with PIECE_SINGLE_BIT can be made of it. */
static inline bool scan_runs_alone(const struct x86_instruction *instruction)
{
    return instruction->kind == X86_PLAIN || instruction->kind == X86_REPEATED;
}

/* Whether two registers are left for the log, besides that set and the stack pointer. */
static inline bool scan_leaves_two(unsigned used)
{
    unsigned spare = ~(used | 1U << RSP) & 0xffff;
    return spare & (spare - 1);
}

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

static inline struct place run_place(const struct run *run, Addr address)
{
    struct place place = run->place;
    place.offset += address - run->steps[0].address;
    return place;
}
