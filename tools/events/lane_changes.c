#include "tools/events/lane_changes.h"

#include "core/base/array.h"
#include "core/calls/meters.h"
#include "core/heap/ledger.h"
#include "tools/events/block_changes.h"

enum {
    CELLS_AHEAD = 4
};

struct seen_site {
    struct heap_site *site;
    struct holding allocated;
    struct holding live;
    struct seen_site *next_of_cell;
    /* If so the site is watched, or on the ledger's list of those that have changed. */
    bool is_holding;
};

/* A node in a lane with events. */
struct seen_cell {
    struct table_link link;
    /* NULL while only its children have one. */
    const struct cell *cell;
    struct seen_cell *next_sibling;
    uint64_t self_instructions;
    uint64_t n_calls;
    /* What it has seen is from before the last seal, unless this is the number of seals. */
    uint32_t n_seals;
    uint32_t node;
    uint32_t lane;
    struct seen_cell *first_child;
    struct seen_cell *next_in_lane;
    struct seen_site *sites;
    struct seen_function *function;
    uint64_t *meters;
};

struct seen_lane {
    struct seen_cell *cells;
};

static struct {
    struct pool cells;
    struct table by_key;
    struct pool sites;
    struct pool lanes;
    uint32_t n_met_cells;
    uint32_t n_met_sites;
    uint32_t n_seals;
    struct seen_cell **pending;
    size_t pending_capacity;
} seen = {
    .cells = { "events.cells", sizeof(struct seen_cell) },
    .sites = { "events.sites", sizeof(struct seen_site) },
    .lanes = { "events.lanes", sizeof(struct seen_lane) },
};

static size_t seen_hash(const void *item)
{
    return hash_pair(((const struct seen_cell *)item)->node,
                     ((const struct seen_cell *)item)->lane);
}

static struct seen_lane *lane_at(uint32_t id)
{
    while (seen.lanes.n_items <= id)
        pool_add(&seen.lanes);
    return pool_at(&seen.lanes, id);
}

static struct seen_cell *look_up(uint32_t node, uint32_t lane)
{
    TABLE_FOR_MATCHES (struct seen_cell, each, &seen.by_key, hash_pair(node, lane))
        if (each->node == node && each->lane == lane)
            return each;
    return NULL;
}

static struct seen_cell *find(uint32_t node, uint32_t lane)
{
    struct seen_cell *each = look_up(node, lane);
    if (each)
        return each;
    each = pool_add(&seen.cells);
    *each = (struct seen_cell){ .node = node, .lane = lane, .next_in_lane = lane_at(lane)->cells };
    table_add(&seen.by_key, each);
    return lane_at(lane)->cells = each;
}

static bool is_followed(uint32_t lane)
{
    return lanes_at(lane)->key.n_labels && lanes_at(lane)->key.is_collecting;
}

static void meet_new_items(void)
{
    if (!seen.by_key.buckets)
        table_init(&seen.by_key, seen_hash);
    for (; seen.n_met_cells < contexts_cells.pool.n_items; seen.n_met_cells++) {
        const struct cell *cell = pool_at(&contexts_cells.pool, seen.n_met_cells);
        if (!is_followed(cell->lane))
            continue;
        struct seen_cell *each = find(cell->node, cell->lane);
        struct seen_cell *parent = find(cell->parent, cell->lane);
        each->cell = cell;
        each->next_sibling = parent->first_child;
        parent->first_child = each;
    }
    for (struct heap_site *site = NULL; (site = ledger_site_at(seen.n_met_sites));
         seen.n_met_sites++) {
        if (!is_followed(site->cell->lane))
            continue;
        struct seen_cell *owner = find(site->cell->node, site->cell->lane);
        struct seen_site *each = pool_add(&seen.sites);
        *each = (struct seen_site){ site, .next_of_cell = owner->sites };
        owner->sites = each;
    }
}

void lane_changes_enter(void)
{
    for (struct heap_site *site = NULL; (site = ledger_take_changed_watched());) {
        struct seen_site *each = look_up(site->cell->node, site->cell->lane)->sites;
        while (each->site != site)
            each = each->next_of_cell;
        each->live = site->live;
        each->is_holding = site->is_watched = site->live.blocks != 0;
    }
}

static void take_site(struct seen_site *each, struct cost_log *log)
{
    const struct heap_site *site = each->site;
    struct cost_entry entry = { (uintptr_t)site,
                                COST_ALLOCATED,
                                0,
                                { site->allocated.bytes - each->allocated.bytes,
                                  site->allocated.blocks - each->allocated.blocks } };
    if (!(entry.amounts[0] | entry.amounts[1]))
        return;
    cost_log_add(log, entry);
    cost_log_add(
        log, (struct cost_entry){
                 (uintptr_t)site, COST_LIVE_BEFORE, 0, { each->live.bytes, each->live.blocks } });
    each->allocated = site->allocated;
    each->live = site->live;
    if (!each->is_holding && site->live.blocks)
        each->is_holding = each->site->is_watched = true;
}

static void take_meters(struct seen_cell *each, struct cost_log *log)
{
    if (!each->meters)
        each->meters = platform_alloc("events.meters", N_METERS * sizeof *each->meters);
    for (uint32_t meter = 0; meter < N_METERS; meter++) {
        uint64_t amount = each->cell->meters->amounts[meter] - each->meters[meter];
        each->meters[meter] += amount;
        if (amount)
            cost_log_add(log, (struct cost_entry){
                                  (uintptr_t)each->cell, COST_OF_METER, meter, { amount } });
    }
}

static void start_afresh(struct seen_cell *each)
{
    each->n_seals = seen.n_seals;
    each->self_instructions = each->n_calls = 0;
    for (struct seen_site *site = each->sites; site; site = site->next_of_cell)
        site->allocated = (struct holding){ 0 };
    for (size_t meter = 0; each->meters && meter < N_METERS; meter++)
        each->meters[meter] = 0;
}

static inline bool has_changed(struct seen_cell *each)
{
    if (RARELY_TRUE(each->n_seals != seen.n_seals))
        start_afresh(each);
    return each->cell && (each->cell->self_instructions != each->self_instructions ||
                          each->cell->n_calls != each->n_calls);
}

static void take_cell(struct seen_cell *each, struct block_walk *blocks, struct cost_log *log)
{
    const struct cell *cell = each->cell;
    struct cost_entry entry = { (uintptr_t)cell,
                                COST_OF_CONTEXT,
                                0,
                                { cell->self_instructions - each->self_instructions,
                                  cell->n_calls - each->n_calls } };
    each->self_instructions = cell->self_instructions;
    each->n_calls = cell->n_calls;
    log->n_instructions += entry.amounts[0];
    cost_log_add(log, entry);
    for (struct seen_site *site = each->sites; site; site = site->next_of_cell)
        take_site(site, log);
    if (RARELY_TRUE(lanes_any_holds))
        meters_update_held(cell);
    if (RARELY_TRUE(cell->meters))
        take_meters(each, log);
    block_changes_note(blocks, cell_function(cell), &each->function, entry.amounts[0]);
}

static inline size_t add_pending(size_t n_pending, struct seen_cell *each)
{
    if (!each)
        return n_pending;
    __builtin_prefetch(&each->cell);
    __builtin_prefetch(&each->function);
    seen.pending[n_pending] = each;
    return n_pending + 1;
}

/* Breadth first, so that many cells are on their way from memory at once. */
static void take_tree(struct seen_cell *top, struct block_walk *blocks, struct cost_log *log)
{
    if (has_changed(top))
        take_cell(top, blocks, log);
    size_t n_pending = add_pending(0, top->first_child);
    for (size_t at = 0; at < n_pending; at++) {
        if (at + CELLS_AHEAD < n_pending) {
            const struct seen_cell *later = seen.pending[at + CELLS_AHEAD];
            __builtin_prefetch(&later->cell->self_instructions);
            __builtin_prefetch(&later->cell->meters);
            __builtin_prefetch(later->function);
        }
        struct seen_cell *each = seen.pending[at];
        n_pending = add_pending(n_pending, each->next_sibling);
        if (!has_changed(each))
            continue;
        n_pending = add_pending(n_pending, each->first_child);
        take_cell(each, blocks, log);
    }
}

void lane_changes_take(const struct lane *lane, uint32_t node, uint64_t n_instructions,
                       struct cost_log *log)
{
    meet_new_items();
    seen.pending = array_reserve("events.pending", seen.pending, sizeof(struct seen_cell *),
                                 &seen.pending_capacity, seen.cells.n_items);
    struct block_walk blocks = block_changes_begin(lane->bank, seen.n_seals);
    for (; node != ROOT_NODE; node = contexts_parent_of(node)) {
        struct seen_cell *top = look_up(node, lane->id);
        if (top)
            take_tree(top, &blocks, log);
        /* The calls of a recursive node may be its siblings. */
        if (log->n_instructions >= n_instructions && top && top->cell && top->cell->anchor == node)
            break;
    }
    for (struct seen_cell *each = lane_at(lane->id)->cells;
         each && log->n_instructions < n_instructions; each = each->next_in_lane)
        if (has_changed(each))
            take_tree(each, &blocks, log);
    block_changes_finish(&blocks, n_instructions, log);
}

void lane_changes_forget(void)
{
    seen.n_seals++;
}
