#include "tools/leaks/leaks.h"

#include "core/calls/routes.h"
#include "core/calls/running.h"
#include "core/heap/block_index.h"
#include "core/heap/ledger.h"
#include "core/record/notes.h"
#include "core/run/recorder.h"
#include "core/run/switches.h"
#include "core/valgrind/system.h"
#include "tools/leaks/answers.h"
#include "tools/leaks/duplicates.h"
#include "tools/leaks/leak_check.h"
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
    uint64_t segment;
    uint32_t kind;
    struct holding held;
};

static struct {
    bool scans_at_end;
    struct answer result;
    struct answer tail_calls;
    struct answer who;
    /* A bit for each kind that the last scan found. */
    unsigned found_kinds;
    /* Of the last scan, unless it succeeded. */
    const char *failure;
    uint64_t failure_clock;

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

/* Whether the word there points to a table whose first entry is a function. */
static bool has_virtual_table(Addr address)
{
    Addr table = 0;
    Addr function = 0;
    if (!client_read(address, &table, sizeof table) || table % sizeof table)
        return false;
    const NSegment *segment = VG_(am_find_nsegment)(table);
    if (!segment || segment->kind != SkFileC || !segment->hasR ||
        client_read_by_kernel(table, &function, sizeof function) < 0)
        return false;
    segment = VG_(am_find_nsegment)(function);
    return segment && segment->kind == SkFileC && segment->hasX;
}

static bool is_as_good_as_start(const struct pointer *pointer)
{
    const struct live_block *block = &live_blocks[pointer->target];
    UWord offset = pointer->value - block->address;
    UWord head[3];
    if (!offset || offset % sizeof *head)
        return !offset;
    bool has_head = offset <= sizeof head && client_read(block->address, head, offset);
    /* new[] and some allocators' wrappers put a count or a length first. */
    if (has_head && offset == sizeof *head && head[0] &&
        (block->size_bytes - offset) % head[0] == 0)
        return true;
    /* The old std::string has its length, its capacity and a count there. */
    if (has_head && offset == sizeof head && head[0] <= head[1] &&
        head[1] == block->size_bytes - offset - 1)
        return true;
    /* A pointer to a later base class. */
    return has_virtual_table(block->address) && has_virtual_table(pointer->value);
}

static void follow_from_reached(const struct pointer *pointer)
{
    if (leaks.verdicts[pointer->target].kind >= leaks.passed_on)
        return;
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
    return hash_pair((uintptr_t)group->site, group->segment << 2 | group->kind);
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

static bool encode_verdicts(void)
{
    leaks.found_kinds = 0;
    struct pool groups = { "leaks.group", sizeof(struct group) };
    struct table table;
    table_init(&table, group_hash);
    bool has_room = true;
    for (uint32_t number = FIRST_BLOCK; has_room && number < live_blocks_end(); number++) {
        const struct live_block *block = &live_blocks[number];
        if (!block->site || block->has_pieces)
            continue;
        struct group key = { .site = block->site,
                             .segment = ledger_segment_of(block->birth),
                             .kind = leaks.verdicts[number].kind };
        struct holding *held = &group_for(&table, &groups, &key)->held;
        held->bytes += block->size_bytes;
        held->blocks++;
        leaks.found_kinds |= 1U << key.kind;
        has_room = platform_has_room(0);
    }
    /* Encoded, a group is smaller, even while its buffer doubles. */
    has_room = has_room && platform_has_room(groups.n_items * sizeof(struct group));
    struct encoder *out = has_room ? answer_renew(&leaks.result) : NULL;
    if (has_room)
        encode_number(out, running.clock);
    for (uint32_t i = 0; has_room && i < groups.n_items; i++) {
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
    return has_room;
}

static bool judge_blocks(bool with_red_zone)
{
    if (!platform_has_room(live_blocks_end() * (sizeof *leaks.verdicts + sizeof *leaks.pending) +
                           pointers_cost_bytes()))
        return false;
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
    platform_free(leaks.pending);
    bool has_result = encode_verdicts();
    platform_free(leaks.verdicts);
    return has_result;
}

/* Memcheck's stacks lack the functions that left by these, so its suppressions do too. */
static void encode_tail_calls(struct encoder *out)
{
    uint32_t last = 0;
    const struct call_site *site = NULL;
    for (uint32_t id = 0; (site = routes_site_by_id(id)); id++) {
        if (site->kind != SITE_CALL) {
            encode_number(out, id - last);
            last = id;
        }
    }
}

static const char *scan(bool with_red_zone)
{
    /* The kernel may end the process instead of refusing memory. */
    leaks.failure = "the process was killed during it, perhaps for lack of memory";
    leaks.failure_clock = running.clock;
    recorder_checkpoint();
    bool has_result = false;
    if (block_index_try_hold()) {
        has_result = judge_blocks(with_red_zone);
        block_index_release();
    }
    if (has_result) {
        encode_tail_calls(answer_renew(&leaks.tail_calls));
        duplicates_scan();
    }
    return leaks.failure = has_result ? NULL : pointers_why_no_scan();
}

/* The report of leaks knows it by its first words. */
static void note_failure(void)
{
    if (leaks.failure)
        notes_add("The scan for leaks after %'llu instructions failed: %s. Allow more memory "
                  "(ulimit -v, ulimit -d), or run with fewer analyses.",
                  (ULong)leaks.failure_clock, leaks.failure);
}

const char *leaks_scan(void)
{
    return scan(true);
}

const char *leaks_ask_who(Addr address)
{
    struct encoder *out = answer_renew(&leaks.who);
    if (!block_index_try_hold())
        return pointers_why_no_scan();
    bool has_room = platform_has_room(pointers_cost_bytes());
    if (has_room)
        who_encode(out, address);
    block_index_release();
    return has_room ? NULL : pointers_why_no_scan();
}

static void ending(void)
{
    bool has_result = leaks.scans_at_end && !scan(false);
    leak_check_see_last_scan(has_result, leaks.found_kinds);
}

static void save(struct segment *out)
{
    answer_save(&leaks.result, out, RECORD_LEAKS);
    answer_save(&leaks.tail_calls, out, RECORD_TAIL_CALLS);
    answer_save(&leaks.who, out, RECORD_WHO);
    leak_check_save(out);
}

static void set_enabled(bool is_on)
{
    leaks.scans_at_end = is_on;
}

static void start(unsigned slot)
{
    switched_on[slot] |= leak_check_start();
    notes_add_source(note_failure);
}

static void forked(void)
{
    leaks.failure = NULL;
    leak_check_forked();
}

const struct module leaks_analysis = {
    .name = "leaks",
    .options = leak_check_options,
    .start = start,
    .set_enabled = set_enabled,
    .ending = ending,
    .save = save,
    .forked = forked,
};
