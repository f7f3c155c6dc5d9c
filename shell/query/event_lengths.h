/* How long the occurrences of each event were, among those that began in a selection's contexts and
 * lanes and ended in its range. */
#pragma once

#include "core/base/length_buckets.h"
#include "shell/query/selection.h"

struct length_count {
    uint32_t bucket;
    uint64_t count;
};

struct event_lengths {
    /* Its keys mean nothing. */
    struct event_row sum;
    /* Of struct length_count, ascending. NULL unless it has every occurrence that ended. */
    GArray *buckets;
};

/* By event. */
GArray *event_lengths_list(const struct selection *selection);

/* Those of all the events that the selection names, as one; for event_lengths_clear. */
struct event_lengths event_lengths_of_named(const struct selection *selection);
void event_lengths_clear(void *lengths);

/* The length that so many percent of the occurrences do not exceed, to within a thirty-second. It
 * needs the buckets. */
uint64_t event_lengths_percentile(const struct event_lengths *lengths, unsigned percent);
