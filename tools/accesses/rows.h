/* A row counts the accesses that start in 16 bytes of a site's blocks, by kind, size and place.
 * An access is then one addition. Draining adds the rows to their sites' counters. */
#pragma once

#include "tools/accesses/counters.h"

enum {
    ROW_BYTES = 16,
    /* The powers of two up to this. */
    ROW_MAX_ACCESS_BYTES = 32,
    ROW_SIZES = 6,
    /* How far from a row's start its accesses can reach. */
    ROW_SPAN_BYTES = ROW_BYTES - 1 + ROW_MAX_ACCESS_BYTES,
    MAX_ROWS = 1 << 14,
    /* So many share a line of the CPU's cache. */
    ROWS_PER_LINE = 16,
    /* The slack keeps a row's counts from competing for one place in that cache. */
    ROWS_COLUMN_ITEMS = MAX_ROWS + ROWS_PER_LINE,
    /* Takes the accesses to what is not the heap. */
    SCRAP_ROW = 0,
    /* Too few to overflow a row, with the rest of a time slice. */
    ROWS_DRAIN_INSTRUCTIONS = 1 << 30,
};

/* Column by column, since a row uses few of its counts, and its neighbours the same ones. */
extern uint32_t rows_counts[N_ACCESS_KINDS][ROW_SIZES][ROW_BYTES][ROWS_COLUMN_ITEMS];

/* Drains and forgets them all. Call it first, too. */
void rows_reset(void);
uint32_t rows_count_spare(void);
/* The row that starts at `offset` in a block of this size. `before` is the row of the bytes before
 * it, or SCRAP_ROW. There must be a spare one. */
uint32_t rows_find(struct access_counters *counters, UWord offset, UWord size_bytes,
                   uint32_t before);

/* Call it before any count can overflow. Returns whether most of the time went to rows that had
 * counted nothing. */
bool rows_drain(void);
