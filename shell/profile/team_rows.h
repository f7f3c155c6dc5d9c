/* What a profile holds about parallel regions, ranks, and who waits. */
#pragma once

#include "core/format.h"
#include "shell/profile/code.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* One thread's part in the runs of a region that were started from one context and lane. */
struct region_row {
    uint32_t node;
    uint32_t lane;
    uint32_t body;
    uint32_t thread;
    /* Its work is part of another region's too. */
    bool is_nested;
    uint64_t figures[N_REGION_FIGURES];
};

/* A single profile is process 0. */
struct rank_row {
    uint32_t process;
    uint32_t rank;
};

/* One process of a merge, in one segment. */
struct process_work_row {
    uint32_t process;
    uint64_t n_instructions;
    uint64_t n_waiting;
};

/* Of the process with the most work in a merge: a function's own instructions, less its waiting. */
struct busiest_row {
    uint32_t function;
    uint64_t work;
};

/* Where the source has the call that starts a region. gcc gives that call no line,
 * so it seems to belong to whatever code lies before it. The strings are interned. */
struct directive {
    const char *function;
    const char *file;
    int line;
};

/* What `regions=on` changes in a view. */
struct regrouped {
    /* The view that has that and no other change. */
    const struct profile *profile;
    /* By recorded function: its name, or NULL. */
    const char **names;
    /* By recorded node: the one that stands for it, or has most of its cost. */
    uint32_t *moved_to;
    /* By regrouped_key of such a call. */
    GHashTable *directives;
};

static inline void *regrouped_key(const struct code *code)
{
    return GSIZE_TO_POINTER((uint64_t)code->object << 40 ^ code->offset);
}

/* NULL if there is none, as when `regrouped` is. */
static inline const struct directive *regrouped_directive(const struct regrouped *regrouped,
                                                          const struct code *code)
{
    return regrouped ? g_hash_table_lookup(regrouped->directives, regrouped_key(code)) : NULL;
}
