/* A block's number for each granule of one page. It is a short list of runs until there are too
 * many or they change often, and only then an array, which takes a quarter of the page's size. */
#pragma once

#include "core/base/platform.h"

enum {
    INDEX_GRANULE_LOG2 = 4,
    INDEX_PAGE_LOG2 = 12,
    INDEX_SLOTS = 1 << (INDEX_PAGE_LOG2 - INDEX_GRANULE_LOG2),
    INDEX_MAX_RUNS = 60,
};

/* A zeroed one has 0 in every slot. */
struct index_page {
    /* NULL while it has runs. */
    uint32_t *slots;
    /* It stands for many pages: those of one block, or those with none. */
    bool is_shared;
    /* The last run, which reaches the page's end, is not counted. */
    uint8_t n_runs;
    /* Those made while it had many runs. */
    uint8_t n_changes;
    uint8_t run_ends[INDEX_MAX_RUNS];
    uint32_t run_numbers[INDEX_MAX_RUNS + 1];
};

struct index_page *index_page_new(uint32_t number, bool is_shared);
void index_page_free(struct index_page *page);
void index_page_free_all(void);

/* Sets the slots [start, end). */
void index_page_set(struct index_page *page, size_t start, size_t end, uint32_t number);

static inline uint32_t index_page_get(const struct index_page *page, size_t slot)
{
    if (page->slots)
        return page->slots[slot];
    size_t run = 0;
    while (run < page->n_runs && page->run_ends[run] <= slot)
        run++;
    return page->run_numbers[run];
}
