/* A hash table by start, in which neighbours have neighbouring buckets: blocks that the program
 * uses together then share the CPU's cache lines. */
#include "core/heap/live_blocks.h"

#include "core/base/table.h"

enum {
    GRANULE_LOG2 = 5,
    FIRST_CAPACITY_LOG2 = 14,
    BUCKETS_PER_BLOCK_LOG2 = 1,
    MOVED_AT_ONCE = 1 << 12,
    /* Beyond the capacity. */
    N_EXTRA_BLOCKS = 1 << 10,
};

static struct {
    uint32_t *buckets;
    unsigned buckets_log2;
    size_t buckets_mask;
    uint32_t n_numbers;
    size_t capacity;
    uint32_t spare;
    bool are_given_up;
} blocks;

struct live_block *live_blocks;

static uint32_t *bucket_of(uintptr_t address)
{
    uintptr_t granule = address >> GRANULE_LOG2;
    size_t hash = granule + hash_pair(granule & ~blocks.buckets_mask, 0);
    return &blocks.buckets[hash & blocks.buckets_mask];
}

static void link_in(uint32_t number)
{
    uint32_t *bucket = bucket_of(live_blocks[number].address);
    live_blocks[number].next = *bucket;
    *bucket = number;
}

static size_t buckets_bytes(size_t capacity)
{
    return capacity * sizeof *blocks.buckets << BUCKETS_PER_BLOCK_LOG2;
}

static size_t items_bytes(size_t capacity)
{
    return (capacity + N_EXTRA_BLOCKS) * sizeof *live_blocks;
}

static void allocate(unsigned capacity_log2)
{
    blocks.capacity = (size_t)1 << capacity_log2;
    blocks.buckets_log2 = capacity_log2 + BUCKETS_PER_BLOCK_LOG2;
    blocks.buckets_mask = ((size_t)1 << blocks.buckets_log2) - 1;
    blocks.buckets = platform_map_pages(buckets_bytes(blocks.capacity));
    live_blocks = platform_map_pages(items_bytes(blocks.capacity));
}

/* Gives the old memory back as it goes, so that it never needs room for two copies. */
static void grow(void)
{
    struct live_block *old = live_blocks;
    size_t old_capacity = blocks.capacity;
    platform_unmap_pages(blocks.buckets, buckets_bytes(old_capacity));
    allocate(blocks.buckets_log2 - BUCKETS_PER_BLOCK_LOG2 + 1);
    for (uint32_t number = 0; number < blocks.n_numbers; number++) {
        live_blocks[number] = old[number];
        if (live_blocks[number].site)
            link_in(number);
        if ((number + 1) % MOVED_AT_ONCE == 0)
            platform_zero_pages(&old[number + 1 - MOVED_AT_ONCE], MOVED_AT_ONCE * sizeof *old);
    }
    platform_unmap_pages(old, items_bytes(old_capacity));
}

static size_t growth_bytes(void)
{
    return items_bytes(2 * blocks.capacity) + buckets_bytes(blocks.capacity);
}

size_t live_blocks_missing_bytes(void)
{
    return blocks.n_numbers > blocks.capacity ? growth_bytes() : 0;
}

__attribute__((noinline)) bool live_blocks_grow(void)
{
    if (blocks.n_numbers < blocks.capacity + N_EXTRA_BLOCKS && !platform_has_room(growth_bytes()))
        return false;
    grow();
    return true;
}

void live_blocks_init(void)
{
    allocate(FIRST_CAPACITY_LOG2);
    blocks.are_given_up = false;
    blocks.n_numbers = FIRST_BLOCK;
    blocks.spare = NO_BLOCK;
}

void live_blocks_give_up(void)
{
    platform_unmap_pages(blocks.buckets, buckets_bytes(blocks.capacity));
    platform_unmap_pages(live_blocks, items_bytes(blocks.capacity));
    live_blocks_init();
    blocks.are_given_up = true;
}

size_t live_blocks_returnable_bytes(void)
{
    size_t n_grown = blocks.capacity - ((size_t)1 << FIRST_CAPACITY_LOG2);
    return n_grown * sizeof *live_blocks + buckets_bytes(n_grown);
}

bool live_blocks_are_given_up(void)
{
    return blocks.are_given_up;
}

uint32_t live_blocks_end(void)
{
    return blocks.n_numbers;
}

uint32_t live_blocks_add(const struct live_block *block)
{
    if (RARELY_TRUE(!blocks.spare && blocks.n_numbers >= blocks.capacity))
        live_blocks_grow();
    uint32_t *bucket = bucket_of(block->address);
    uint32_t number = blocks.spare ? blocks.spare : blocks.n_numbers++;
    blocks.spare = live_blocks[number].next;
    __builtin_prefetch(&live_blocks[blocks.spare].next);
    /* Field by field, so that an inlined caller's values go straight there. */
    live_blocks[number] =
        (struct live_block){ block->address, block->size_bytes, block->site,        block->birth,
                             block->parent,  *bucket,           block->reach_bytes, block->was_read,
                             block->owner,   block->has_pieces, block->is_observed };
    *bucket = number;
    return number;
}

uint32_t *live_blocks_link_of(uint32_t number)
{
    uint32_t *link = bucket_of(live_blocks[number].address);
    while (*link != number)
        link = &live_blocks[*link].next;
    return link;
}

uint32_t *live_blocks_link_to(uintptr_t address, uint32_t owner)
{
    uint32_t *link = bucket_of(address);
    while (*link && (live_blocks[*link].address != address || live_blocks[*link].owner != owner))
        link = &live_blocks[*link].next;
    return link;
}

void live_blocks_unlink(uint32_t *link)
{
    uint32_t number = *link;
    struct live_block *block = &live_blocks[number];
    *link = block->next;
    block->site = NULL;
    block->size_bytes = 0;
    block->next = blocks.spare;
    blocks.spare = number;
}

uint32_t live_blocks_find(uintptr_t address, uint32_t owner)
{
    return *live_blocks_link_to(address, owner);
}

static bool starts_in(uint32_t number, uintptr_t start, uintptr_t end)
{
    return live_blocks[number].site && live_blocks[number].address >= start &&
           live_blocks[number].address < end;
}

/* By ascending number, because a visit may change the granule's chain. */
static uint32_t next_in_granule(uintptr_t address, uint32_t after)
{
    uint32_t lowest = NO_BLOCK;
    for (uint32_t number = *bucket_of(address); number; number = live_blocks[number].next)
        if (number > after && (!lowest || number < lowest) &&
            (live_blocks[number].address ^ address) >> GRANULE_LOG2 == 0)
            lowest = number;
    return lowest;
}

__attribute__((noinline)) void live_blocks_visit(uintptr_t start, uintptr_t end,
                                                 void (*visit)(uint32_t number, void *context),
                                                 void *context)
{
    if (start < end && (end - start) >> GRANULE_LOG2 > blocks.n_numbers) {
        for (uint32_t number = FIRST_BLOCK; number < blocks.n_numbers; number++)
            if (starts_in(number, start, end))
                visit(number, context);
        return;
    }
    for (uintptr_t at = start >> GRANULE_LOG2 << GRANULE_LOG2; at < end; at += 1 << GRANULE_LOG2)
        for (uint32_t number = NO_BLOCK; (number = next_in_granule(at, number));)
            if (starts_in(number, start, end))
                visit(number, context);
}
