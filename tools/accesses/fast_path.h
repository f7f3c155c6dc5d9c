/* The short way to count an access: a map from addresses straight to rows, for the running lane.
 * A granule is opened for a kind of access only when that can change nothing but a count. */
#pragma once

#include "core/heap/block_index.h"
#include "core/heap/heap.h"
#include "tools/accesses/rows.h"

enum {
    FAST_PATH_PAGE_BYTES = 4096,
    FAST_PATH_SLOTS = FAST_PATH_PAGE_BYTES / ROW_BYTES,
    /* A slot is a row's number, and in so many low bits an `enum openness`. */
    FAST_PATH_OPENNESS_BITS = 2,
};

enum openness {
    CLOSED,
    OPEN_FOR_WRITES,
    OPEN_FOR_ALL,
};

/* No block can be found beyond these. It is settled before any code is instrumented. */
#define FAST_PATH_PAGES (block_index_last_page + 1)

struct fast_path_page {
    uint16_t slots[FAST_PATH_SLOTS];
    /* It stands for many pages, which have the same rows. */
    bool is_shared;
};

/* The first is all closed. */
extern struct fast_path_page fast_path_pages[];
/* By the page's number: how many bytes into `fast_path_pages` it is. It stays put while it is in
 * use.
 */
extern uint32_t *fast_path_table;

/* Call it first, with the index held. False if there is no room for the tables. */
bool fast_path_prepare(void);
/* While no translation counts, and after a reset. */
void fast_path_give_back(void);
/* Closes everything, and drains the rows. Call it before counting, too. */
void fast_path_reset(void);
/* The lane has changed. What was open for another stays shut until that comes back to it. */
void fast_path_suspend(void);
void fast_path_resume(Addr address);
/* The block is about to be born, or to end. */
void fast_path_close_block(const struct live_block *block, bool is_ending);

/* After an access that took the slow path, to the block with this number or to none. */
void fast_path_open(Addr address, uint32_t number, struct access_counters *counters);
void fast_path_open_unused(Addr address);

static inline enum openness fast_path_openness_for(enum access_kind kind)
{
    return kind == ACCESS_READ ? OPEN_FOR_ALL : OPEN_FOR_WRITES;
}

/* False if the access must take the slow path. */
static inline __attribute__((always_inline)) bool
fast_path_count(Addr address, enum access_kind kind, unsigned size_log2)
{
    if (RARELY_TRUE(address / FAST_PATH_PAGE_BYTES > block_index_last_page))
        return true;
    const struct fast_path_page *page =
        (const void *)((char *)fast_path_pages + fast_path_table[address / FAST_PATH_PAGE_BYTES]);
    UWord slot = page->slots[address / ROW_BYTES % FAST_PATH_SLOTS];
    if (RARELY_TRUE(slot % (1 << FAST_PATH_OPENNESS_BITS) < fast_path_openness_for(kind)))
        return false;
    rows_counts[kind][size_log2][address % ROW_BYTES][slot >> FAST_PATH_OPENNESS_BITS] +=
        heap_is_outside_allocator;
    return true;
}
