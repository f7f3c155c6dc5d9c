#include "tools/leaks/leaks.h"

#include "core/run/running.h"
#include "core/valgrind/system.h"
#include "tools/heap/block_index.h"
#include "tools/heap/ledger.h"
#include "tools/leaks/pointers.h"
#include "tools/leaks/who.h"

struct verdict {
    /* enum leak_kind; it starts as the worst. */
    uint8_t kind;
    bool is_pending;
};

/* The blocks of one site and kind that were born in one segment. */
struct group {
    struct table_link link;
    const struct heap_site *site;
    uint32_t segment;
    uint32_t kind;
    struct holding held;
};

static struct {
    bool scans_at_end;
    struct encoder result;
    struct encoder who;

    /* During a scan; by block number. */
    struct verdict *verdicts;
    uint32_t *pending;
    uint32_t n_pending;
    /* What a pointer to a block's start makes of it, from where we are reading. */
    enum leak_kind passed_on;
    uint32_t leader;
} leaks;

static void push(uint32_t number, enum leak_kind kind)
{
    struct verdict *verdict = &leaks.verdicts[number];
    verdict->kind = (uint8_t)kind;
    if (!verdict->is_pending)
        leaks.pending[leaks.n_pending++] = number;
    verdict->is_pending = true;
}

/* new[] and some allocators' wrappers put a count or a length first, and hand out what follows. */
static bool is_as_good_as_start(const struct pointer *pointer)
{
    const struct live_block *block = &live_blocks[pointer->target];
    UWord count = 0;
    return pointer->value == block->address ||
           (pointer->value == block->address + sizeof count &&
            client_read(block->address, &count, sizeof count) && count &&
            (block->size_bytes - sizeof count) % count == 0);
}

static void follow_from_reached(const struct pointer *pointer)
{
    enum leak_kind kind = is_as_good_as_start(pointer) ? leaks.passed_on : LEAK_POSSIBLE;
    if (kind > leaks.verdicts[pointer->target].kind)
        push(pointer->target, kind);
}

static void follow_from_lost(const struct pointer *pointer)
{
    if (pointer->target != leaks.leader && leaks.verdicts[pointer->target].kind == LEAK_DEFINITE)
        push(pointer->target, LEAK_INDIRECT);
}

static void drain(pointer_visitor follow)
{
    while (leaks.n_pending) {
        uint32_t number = leaks.pending[--leaks.n_pending];
        leaks.verdicts[number].is_pending = false;
        leaks.passed_on = leaks.verdicts[number].kind;
        /* Its pieces speak for themselves, and the rest of it is free. */
        if (!live_blocks[number].has_pieces)
            pointers_from_block(number, follow);
    }
}

static size_t group_hash(const void *item)
{
    const struct group *group = item;
    return hash_pair((uintptr_t)group->site, (uint64_t)group->segment << 2 | group->kind);
}

static struct group *group_for(struct table *table, struct pool *groups, const struct group *key)
{
    TABLE_FOR_MATCHES (struct group, group, table, group_hash(key))
        if (group->site == key->site && group->segment == key->segment && group->kind == key->kind)
            return group;
    struct group *group = pool_add(groups);
    *group = *key;
    table_add(table, group);
    return group;
}

static void encode_verdicts(struct encoder *out)
{
    struct pool groups = { "leaks.group", sizeof(struct group) };
    struct table table;
    table_init(&table, group_hash);
    for (uint32_t number = FIRST_BLOCK; number < live_blocks_end(); number++) {
        const struct live_block *block = &live_blocks[number];
        if (!block->site || block->has_pieces)
            continue;
        struct group key = { .site = block->site,
                             .segment = ledger_segment_in_file(block->born_segment),
                             .kind = leaks.verdicts[number].kind };
        struct holding *held = &group_for(&table, &groups, &key)->held;
        held->bytes += block->size_bytes;
        held->blocks++;
    }
    encode_number(out, running.clock);
    for (uint32_t i = 0; i < groups.n_items; i++) {
        const struct group *group = pool_at(&groups, i);
        const uint64_t fields[] = {
            group->site->cell->node, group->site->cell->lane, group->kind,
            group->segment,          group->held.bytes,       group->held.blocks
        };
        for (size_t field = 0; field < N_ITEMS(fields); field++)
            encode_number(out, fields[field]);
    }
    table_clear(&table);
    pool_clear(&groups);
}

static void scan(bool with_red_zone)
{
    block_index_hold();
    leaks.verdicts = platform_alloc("leaks.verdicts", live_blocks_end() * sizeof *leaks.verdicts);
    leaks.pending = platform_alloc("leaks.pending", live_blocks_end() * sizeof *leaks.pending);
    leaks.passed_on = LEAK_REACHABLE;
    pointers_from_roots(follow_from_reached, with_red_zone);
    drain(follow_from_reached);
    /* Of lost blocks that point at each other, one is left to be definite. */
    for (leaks.leader = FIRST_BLOCK; leaks.leader < live_blocks_end(); leaks.leader++) {
        if (live_blocks[leaks.leader].site && leaks.verdicts[leaks.leader].kind == LEAK_DEFINITE) {
            push(leaks.leader, LEAK_DEFINITE);
            drain(follow_from_lost);
        }
    }
    encoder_clear(&leaks.result);
    encode_verdicts(&leaks.result);
    platform_free(leaks.verdicts);
    platform_free(leaks.pending);
    block_index_release();
}

void leaks_scan(void)
{
    scan(true);
}

void leaks_ask_who(Addr address)
{
    block_index_hold();
    encoder_clear(&leaks.who);
    who_encode(&leaks.who, address);
    block_index_release();
}

static void ending(void)
{
    if (leaks.scans_at_end)
        scan(false);
}

static void save_answer(struct segment *out, enum record_kind kind, struct encoder *answer)
{
    if (!answer->size_bytes)
        return;
    encode_raw(segment_begin_record(out, kind), answer->bytes, answer->size_bytes);
    segment_end_record(out);
    if (out->is_sealing)
        encoder_clear(answer);
}

static void save(struct segment *out)
{
    save_answer(out, RECORD_LEAKS, &leaks.result);
    save_answer(out, RECORD_WHO, &leaks.who);
}

static void set_enabled(bool is_on)
{
    leaks.scans_at_end = is_on;
}

const struct analysis leaks_analysis = {
    .name = "leaks",
    .set_enabled = set_enabled,
    .ending = ending,
    .save = save,
};
