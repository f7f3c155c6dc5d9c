/* Two calls of which one must wait for the other, and what for. */
#pragma once

#include "shell/query/independence.h"
#include "shell/request/blockers.h"

struct serial_pair {
    uint32_t function;
    struct call_pair calls;
    /* Of struct blocker, the worst first. */
    GArray *blockers;
};

/* An empty one, which clears its items. */
GArray *serial_pair_array(void);
/* Adds those of the function whose cheaper call costs at least that much. */
void serial_pairs_add(GArray *pairs, struct dep_sources *sources, const struct costs *costs,
                      uint32_t function, uint64_t min_instructions);
/* By the cost of the cheaper call. */
void serial_pairs_sort(GArray *pairs);
