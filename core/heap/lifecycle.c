#include "core/heap/lifecycle.h"

#include "core/calls/running.h"
#include "core/heap/allocator_memory.h"
#include "core/heap/block_index.h"
#include "core/heap/block_use.h"
#include "core/heap/listeners.h"
#include "core/heap/pool_members.h"

enum {
    /* A resize that adds less than this part of the old size is a small step. */
    SMALL_STEP_PART = 8,
};

static struct {
    bool holds_index;
    Addr newest_address;
} lifecycle;

uint32_t lifecycle_find_around(Addr address)
{
    if (!lifecycle.holds_index)
        block_index_hold();
    lifecycle.holds_index = true;
    return block_index_find(address);
}

static uint32_t find_parent(const struct live_block *piece)
{
    uint32_t number = lifecycle_find_around(piece->address);
    /* The allocator has reused memory without telling, as an arena that is reset does. */
    if (number && live_blocks[number].owner == piece->owner && piece->owner != OWNER_ANNOUNCED) {
        uint32_t stale = number;
        number = live_blocks[stale].parent;
        lifecycle_free(stale, NULL);
    }
    while (number && piece->address + piece->size_bytes >
                         live_blocks[number].address + live_blocks[number].size_bytes)
        number = live_blocks[number].parent;
    return number;
}

static void free_sibling(uint32_t number, void *piece)
{
    if (live_blocks[number].parent == ((const struct live_block *)piece)->parent)
        lifecycle_free(number, NULL);
}

/* As glibc would have it: a word before each block, rounded up to two, and four at least. */
static int64_t overhead_of(const struct live_block *block)
{
    const UWord word = sizeof(UWord);
    UWord chunk_bytes = VG_ROUNDUP(block->size_bytes + word, 2 * word);
    return block->owner == OWNER_MALLOC
               ? (int64_t)((chunk_bytes > 4 * word ? chunk_bytes : 4 * word) - block->size_bytes)
               : 0;
}

static uint32_t join(const struct live_block *block)
{
    ledger_change_overhead(overhead_of(block));
    allocator_memory_add_block(block->address, block->size_bytes);
    uint32_t number = live_blocks_add(block);
    if (block->is_observed)
        block_use_count_live(&live_blocks[number], 1);
    if (block_index_is_held())
        block_index_add(number);
    FOR_EACH_HEAP_LISTENER (each, changing)
        each->changing(&live_blocks[number], false);
    return number;
}

static uint32_t enter(struct live_block *block)
{
    /* The block that was there was freed where we could not see. */
    uint32_t stale = live_blocks_find(block->address, block->owner);
    if (RARELY_TRUE(stale))
        lifecycle_free(stale, NULL);
    block->parent = block->owner == OWNER_MALLOC ? NO_BLOCK : find_parent(block);
    if (block->parent) {
        live_blocks_visit(block->address, block->address + block->size_bytes, free_sibling, block);
        block_use_count_live(&live_blocks[block->parent], -1);
        live_blocks[block->parent].has_pieces = true;
        ledger_change(live_blocks[block->parent].site, -(int64_t)block->size_bytes, 0,
                      running.clock);
    }
    return join(block);
}

static struct live_block newborn(Addr address, UWord size_bytes, uint32_t owner,
                                 struct heap_site *site)
{
    return (struct live_block){ .address = address,
                                .size_bytes = size_bytes,
                                .site = site,
                                .birth = ledger_birth(running.clock),
                                .owner = owner % OWNER_LIMIT,
                                .is_observed = heap_listeners.see_accesses };
}

static void count_birth(Addr address, UWord size_bytes, struct heap_site *site)
{
    ledger_allocate(site, size_bytes, running.clock);
    lifecycle.newest_address = address;
}

uint32_t lifecycle_add(Addr address, UWord size_bytes, uint32_t owner, struct heap_site *site,
                       const struct live_block *old)
{
    FOR_EACH_HEAP_LISTENER (each, allocating)
        each->allocating(address, size_bytes, old);
    struct live_block block = newborn(address, size_bytes, owner, site);
    uint32_t number = enter(&block);
    count_birth(address, size_bytes, site);
    return number;
}

uint32_t lifecycle_restore(const struct live_block *block)
{
    struct live_block copy = *block;
    copy.is_observed &= heap_listeners.see_accesses;
    uint32_t number = enter(&copy);
    ledger_change(block->site, (int64_t)block->size_bytes, 1, running.clock);
    return number;
}

static void free_piece(uint32_t number, void *parent)
{
    if (live_blocks[number].parent == *(const uint32_t *)parent)
        lifecycle_free(number, NULL);
}

/* The block's pieces have left. */
static void leave(uint32_t *link)
{
    uint32_t number = *link;
    const struct live_block *block = &live_blocks[number];
    FOR_EACH_HEAP_LISTENER (each, changing)
        each->changing(block, true);
    if (block_index_is_held())
        block_index_remove(number);
    if (RARELY_TRUE(number < pool_members_end))
        pool_members_remove(number);
    if (block->is_observed)
        block_use_count_live(block, -1);
    ledger_change_overhead(-overhead_of(block));
    struct heap_site *site = block->site;
    int64_t size_bytes = (int64_t)block->size_bytes;
    live_blocks_unlink(link);
    ledger_change(site, -size_bytes, -1, running.clock);
}

struct live_block lifecycle_take(uint32_t number)
{
    struct live_block block = live_blocks[number];
    if (RARELY_TRUE(block.has_pieces))
        live_blocks_visit(block.address, block.address + block.size_bytes + 1, free_piece, &number);
    leave(live_blocks_link_of(number));
    if (block.parent)
        ledger_change(live_blocks[block.parent].site, (int64_t)block.size_bytes, 0, running.clock);
    return block;
}

uint64_t lifecycle_age_of(const struct live_block *block)
{
    return ledger_age(block->birth, running.clock);
}

static void count_end(const struct live_block *block)
{
    ledger_add(block->site, FIGURE_DEATHS, 1);
    ledger_add(block->site, FIGURE_SUM_OF_AGES, lifecycle_age_of(block));
}

void lifecycle_count_death(const struct live_block *block)
{
    count_end(block);
    ledger_add(block->site, FIGURE_TEMPORARY, block->address == lifecycle.newest_address);
    if (block->is_observed)
        block_use_count_death(block);
}

void lifecycle_count_resize(const struct live_block *old, uint32_t successor)
{
    struct live_block *block = &live_blocks[successor];
    count_end(old);
    block_use_inherit(block, old);
    if (block->size_bytes > old->size_bytes &&
        block->size_bytes - old->size_bytes <= old->size_bytes / SMALL_STEP_PART) {
        ledger_add(block->site, FIGURE_SMALL_STEPS, 1);
        ledger_add(block->site, FIGURE_CARRIED_BYTES, old->size_bytes);
    }
}

void lifecycle_free(uint32_t number, void *unused)
{
    (void)unused;
    FOR_EACH_HEAP_LISTENER (each, freeing)
        each->freeing(live_blocks[number].address, live_blocks[number].size_bytes);
    struct live_block block = lifecycle_take(number);
    lifecycle_count_death(&block);
}

bool lifecycle_add_plain(Addr address, UWord size_bytes, struct heap_site *site)
{
    if (RARELY_TRUE(live_blocks_find(address, OWNER_MALLOC)))
        return false;
    struct live_block block = newborn(address, size_bytes, OWNER_MALLOC, site);
    join(&block);
    count_birth(address, size_bytes, site);
    return true;
}

bool lifecycle_free_plain(Addr address)
{
    uint32_t *link = live_blocks_link_to(address, OWNER_MALLOC);
    const struct live_block *block = &live_blocks[*link];
    if (RARELY_TRUE(!*link || block->has_pieces))
        return false;
    lifecycle_count_death(block);
    leave(link);
    return true;
}
