/* How often each byte of some sites' blocks was read and written. */
#pragma once

#include "shell/query/heap_usage.h"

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

/* Of ROWS_ACCESSES or ROWS_MISSES, over the flagged stacks. With a `period`, offsets are taken
 * modulo that, which also brings in those beyond a block's head if the run folded them by a
 * multiple of it. */
struct offset_counts offset_counts_sum(const struct selection *selection, enum row_table table,
                                       const struct heap_usage *usage, const bool *stacks,
                                       uint64_t period);

/* How many bytes from `start` on have the same counts. */
guint offset_counts_run(const struct offset_counts *counts, guint start);
