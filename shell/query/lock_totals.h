/* The locks of a selection. Those of one field of a variable, or of a site's blocks, are one. */
#pragma once

#include "shell/query/data_names.h"

/* The holds that began at one line of the user's code. */
struct lock_section {
    /* One of the calls, and the frame of its stack that has that line; NULL if it has none. */
    uint32_t node;
    const struct stack *caller;
    uint64_t figures[N_LOCK_FIGURES];
};

struct lock_total {
    struct datum datum;
    enum lock_kind kind;
    struct data_name name;
    /* LOCK_HELD_MOST is that of the busiest lock, and LOCK_INSTANCES counts from the run's start.
     */
    uint64_t figures[N_LOCK_FIGURES];
    guint n_threads;
    /* Of struct lock_section, the longest held first. */
    GArray *sections;
};

struct lock_totals {
    /* Of struct lock_total, the longest held first. */
    GArray *locks;
    /* The selection's instructions, less those of taking locks and of waiting; and of that, the
     * share for which the analysis was on. */
    uint64_t n_work;
};

void lock_totals_init(struct lock_totals *totals, const struct selection *selection);
void lock_totals_clear(struct lock_totals *totals);
typedef struct lock_totals owned_lock_totals;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(owned_lock_totals, lock_totals_clear)

/* The most by which any number of cores could speed up the work, given that lock alone. 0 if it
 * sets no bound. */
double lock_speedup_bound(const struct lock_totals *totals, const struct lock_total *lock);

const char *lock_kind_name(enum lock_kind kind);
/* For the caller to free. */
char *lock_section_describe(const struct lock_section *section);
