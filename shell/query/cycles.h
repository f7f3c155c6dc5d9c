/* The cycles of a selection: functions that were really on the stack below themselves. Two calls
 * that only make a ring on paper, A to B here and B to A elsewhere, are no cycle. */
#pragma once

#include "shell/query/costs.h"

#define NO_CYCLE UINT32_MAX

struct cycle {
    /* Functions, in no order. */
    GArray *members;
    /* Calls of a member while none was on the stack, and calls of one that was on it. */
    uint64_t n_entries;
    uint64_t n_recursive_calls;
    uint64_t self;
    uint64_t inclusive;
};

struct cycles {
    GArray *all;
    /* For each function, an index or NO_CYCLE. */
    uint32_t *of_function;
};

void cycles_init(struct cycles *cycles, const struct selection *selection,
                 const struct costs *costs);
void cycles_clear(struct cycles *cycles);

static inline struct cycle *cycles_at(const struct cycles *cycles, uint32_t index)
{
    return &g_array_index(cycles->all, struct cycle, index);
}
