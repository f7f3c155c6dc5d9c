#include "tools/heap/live_blocks.h"

#include "core/base/pool.h"

static struct {
    struct table by_address;
    struct pool storage;
    struct table_link *spare;
} blocks = { .storage = { "heap.block", sizeof(struct live_block) } };

/* Neighbours in a page get neighbouring buckets, because programs use them together. */
static size_t address_hash(uintptr_t address)
{
    return hash_pair(address >> 12, 0) + (address >> 4);
}

static size_t block_hash(const void *item)
{
    return address_hash(((const struct live_block *)item)->address);
}

void live_blocks_init(void)
{
    table_init(&blocks.by_address, block_hash);
}

void live_blocks_add(uintptr_t address, uintptr_t size_bytes, struct heap_site *site)
{
    struct live_block *block = (struct live_block *)blocks.spare;
    if (block)
        blocks.spare = block->link.next;
    else
        block = pool_add(&blocks.storage);
    *block = (struct live_block){ { NULL }, address, size_bytes, site };
    table_add(&blocks.by_address, block);
}

bool live_blocks_take(uintptr_t address, struct live_block *taken)
{
    TABLE_FOR_MATCHES (struct live_block, block, &blocks.by_address, address_hash(address)) {
        if (block->address != address)
            continue;
        *taken = *block;
        table_remove(&blocks.by_address, block);
        block->link.next = blocks.spare;
        blocks.spare = &block->link;
        return true;
    }
    return false;
}
