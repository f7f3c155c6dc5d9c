/* Reads a run of the program's code, cuts it into basic blocks, and decides what is left to VEX. */
#pragma once

#include "core/code/code_map.h"
#include "core/copy/memory_shape.h"
#include "core/copy/routines.h"
#include "core/copy/step.h"
#include "core/x86/assemble.h"

enum {
    MAX_RUN_STEPS = 160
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

/* `address` may have PIECE_SINGLE. The result lasts until the next call. */
const struct run *scan_run(Addr address);
/* X86_UNKNOWN where the program could not run it. */
struct x86_instruction scan_instruction(Addr address);

/* Whether a piece with PIECE_SINGLE can be made of it. */
static inline bool scan_runs_alone(const struct x86_instruction *instruction)
{
    return instruction->kind == X86_PLAIN || instruction->kind == X86_REPEATED;
}

/* Whether the log is to have that access of the step. It never has a push, a pop or a transfer's.
 */
static inline bool scan_logs(const struct step *step, const struct shape_access *access)
{
    const struct x86_instruction *instruction = &step->instruction;
    bool is_operand = access->base != RSP || (instruction->has_address && instruction->base == RSP);
    return shape_access_may_be_in_heap(access) ||
           (tags_accesses && !access->adds_fs && is_operand && instruction->kind == X86_PLAIN);
}

/* Whether two registers are left for the log, besides that set and the stack pointer. */
static inline bool scan_leaves_two(unsigned used)
{
    unsigned spare = ~(used | 1U << RSP) & 0xffff;
    return spare & (spare - 1);
}

static inline struct place run_place(const struct run *run, Addr address)
{
    struct place place = run->place;
    place.offset += address - run->steps[0].address;
    return place;
}
