#include "tools/leaks/duplicates.h"

#include "core/calls/running.h"
#include "core/heap/ledger.h"
#include "core/heap/live_blocks.h"
#include "core/record/notes.h"
#include "tools/leaks/answers.h"

enum {
    /* A larger block is mostly untouched, and reading it would take the kernel's memory. */
    MAX_COMPARED_BYTES = 1 << 20,
    /* Slots are asked for this many blocks before they are needed. */
    AHEAD = 16,
};

struct site_sum {
    struct table_link link;
    const struct heap_site *site;
    struct holding copies;
};

/* Open addressing. A slot has a block's number, and above it a part of the hash. */
struct content_table {
    uint64_t *slots;
    size_t n_slots;
    struct table sums_by_site;
    struct pool sums;
};

static struct {
    struct answer result;
    /* Of the last scan, plus 1. */
    uint64_t clock;
} duplicates;

typedef uint64_t any_word __attribute__((aligned(1), may_alias));

static bool is_comparable(const struct live_block *block)
{
    if (!block->site || block->has_pieces || !block->size_bytes ||
        block->size_bytes > MAX_COMPARED_BYTES)
        return false;
    for (Addr next = block->address; next < block->address + block->size_bytes;) {
        const NSegment *segment = VG_(am_find_nsegment)(next);
        if (!segment || segment->kind != SkAnonC || !segment->hasR)
            return false;
        next = segment->end + 1;
    }
    return true;
}

/* Never 0. */
static uint64_t hash_contents(const struct live_block *block)
{
    const uint8_t *bytes = (const uint8_t *)block->address;
    uint64_t hash = block->size_bytes;
    for (size_t at = 0; at < block->size_bytes;) {
        bool has_word = block->size_bytes - at >= sizeof(any_word);
        hash =
            (hash ^ (has_word ? *(const any_word *)(bytes + at) : bytes[at])) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
        at += has_word ? sizeof(any_word) : 1;
    }
    return hash * 0xd6e8feb86659fd93U | 1;
}

static bool have_same_contents(const struct live_block *a, const struct live_block *b)
{
    if (a->size_bytes != b->size_bytes)
        return false;
    size_t at = 0;
    while (a->size_bytes - at >= sizeof(any_word) &&
           *(const any_word *)(a->address + at) == *(const any_word *)(b->address + at))
        at += sizeof(any_word);
    return !VG_(memcmp)((const void *)(a->address + at), (const void *)(b->address + at),
                        a->size_bytes - at);
}

static size_t sum_hash(const void *item)
{
    return hash_pair((uintptr_t)((const struct site_sum *)item)->site, 0);
}

static struct site_sum *sum_for(struct content_table *table, const struct heap_site *site)
{
    TABLE_FOR_MATCHES (struct site_sum, sum, &table->sums_by_site, hash_pair((uintptr_t)site, 0))
        if (sum->site == site)
            return sum;
    struct site_sum *sum = pool_add(&table->sums);
    sum->site = site;
    table_add(&table->sums_by_site, sum);
    return sum;
}

static size_t home_of(const struct content_table *table, uint64_t hash)
{
    return (size_t)((hash >> 32) * table->n_slots >> 32);
}

static void enter(struct content_table *table, uint32_t number, uint64_t hash)
{
    const struct live_block *block = &live_blocks[number];
    size_t place = home_of(table, hash);
    for (; table->slots[place]; place = place + 1 < table->n_slots ? place + 1 : 0) {
        uint64_t slot = table->slots[place];
        if (slot >> 32 == (uint32_t)hash &&
            have_same_contents(block, &live_blocks[(uint32_t)slot])) {
            struct site_sum *sum = sum_for(table, block->site);
            sum->copies.bytes += block->size_bytes;
            sum->copies.blocks++;
            return;
        }
    }
    table->slots[place] = hash << 32 | number;
}

static bool enter_all(struct content_table *table)
{
    uint64_t hashes[AHEAD] = { 0 };
    for (uint32_t number = FIRST_BLOCK; number < live_blocks_end() + AHEAD; number++) {
        uint64_t *hash = &hashes[number % AHEAD];
        if (*hash)
            enter(table, number - AHEAD, *hash);
        bool is_next = number < live_blocks_end() && is_comparable(&live_blocks[number]);
        *hash = is_next ? hash_contents(&live_blocks[number]) : 0;
        __builtin_prefetch(&table->slots[home_of(table, *hash)]);
        if (!platform_has_room(0))
            return false;
    }
    return true;
}

static bool encode_duplicates(void)
{
    struct content_table table = { .n_slots = live_blocks_end() + (size_t)live_blocks_end() / 2,
                                   .sums = { "duplicates.sum", sizeof(struct site_sum) } };
    if (!platform_has_room(table.n_slots * sizeof *table.slots))
        return false;
    table.slots = platform_alloc("duplicates.slots", table.n_slots * sizeof *table.slots);
    table_init(&table.sums_by_site, sum_hash);
    bool has_room = enter_all(&table);
    platform_free(table.slots);
    if (has_room) {
        struct encoder *out = answer_renew(&duplicates.result);
        encode_number(out, running.clock);
        for (uint32_t i = 0; i < table.sums.n_items; i++) {
            const struct site_sum *sum = pool_at(&table.sums, i);
            ledger_encode_site(out, sum->site);
            encode_number(out, sum->copies.bytes);
            encode_number(out, sum->copies.blocks);
        }
    }
    table_clear(&table.sums_by_site);
    pool_clear(&table.sums);
    return has_room;
}

void duplicates_scan(void)
{
    if (duplicates.clock != running.clock + 1 && !encode_duplicates())
        notes_add(NOTE_ON_HEAP "lack the blocks with identical contents at some scan, since there "
                               "was not enough memory to compare them.");
    duplicates.clock = running.clock + 1;
}

void duplicates_save(struct segment *out)
{
    answer_save(&duplicates.result, out, RECORD_DUPLICATES);
}

void duplicates_forget(void)
{
    duplicates.clock = 0;
}
