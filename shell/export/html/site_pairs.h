/* Which allocation sites of two profiles are the same, though lines may have moved. */
#pragma once

#include "shell/query/heap_usage.h"
#include "shell/query/pairing.h"

struct site_pair {
    /* A place in each side's stacks, or NO_STACK. */
    uint32_t stacks[N_SIDES];
};

/* Of struct site_pair, with each of `stacks`, which are from heap_usage_stacks, in one. The old
 * ones may be NULL. Two are a pair if they have the same functions, and either the same lines or
 * the same place among as many such stacks. */
GArray *site_pairs_find(const struct heap_usage usages[N_SIDES], GArray *const stacks[N_SIDES]);
