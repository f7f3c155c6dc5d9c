#include "core/heap/pools.h"

#include "core/calls/routes.h"
#include "core/calls/running.h"
#include "core/heap/heap.h"
#include "core/heap/lifecycle.h"
#include "core/heap/mappings.h"

struct memory_pool {
    struct table_link link;
    Addr anchor;
    uint32_t owner;
    /* NULL for blocks that are announced singly. */
    struct heap_site *maker;
    /* Its pieces start in [low, high). */
    Addr low;
    Addr high;
};

static struct table pools;
static uint32_t n_pools_made;

static size_t pool_hash(const void *item)
{
    return hash_pair(((const struct memory_pool *)item)->anchor, 0);
}

static struct memory_pool *find_pool(Addr anchor)
{
    TABLE_FOR_MATCHES (struct memory_pool, pool, &pools, hash_pair(anchor, 0))
        if (pool->anchor == anchor)
            return pool;
    return NULL;
}

/* As if the request were a call, so that the function which makes it is in the stack. */
static const struct cell *request_cell(void)
{
    struct cell *top = running.stack->top->cell;
    struct place place = code_map_find(VG_(get_IP)(running.thread->tid) - 1);
    const struct call_site *site =
        routes_site(&place, 0, code_map_function_by_id(cell_function(top)), SITE_CALL, 0);
    return contexts_enter(top, edge_of(site->id, PSEUDO_ANNOUNCEMENT));
}

static uint32_t add_piece(struct memory_pool *pool, Addr address, UWord size_bytes,
                          struct heap_site *site, const struct live_block *old)
{
    pool->low = address < pool->low ? address : pool->low;
    pool->high = address >= pool->high ? address + 1 : pool->high;
    site = pool->maker ? ledger_site_in_pool(site, pool->maker) : site;
    return address ? lifecycle_add(address, size_bytes, pool->owner, site, old) : NO_BLOCK;
}

static void resize_piece(struct memory_pool *pool, uint32_t number, Addr address, UWord size_bytes)
{
    if (!number || !address)
        return;
    struct live_block old = lifecycle_take(number);
    lifecycle_count_resize(&old,
                           add_piece(pool, address, size_bytes, ledger_site(request_cell()), &old));
}

struct trim {
    struct memory_pool *pool;
    Addr start;
    Addr end;
};

static void trim_piece(uint32_t number, void *context)
{
    const struct trim *trim = context;
    const struct live_block *block = &live_blocks[number];
    if (block->owner != trim->pool->owner)
        return;
    Addr block_end = block->address + block->size_bytes;
    Addr start = block->address > trim->start ? block->address : trim->start;
    Addr end = block_end < trim->end ? block_end : trim->end;
    if (start >= end)
        lifecycle_free(number, NULL);
    else if (end - start != block->size_bytes)
        resize_piece(trim->pool, number, start, end - start);
}

static void trim_pool(struct memory_pool *pool, Addr start, UWord size_bytes)
{
    live_blocks_visit(pool->low, pool->high, trim_piece,
                      &(struct trim){ pool, start, start + size_bytes });
}

static void free_piece(const struct memory_pool *pool, Addr address)
{
    uint32_t number = live_blocks_find(address, pool->owner);
    if (number)
        lifecycle_free(number, NULL);
    else if (address)
        heap_count_bad_free(request_cell());
}

static void create_pool(Addr anchor)
{
    struct memory_pool *pool = platform_alloc("heap.pool", sizeof *pool);
    *pool = (struct memory_pool){ .anchor = anchor,
                                  .maker = ledger_count_new_pool(request_cell()),
                                  .low = (Addr)-1,
                                  .owner = OWNER_FIRST_POOL +
                                           n_pools_made++ % (OWNER_LIMIT - OWNER_FIRST_POOL) };
    table_add(&pools, pool);
}

static void change_pool(struct memory_pool *pool, const UWord *arguments)
{
    switch (arguments[0]) {
    case VG_USERREQ__MEMPOOL_ALLOC:
        add_piece(pool, arguments[2], arguments[3], ledger_site(request_cell()), NULL);
        break;
    case VG_USERREQ__MEMPOOL_FREE:
        free_piece(pool, arguments[2]);
        break;
    case VG_USERREQ__MEMPOOL_CHANGE:
        resize_piece(pool, live_blocks_find(arguments[2], pool->owner), arguments[3], arguments[4]);
        break;
    case VG_USERREQ__MEMPOOL_TRIM:
        trim_pool(pool, arguments[2], arguments[3]);
        break;
    case VG_USERREQ__MOVE_MEMPOOL:
        table_remove(&pools, pool);
        pool->anchor = arguments[2];
        table_add(&pools, pool);
        break;
    case VG_USERREQ__DESTROY_MEMPOOL:
        trim_pool(pool, 0, 0);
        ledger_count_pool_end(pool->maker);
        table_remove(&pools, pool);
        platform_free(pool);
        break;
    default:
        break;
    }
}

static bool client_request(const UWord *arguments, UWord *result)
{
    static struct memory_pool announced = { .owner = OWNER_ANNOUNCED };
    UWord request = arguments[0];
    if (request < VG_USERREQ__MALLOCLIKE_BLOCK || request > VG_USERREQ__RESIZEINPLACE_BLOCK)
        return false;
    struct memory_pool *pool = find_pool(arguments[1]);
    *result = request == VG_USERREQ__MEMPOOL_EXISTS && pool;
    /* An allocator that is watched may announce its blocks as well. */
    if (mappings_replace_heap() || live_blocks_are_given_up() || !heap_is_outside_allocator)
        return true;
    if (request == VG_USERREQ__MALLOCLIKE_BLOCK)
        add_piece(&announced, arguments[1], arguments[2], ledger_site(request_cell()), NULL);
    else if (request == VG_USERREQ__FREELIKE_BLOCK)
        free_piece(&announced, arguments[1]);
    else if (request == VG_USERREQ__RESIZEINPLACE_BLOCK)
        resize_piece(&announced, live_blocks_find(arguments[1], OWNER_ANNOUNCED), arguments[1],
                     arguments[3]);
    else if (pool)
        change_pool(pool, arguments);
    else if (request == VG_USERREQ__CREATE_MEMPOOL)
        create_pool(arguments[1]);
    return true;
}

static void start(unsigned slot)
{
    (void)slot;
    table_init(&pools, pool_hash);
}

const struct module pools_module = { .start = start, .client_request = client_request };
