/* Allocation sites, added up by where they allocate. */
#pragma once

#include "shell/query/heap_usage.h"

enum site_grouping {
    /* Those of the stack's first frame. */
    SITES_BY_FUNCTION,
    SITES_BY_LINE,
    SITES_BY_FILE,
    SITES_BY_OBJECT,
    /* The first line that is the user's, where there is one. */
    SITES_BY_OWN_LINE,
    /* The first N_NEAR_CALLERS compiled functions. */
    SITES_BY_CALLERS,
    /* The line of the owner: the first frame that is the user's, and no allocator by its name.
     * Stacks with no such frame go by their callers, or by their object if that has no names. */
    SITES_BY_OWNER,
};

struct site_group {
    struct heap_stack sum;
    /* From the frame that they share; NULL for blocks with no stack. */
    const struct stack *stack;
    /* The frame that this one calls, if that is the same function in all; or NULL. */
    const struct stack *callee;
    /* Of struct heap_stack; they point into `stacks`. */
    GPtrArray *members;
    /* What its members share. */
    enum site_grouping by;
};

/* In the order of their first members. An owner is none of `wrappers`, which are interned names
 * and may be NULL. */
GArray *site_groups_new(const struct heap_usage *usage, const GArray *stacks,
                        enum site_grouping grouping, GPtrArray *wrappers);
