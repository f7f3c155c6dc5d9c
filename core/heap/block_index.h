/* Finds the block that holds any address, through a direct-mapped shadow with a slot for each
 * granule. It takes a quarter of the space of small blocks, and little for others. It exists only
 * while somebody holds it. */
#pragma once

#include "core/heap/index_page.h"
#include "core/heap/live_blocks.h"

/* A power of two, less one. It is settled with `block_index_pages`; no block is found beyond. */
extern uintptr_t block_index_last_page;
/* NULL until the first hold. An entry is NULL until its page is asked about. */
extern struct index_page **block_index_pages;
/* No block lies outside of these, which only grow. */
extern uintptr_t block_index_lowest, block_index_highest;

void block_index_hold(void);
/* False, and not held, if there is no room for it or the live blocks have been given up. */
bool block_index_try_hold(void);
void block_index_release(void);
bool block_index_is_held(void);
/* When the live blocks have been given up. */
void block_index_forget_all(void);

/* While it is held. A piece is added after its parent, and removed before it. */
void block_index_add(uint32_t number);
void block_index_remove(uint32_t number);

/* The innermost block that holds the address, or NO_BLOCK. */
uint32_t block_index_find(uintptr_t address);

/* The block in the address's slot: the answer if it holds the address, and NO_BLOCK is final. */
static inline uint32_t block_index_guess(uintptr_t address)
{
    const struct index_page *page =
        block_index_pages[(address >> INDEX_PAGE_LOG2) & block_index_last_page];
    return LIKELY_TRUE(page) ? index_page_get(page, (address >> INDEX_GRANULE_LOG2) % INDEX_SLOTS)
                             : UNALIGNED_BLOCK;
}

/* True if one block, or none, is known to hold all of the address's page. */
bool block_index_is_page_of(uintptr_t address, uint32_t number);
/* True if it is known that no block but its pieces shares a granule with this one. */
bool block_index_has_whole_granules(const struct live_block *block);
