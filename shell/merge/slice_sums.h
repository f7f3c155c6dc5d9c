/* The slices of a merged profile's period, and its slowest occurrences.
 *
 * Processes share no clock. So a merged slice has the same share of each one's run, or else all
 * that is recent. */
#pragma once

#include "shell/merge/tables.h"
#include "shell/query/selection.h"

enum {
    N_MERGED_SLICES = 64
};

struct slicing {
    enum {
        SLICING_NONE,
        SLICING_BY_SHARE,
        SLICING_BY_AGE,
    } kind;
    /* How long before the profile's last save work is still recent; it may be negative. */
    int64_t recent_us;
};

/* Rows have the merged numbers, but for a block's bank, which is a lane. */
struct slice_sum {
    struct slice_head head;
    struct sums of[N_SLICE_TABLES];
    /* Of a slowest occurrence. */
    uint32_t event;
    uint32_t thread;
};

/* A zeroed one is empty. */
struct slice_sums {
    struct slice_sum *slices[N_MERGED_SLICES];
    /* Of struct slice_sum, by event. */
    GHashTable *slowest;
};

void slice_sums_clear(struct slice_sums *sums);

/* The range is of whole segments. */
void slice_sums_add(struct slice_sums *sums, const struct selection *range,
                    const struct renumbering *numbers, struct slicing slicing, bool has_heap);

/* `clock` and `live` are those at the period's start. The second becomes that at its end. */
void slice_sums_write(const struct slice_sums *sums, const struct tables *tables, uint64_t clock,
                      struct holding *live, struct segment *out);
