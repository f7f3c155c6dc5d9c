/* The heap blocks that the program holds. Each has a number, which it keeps while it lives. */
#pragma once

#include "core/base/platform.h"

/* Blocks of different owners may start at one address: a piece can be the first of its pool. */
enum block_owner {
    OWNER_MALLOC,
    /* VALGRIND_MALLOCLIKE_BLOCK. */
    OWNER_ANNOUNCED,
    /* --allocator. */
    OWNER_DECLARED,
    OWNER_FIRST_POOL,
    OWNER_LIMIT = 1 << 29,
};

enum {
    /* Both have size 0. The second means: ask by start, because a block begins nearby. */
    NO_BLOCK,
    UNALIGNED_BLOCK,
    FIRST_BLOCK,
};

struct live_block {
    uintptr_t address;
    uintptr_t size_bytes;
    /* NULL for a number that is not in use. */
    struct heap_site *site;
    /* From ledger_birth. */
    uint64_t birth;
    /* The block that it was carved from, or NO_BLOCK. */
    uint32_t parent;
    /* The next block in the same bucket, or the next spare number. */
    uint32_t next;
    /* See block_use.h. The end of the furthest access. */
    uint32_t reach_bytes;
    uint32_t was_read : 1;
    uint32_t owner : 29;
    uint32_t has_pieces : 1;
    /* All its accesses have been seen. */
    uint32_t is_observed : 1;
};

/* By number. Adding a block may move them. */
extern struct live_block *live_blocks;

void live_blocks_init(void);

/* The table takes a few more blocks when it has no room to grow. Until it has grown, this is how
 * much it needs; else 0. */
size_t live_blocks_missing_bytes(void);
/* False if there is no room. */
bool live_blocks_grow(void);
/* Forgets them all, and frees this much. Nothing is to add more, but calls that are under way. */
void live_blocks_give_up(void);
size_t live_blocks_returnable_bytes(void);
bool live_blocks_are_given_up(void);

/* One past the highest number. */
uint32_t live_blocks_end(void);

uint32_t live_blocks_add(const struct live_block *block);
/* The owner's block that starts there, or NO_BLOCK. */
uint32_t live_blocks_find(uintptr_t address, uint32_t owner);
/* Where the table has that block's number, until the next block comes or goes. */
uint32_t *live_blocks_link_to(uintptr_t address, uint32_t owner);
uint32_t *live_blocks_link_of(uint32_t number);
/* Removes the block. */
void live_blocks_unlink(uint32_t *link);

/* Calls `visit`, which may remove blocks, for each that starts in [start, end). */
void live_blocks_visit(uintptr_t start, uintptr_t end,
                       void (*visit)(uint32_t number, void *context), void *context);
