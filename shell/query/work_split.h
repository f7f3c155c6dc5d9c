/* A selection's instructions, split into work and waiting. */
#pragma once

#include "shell/query/parallel_nodes.h"
#include "shell/query/selection.h"

struct work_split {
    uint64_t n_instructions;
    uint64_t n_waiting;
};

static inline uint64_t work_of(struct work_split split)
{
    return split.n_instructions - split.n_waiting;
}

/* Adds each function's own work to `by_function`, unless that is NULL. With ALL_THREADS for
 * `thread`, it is of the whole selection. */
struct work_split work_split_of(const struct selection *selection, uint32_t thread,
                                uint64_t *by_function);
/* How many threads have run a region's or a task's body, and their work in all. */
guint work_split_count_team(const struct selection *selection, uint64_t *work);
/* Of struct work_split, by thread number. */
GArray *work_split_by_thread(const struct selection *selection);
