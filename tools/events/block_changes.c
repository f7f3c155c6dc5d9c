#include "tools/events/block_changes.h"

#include "core/base/array.h"
#include "core/code/basic_blocks.h"

enum {
    FUNCTIONS_AHEAD = 4
};

/* More instructions than any function can have run. */
static const uint64_t ALL_BLOCKS = INT64_MAX;

struct seen_block {
    uint64_t count;
    uint32_t id;
    uint32_t n_instructions;
};

/* A function in one bank. */
struct seen_function {
    struct table_link link;
    uint32_t function;
    uint32_t bank;
    uint32_t n_seals;
    /* The function's `last_blocks` when these were listed. */
    uint32_t last_block;
    /* The last walk that noted it, and with how many instructions. */
    uint64_t serial;
    uint64_t n_instructions;
    /* Those that run often move to the front. */
    struct seen_block *blocks;
    size_t n_blocks;
    size_t capacity;
};

static struct {
    /* These two lead from a function through its blocks, the latest first. Each item is 1 + the
     * number of a block, or 0. */
    struct pool last_blocks;
    struct pool earlier_blocks;
    struct pool functions;
    struct table by_key;
    uint64_t n_walks;
    struct seen_function **noted;
    size_t noted_capacity;
} seen = {
    .last_blocks = { "events.blocks", sizeof(uint32_t) },
    .earlier_blocks = { "events.blocks", sizeof(uint32_t) },
    .functions = { "events.functions", sizeof(struct seen_function) },
};

static size_t function_hash(const void *item)
{
    const struct seen_function *each = item;
    return hash_pair(each->function, each->bank);
}

static uint32_t *last_block_of(uint32_t function)
{
    return pool_at(&seen.last_blocks, function);
}

static uint32_t block_before(uint32_t successor)
{
    return *(const uint32_t *)pool_at(&seen.earlier_blocks, successor - 1);
}

struct block_walk block_changes_begin(unsigned bank, uint32_t n_seals)
{
    if (bank == SHARED_BANK)
        return (struct block_walk){ 0 };
    if (!seen.by_key.buckets)
        table_init(&seen.by_key, function_hash);
    while (seen.last_blocks.n_items < code_map_count_functions())
        pool_add(&seen.last_blocks);
    while (seen.earlier_blocks.n_items < basic_blocks_count()) {
        uint32_t *last = last_block_of(basic_blocks_origin(seen.earlier_blocks.n_items).function);
        *(uint32_t *)pool_add(&seen.earlier_blocks) = *last;
        *last = seen.earlier_blocks.n_items;
    }
    return (struct block_walk){ basic_blocks_use_bank(bank), bank, n_seals, ++seen.n_walks };
}

static struct seen_function *find(uint32_t function, unsigned bank)
{
    TABLE_FOR_MATCHES (struct seen_function, each, &seen.by_key, hash_pair(function, bank))
        if (each->function == function && each->bank == bank)
            return each;
    struct seen_function *each = pool_add(&seen.functions);
    each->function = function;
    each->bank = bank;
    table_add(&seen.by_key, each);
    return each;
}

/* In ascending order, which is shorter in the file. */
static void list_new_blocks(struct seen_function *each)
{
    uint32_t last = *last_block_of(each->function);
    for (uint32_t at = last; at != each->last_block; at = block_before(at))
        each->n_blocks++;
    each->blocks = array_reserve("events.blocks", each->blocks, sizeof *each->blocks,
                                 &each->capacity, each->n_blocks);
    struct seen_block *place = each->blocks + each->n_blocks;
    for (uint32_t at = last; at != each->last_block; at = block_before(at))
        *--place = (struct seen_block){ 0, at - 1, basic_blocks_origin(at - 1).n_instructions };
    each->last_block = last;
}

void block_changes_note(struct block_walk *walk, uint32_t function, struct seen_function **known,
                        uint64_t n_instructions)
{
    if (!walk->counters)
        return;
    struct seen_function *each = *known ? *known : (*known = find(function, walk->bank));
    if (each->serial == walk->serial) {
        each->n_instructions += n_instructions;
        return;
    }
    each->serial = walk->serial;
    each->n_instructions = n_instructions;
    seen.noted = array_reserve("events.noted", seen.noted, sizeof each, &seen.noted_capacity,
                               walk->n_noted + 1);
    seen.noted[walk->n_noted++] = each;
}

/* Stops when the blocks have come to `n_wanted` instructions. */
static void take_function(struct block_walk *walk, struct seen_function *each, uint64_t n_wanted,
                          struct cost_log *log)
{
    if (RARELY_TRUE(each->last_block != *last_block_of(each->function)))
        list_new_blocks(each);
    for (size_t i = 0; each->n_seals != walk->n_seals && i < each->n_blocks; i++)
        each->blocks[i].count = 0;
    each->n_seals = walk->n_seals;

    /* No CPU could predict which have changed, so each is written, and kept if it has. */
    if (log->n_entries + each->n_blocks > log->capacity)
        cost_log_grow(log, each->n_blocks);
    struct cost_entry *next = log->entries + log->n_entries;
    const uint64_t *counters = walk->counters;
    uint64_t bank = (uint64_t)walk->bank << SLICE_BANK_SHIFT;
    uint64_t n_instructions = 0;
    struct seen_block *block = each->blocks;
    struct seen_block *last_idle = NULL;
    for (struct seen_block *end = block + each->n_blocks; block < end && n_instructions != n_wanted;
         block++) {
        uint64_t count = counters[block->id] - block->count;
        block->count += count;
        n_instructions += count * block->n_instructions;
        *next = (struct cost_entry){ bank | block->id, COST_OF_BLOCK, 0, { count } };
        next += count != 0;
        last_idle = count ? last_idle : block;
    }
    log->n_entries = (size_t)(next - log->entries);
    walk->n_instructions += n_instructions;
    if (last_idle) {
        struct seen_block idle = *last_idle;
        *last_idle = block[-1];
        block[-1] = idle;
    }
}

void block_changes_finish(struct block_walk *walk, uint64_t n_instructions, struct cost_log *log)
{
    for (size_t i = 0; i < walk->n_noted; i++) {
        if (i + FUNCTIONS_AHEAD < walk->n_noted) {
            __builtin_prefetch(seen.noted[i + FUNCTIONS_AHEAD]->blocks);
            const struct seen_function *soon = seen.noted[i + FUNCTIONS_AHEAD / 2];
            if (soon->n_blocks)
                __builtin_prefetch(&walk->counters[soon->blocks->id]);
        }
        take_function(walk, seen.noted[i], seen.noted[i]->n_instructions, log);
    }
    /* A context may be charged for blocks of another function. */
    for (size_t i = 0; i < walk->n_noted && walk->n_instructions != n_instructions; i++)
        take_function(walk, seen.noted[i], ALL_BLOCKS, log);
    for (uint32_t block = 0;
         walk->counters && walk->n_instructions < n_instructions && block < basic_blocks_count();
         block++) {
        if (!walk->counters[block])
            continue;
        struct seen_function *each = find(basic_blocks_origin(block).function, walk->bank);
        if (each->serial != walk->serial)
            take_function(walk, each, ALL_BLOCKS, log);
        each->serial = walk->serial;
    }
}
