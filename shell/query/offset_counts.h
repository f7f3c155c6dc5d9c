/* How often each byte of some sites' blocks was read and written. */
#pragma once

#include "shell/query/heap_usage.h"
#include "shell/query/site_types.h"

struct byte_counts {
    uint64_t n_reads;
    uint64_t n_writes;
};

struct offset_counts {
    /* Of struct byte_counts, up to the last byte that was touched. */
    GArray *bytes;
    /* Bytes accessed at offsets that were not recorded, or cannot be folded. */
    uint64_t n_unmapped_bytes;
};

/* How a site's offsets become those of a type. A zeroed one leaves the site out. */
struct offset_folding {
    bool is_counted;
    /* What comes before is left out. */
    uint64_t start_bytes;
    /* After so many more, offsets are taken modulo the period, unless that is 0. That also brings
     * in those beyond a block's head, if the run folded them by a multiple of it. */
    uint64_t fixed_bytes;
    uint64_t period;
};

/* A tail becomes the one byte after the type. */
struct offset_folding offset_counts_folding(struct site_typing typing);

/* Of ROWS_ACCESSES or ROWS_MISSES, over the flagged stacks. */
struct offset_counts offset_counts_sum(const struct selection *selection, enum row_table table,
                                       const struct heap_usage *usage, const bool *stacks);
/* The same with a folding for each of the profile's heap sites. */
struct offset_counts offset_counts_fold(const struct selection *selection, enum row_table table,
                                        const struct offset_folding *foldings);

/* The accesses are those of the busiest of these bytes, since an array's elements may differ. */
struct traffic offset_counts_traffic(const struct offset_counts *counts, uint64_t offset,
                                     uint64_t size_bytes);

/* How many bytes from `start` on have the same counts. */
guint offset_counts_run(const struct offset_counts *counts, guint start);
