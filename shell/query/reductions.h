/* Whether a value only goes into one associative operation, whose result takes its place. */
#pragma once

#include "shell/query/loop_facts.h"
#include "shell/query/loop_scope.h"

struct reduction {
    /* REDUCE_NONE if there is no operation at all. */
    enum reduction_op op;
    bool is_floating;
    bool is_unsigned;
    /* Some path puts another value in its place. */
    bool is_overwritten;
    /* Some path hands it to the next iteration, updated or not. */
    bool is_kept;
    /* The first to use it otherwise; NULL if there is none. */
    const struct value *other_use;
    /* Where optimised code keeps memory up to date with a register; or NULL. */
    const struct value *mirror;
    /* One of the operations. */
    const struct value *update;
};

/* For a value that the loop carries. */
struct reduction reduction_of_carried(const struct loop_scope *scope, const struct value *carried);
/* For a load, whose result must go back where it came from. Adds those stores to `stores`. */
struct reduction reduction_of_load(const struct value_graph *graph, const struct value *load,
                                   GHashTable *stores);
