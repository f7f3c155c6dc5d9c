/* Finds the block that holds any address, through a direct-mapped shadow with a slot for each
 * granule. It takes a quarter of the space of small blocks, and little for others. It exists only
 * while somebody holds it. */
#pragma once

#include "tools/heap/index_page.h"
#include "tools/heap/live_blocks.h"

enum {
    /* Valgrind keeps the program below 128 GiB, unless that asks for a fixed address. */
    INDEX_PAGES_LOG2 = sizeof(void *) == 8 ? 25 : 20,
};

/* NULL until the first hold. An entry is NULL until its page is asked about. */
extern struct index_page **block_index_pages;

void block_index_hold(void);
void block_index_release(void);
bool block_index_is_held(void);

/* While it is held. A piece is added after its parent, and removed before it. */
void block_index_add(uint32_t number);
void block_index_remove(uint32_t number);

/* The innermost block that holds the address, or NO_BLOCK. */
uint32_t block_index_find(uintptr_t address);

/* The block in the address's slot: the answer if it holds the address, and NO_BLOCK is final. */
static inline uint32_t block_index_guess(uintptr_t address)
{
    const struct index_page *page =
        block_index_pages[(address >> INDEX_PAGE_LOG2) % (1U << INDEX_PAGES_LOG2)];
    return LIKELY_TRUE(page) ? index_page_get(page, (address >> INDEX_GRANULE_LOG2) % INDEX_SLOTS)
                             : UNALIGNED_BLOCK;
}

/* True if one block, or none, is known to hold all of the address's page. */
bool block_index_is_page_of(uintptr_t address, uint32_t number);
/* True if it is known that no block but its pieces shares a granule with this one. */
bool block_index_has_whole_granules(const struct live_block *block);
