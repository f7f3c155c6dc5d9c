/* Self costs by instruction and by source line. */
#pragma once

#include "shell/profile/source.h"
#include "shell/query/selection.h"

/* How often each block ran, for the caller to free. NULL where the selection is finer than the
 * counters: they know no calling contexts, and late lanes share them. */
uint64_t *line_costs_blocks(const struct selection *selection);

struct line_cost {
    uint32_t function;
    const char *file;
    int line;
    uint64_t self;
};

/* Sorted by function, file and line. With `functions`, a flag for each, only their code is read. */
GArray *line_costs_sum(const struct profile *profile, const uint64_t *block_counts,
                       const bool *functions, frame_chooser choose, const void *context);
