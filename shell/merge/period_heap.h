/* The heaps of all merged processes between the same two marks. */
#pragma once

#include "shell/merge/sums.h"
#include "shell/merge/tables.h"
#include "shell/query/selection.h"

struct traffic_sums {
    /* The three keys of the record, and the element's size; the traffic. */
    struct sums sums;
    /* Two encoders for each row. */
    GArray *maps;
};

struct period_heap {
    /* The columns of these two are those of their records. */
    struct sums sites;
    struct sums figures;
    struct traffic_sums accesses;
    struct traffic_sums misses;
    uint64_t n_with_accesses;
    uint64_t overhead_bytes;
    /* Peaks do not add up, so these are of the process that has the highest. */
    struct holding peak;
    uint64_t peak_clock;
    uint64_t peak_overhead_bytes;
    GArray *peak_shares;
};

void period_heap_init(struct period_heap *period);
void period_heap_clear(struct period_heap *period);

/* Adds a range of one profile. */
void period_heap_add(struct period_heap *period, const struct selection *range,
                     const struct renumbering *numbers);
/* Only once. */
void period_heap_write(struct period_heap *period, struct segment *out);
