/* The end of a block, as the program means it rather than as VEX spells it. */
#pragma once

#include "core/ir/exits.h"

struct way_out {
    /* These two are about the way that leaves the straight line, if there is one. */
    IRJumpKind kind;
    IRExpr *target;
    /* NULL unless it is a conditional branch. */
    IRExpr *condition;
    /* The branch is taken when the condition is false. */
    bool is_inverted;
    /* VEX's own exit only goes on to the next instruction, or completes an inverted branch. */
    bool is_fall_through;
};

/* Before the statement `index` of the superblock: a side exit, the mark of another block's first
 * instruction, or one past the last. Call it for each in order. */
struct way_out way_out_at(const struct translation *translation, Int index);
