/* Instruments the ways out of a block: decides, as far as translation time can, whether one
 * leaves the function, and calls core/calls/flow.h if it may. */
#pragma once

#include "core/code/code_map.h"

/* The state of a translation, after the statements that were copied so far. */
struct translation {
    IRSB *out;
    const IRSB *in;
    /* The current instruction. */
    Addr address;
    Addr next_address;
    Addr mode;
    struct place place;
    struct function *function;
    /* Instructions that the registers have not been told of. */
    uint32_t n_unreported;
};

#define REGISTER_OFFSET(field) ((Int)offsetof(struct machine, ours.field))

/* False for a system call, a trap or a request to Valgrind. */
bool exits_is_branch(IRJumpKind kind);

/* Adds the unreported instructions to the registers. */
void exits_report_progress(struct translation *translation);

/* `guard` is NULL for an exit that is always taken. No instruction is left unreported. */
void exits_instrument(struct translation *translation, IRJumpKind kind, IRExpr *target,
                      IRExpr *guard);
