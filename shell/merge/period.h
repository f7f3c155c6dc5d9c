/* One segment of a merged profile: what all its processes did between the same two marks. */
#pragma once

#include "shell/merge/slice_sums.h"

/* A zeroed one is empty. */
struct period {
    /* By the kind of record. A lane stands for its bank, and a quark for an analysis. A meter has
     * the number by which this process knows it. */
    struct sums of[N_RECORD_KINDS];
    /* For the values of a row of accesses or misses, its two maps. */
    GHashTable *maps;
    struct slice_sums slices;
    /* At its end: the sum of the processes' own, and the longest. */
    uint64_t clock;
    uint64_t elapsed_us;
    uint64_t n_with_accesses;
    uint64_t overhead_bytes;
    /* Peaks do not add up, so these are of the process that has the highest. */
    struct holding peak;
    uint64_t peak_clock;
    uint64_t peak_overhead_bytes;
};

/* These add a range of one profile. */
void period_add_costs(struct period *period, const struct selection *range,
                      const struct renumbering *numbers);
void period_add_heap(struct period *period, const struct selection *range,
                     const struct renumbering *numbers);
void period_add_contention(struct period *period, const struct selection *range,
                           const struct renumbering *numbers);

void period_write_contention(const struct period *period, struct segment *out);
void period_write_costs(const struct period *period, const struct tables *tables,
                        struct segment *out);
void period_write_heap(const struct period *period, struct segment *out);
