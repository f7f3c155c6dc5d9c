#include "core/heap/pool_members.h"

#include "core/base/array.h"
#include "core/base/table.h"
#include "core/heap/ledger.h"
#include "core/heap/live_blocks.h"

struct block_pool {
    struct table_link link;
    Addr address;
    uint32_t first_block;
    /* Itself, unless it is an alias. */
    struct block_pool *meant;
    /* From a pool, through all its aliases. */
    struct block_pool *next_alias;
    struct pool_origin origin;
};

struct member {
    struct block_pool *pool;
    uint32_t previous;
    uint32_t next;
};

static struct {
    struct table by_address;
    /* By block number. */
    struct member *members;
    size_t capacity;
} pools;

uint32_t pool_members_end;

static size_t pool_hash(const void *item)
{
    return hash_pair(((const struct block_pool *)item)->address, 0);
}

static struct block_pool *find(Addr address)
{
    if (!pools.by_address.n_items)
        return NULL;
    TABLE_FOR_MATCHES (struct block_pool, pool, &pools.by_address, hash_pair(address, 0))
        if (pool->address == address)
            return pool;
    return NULL;
}

static struct block_pool *find_or_add(Addr address)
{
    struct block_pool *pool = find(address);
    if (pool)
        return pool;
    if (!pools.by_address.buckets)
        table_init(&pools.by_address, pool_hash);
    pool = platform_alloc("heap.block_pool", sizeof *pool);
    *pool = (struct block_pool){ .address = address, .first_block = NO_BLOCK, .meant = pool };
    table_add(&pools.by_address, pool);
    return pool;
}

void pool_members_add(Addr address, uint32_t number)
{
    struct block_pool *pool = find_or_add(address)->meant;
    pools.members = array_reserve("heap.pool_members", pools.members, sizeof *pools.members,
                                  &pools.capacity, (size_t)number + 1);
    while (pool_members_end <= number)
        pools.members[pool_members_end++].pool = NULL;
    pools.members[number] = (struct member){ pool, NO_BLOCK, pool->first_block };
    pools.members[pool->first_block].previous = number;
    pool->first_block = number;
}

__attribute__((noinline)) void pool_members_remove(uint32_t number)
{
    struct member *member = &pools.members[number];
    if (!member->pool)
        return;
    if (member->previous)
        pools.members[member->previous].next = member->next;
    else
        member->pool->first_block = member->next;
    pools.members[member->next].previous = member->previous;
    member->pool = NULL;
}

Addr pool_members_pool_of(uint32_t number)
{
    const struct block_pool *pool = number < pool_members_end ? pools.members[number].pool : NULL;
    return pool ? pool->address : 0;
}

bool pool_members_has(Addr address)
{
    return find(address) != NULL;
}

bool pool_members_is_empty(Addr address)
{
    const struct block_pool *pool = find(address);
    return !pool || !pool->meant->first_block;
}

struct pool_origin *pool_members_origin(Addr address)
{
    return &find_or_add(address)->meant->origin;
}

void pool_members_alias(Addr address, Addr alias_address)
{
    if (pool_members_resolve(alias_address) == pool_members_resolve(address))
        return;
    pool_members_dissolve(alias_address);
    struct block_pool *pool = find_or_add(address)->meant;
    struct block_pool *alias = find_or_add(alias_address);
    alias->meant = pool;
    alias->next_alias = pool->next_alias;
    pool->next_alias = alias;
}

Addr pool_members_resolve(Addr address)
{
    const struct block_pool *pool = find(address);
    return pool ? pool->meant->address : address;
}

void pool_members_empty(Addr address, void (*release)(uint32_t number, void *unused))
{
    const struct block_pool *pool = find(address);
    while (pool && pool->meant->first_block)
        release(pool->meant->first_block, NULL);
}

static void forget(struct block_pool *pool)
{
    if (pool->origin.maker)
        ledger_count_pool_end(pool->origin.maker);
    table_remove(&pools.by_address, pool);
    platform_free(pool);
}

static void forget_alias(struct block_pool *alias)
{
    struct block_pool *before = alias->meant;
    while (before->next_alias != alias)
        before = before->next_alias;
    before->next_alias = alias->next_alias;
    forget(alias);
}

void pool_members_dissolve(Addr address)
{
    struct block_pool *pool = find(address);
    if (!pool)
        return;
    if (pool->meant != pool) {
        forget_alias(pool);
        return;
    }
    while (pool->first_block)
        pool_members_remove(pool->first_block);
    while (pool->next_alias)
        forget_alias(pool->next_alias);
    forget(pool);
}
