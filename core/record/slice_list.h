/* The slices of the open segment, in bounded space.
 *
 * Neighbours are joined as the run grows, so that their bounds are near the multiples of a width
 * that doubles. The latest few seconds keep finer ones. Past a budget, small rows are dropped. */
#pragma once

#include "core/record/segment.h"
#include "core/record/slice.h"

enum {
    /* The run is between so many widths and twice as many. */
    MIN_SLICES = 33,
    MAX_SLICES = 112,
    /* Two slices that last less together are not kept apart for the sake of time. */
    SHORTEST_SLICE_US = 100000,
};

/* That of a run of this length, as a logarithm. */
unsigned slice_list_width_log2(uint64_t clock);

/* Takes the next slice, and leaves the draft empty. Returns the work of joining it later. */
uint64_t slice_list_add(struct slice_draft *draft, size_t budget_bytes);
bool slice_list_is_empty(void);
void slice_list_clear(void);
/* In a forked child, after that. */
void slice_list_restart(void);

/* In a slice of that length, a context with fewer instructions is not worth its row. */
uint64_t slice_list_least_instructions(uint64_t length);

/* The latest bound of any slice, sealed or not, that is before that time; or 0. */
uint64_t slice_list_bound_before(uint64_t clock);

void slice_list_save(struct segment *out);
