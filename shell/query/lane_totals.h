/* What was done in each lane. A thread's figures, and an event's, are sums of these. */
#pragma once

#include "shell/query/costs.h"

struct lane_totals {
    uint64_t n_instructions;
    uint64_t n_calls;
    uint64_t allocated_bytes;
    uint64_t n_allocations;
    uint64_t live_bytes;
    struct extra_amounts extras;
};

/* One for each of the profile's lanes, for the caller to free. */
struct lane_totals *lane_totals_list(const struct selection *selection,
                                     const struct metric_list *extras);
void lane_totals_add(struct lane_totals *sum, const struct lane_totals *more);
