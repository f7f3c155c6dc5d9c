/* Whether it is known how often a loop will run, when it begins. */
#pragma once

#include "shell/query/loop_scope.h"
#include "shell/query/verdict.h"

struct loop_ending {
    /* The carried value that its exit tests; NULL if there is none, as with an iterator. */
    const struct value *counter;
    /* The instruction that tests it, or else one that goes round. */
    uint64_t test;
};

/* Adds the reasons that the loop's shape gives. */
struct loop_ending loop_exits_study(const struct loop_scope *scope, bool has_iterator,
                                    struct loop_verdict *verdict);
