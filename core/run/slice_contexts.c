#include "core/run/slice_contexts.h"

#include "core/base/array.h"
#include "core/calls/contexts.h"
#include "core/calls/lanes.h"

enum {
    /* With no more, all are scanned for each slice, and none need be watched. */
    FEW_CELLS = 1 << 10,
    /* With more, a watched one that has been idle for a slice makes way. */
    USUAL_WATCHED = 1 << 10,
    MAX_WATCHED = 1 << 12,
    WORK_PER_CELL = 5,
    WORK_PER_WATCHED = 15,
    WORK_PER_ROW = 30,
    CELLS_AHEAD = 12,
};

struct seen {
    uint64_t self_instructions;
    uint64_t n_calls;
};

struct watched {
    uint32_t number;
    struct seen seen;
};

static struct {
    /* By cell, as of the last scan; but for those in the next two. */
    struct pool all;
    /* Ascending. */
    struct watched *watched;
    size_t n_watched;
    size_t capacity;
    struct pool dropped;
    /* Later cells have had all their costs in the open slice. */
    uint32_t n_old;
} scans = { .all = { "slices.cells", sizeof(struct seen) },
            .dropped = { "slices.dropped", sizeof(struct watched) } };

size_t slice_contexts_growth_bytes(bool scans_all)
{
    size_t n_cells = scans_all ? contexts_cells.pool.n_items - scans.all.n_items : 0;
    return n_cells * sizeof(struct seen) + (size_t)3 * MAX_WATCHED * sizeof(struct watched);
}

uint64_t slice_contexts_scan_work(void)
{
    /* New memory costs as much again. */
    return ((uint64_t)2 * contexts_cells.pool.n_items - scans.all.n_items) * WORK_PER_CELL;
}

/* Returns its instructions since it was seen. */
static inline uint64_t look_at(struct slice_draft *draft, enum slice_table table, uint32_t number,
                               struct seen *seen, uint64_t least)
{
    const struct cell *cell = pool_at(&contexts_cells.pool, number);
    uint64_t n_instructions = cell->self_instructions - seen->self_instructions;
    uint64_t n_calls = cell->n_calls - seen->n_calls;
    *seen = (struct seen){ cell->self_instructions, cell->n_calls };
    if (n_instructions >= least && (n_instructions | n_calls) && lanes_is_collecting(cell->lane)) {
        struct slice_row row = { number, { cell->node, cell->lane, n_instructions, n_calls } };
        slice_draft_add(draft, table, &row);
        draft->work += WORK_PER_ROW;
    }
    return n_instructions;
}

static void watch(uint32_t number, struct seen seen)
{
    scans.watched = array_reserve("slices.watched", scans.watched, sizeof *scans.watched,
                                  &scans.capacity, scans.n_watched + 1);
    scans.watched[scans.n_watched++] = (struct watched){ number, seen };
}

static void look_at_watched(struct slice_draft *draft, uint64_t least)
{
    size_t n_kept = 0;
    for (size_t i = 0; i < scans.n_watched; i++) {
        if (i + CELLS_AHEAD < scans.n_watched) {
            const struct cell *later =
                pool_at(&contexts_cells.pool, scans.watched[i + CELLS_AHEAD].number);
            __builtin_prefetch(&later->self_instructions);
        }
        struct watched *each = &scans.watched[i];
        if (look_at(draft, SLICE_CONTEXTS, each->number, &each->seen, least) > least / 4 ||
            scans.n_watched <= USUAL_WATCHED)
            scans.watched[n_kept++] = *each;
        else
            *(struct watched *)pool_add(&scans.dropped) = *each;
    }
    draft->work += scans.n_watched * WORK_PER_WATCHED;
    scans.n_watched = n_kept;
}

void slice_contexts_watch(struct slice_draft *draft, uint64_t least)
{
    look_at_watched(draft, least);
    uint32_t n_cells = contexts_cells.pool.n_items;
    for (uint32_t number = scans.n_old; n_cells > FEW_CELLS && number < n_cells; number++) {
        const struct cell *cell = pool_at(&contexts_cells.pool, number);
        __builtin_prefetch((const char *)cell + CELLS_AHEAD * sizeof *cell);
        if (LIKELY_TRUE(cell->self_instructions <= least / 4) || scans.n_watched == MAX_WATCHED)
            continue;
        struct seen seen = { 0 };
        look_at(draft, SLICE_CONTEXTS, number, &seen, least);
        watch(number, seen);
    }
    scans.n_old = n_cells;
}

static void remember(const struct watched *watched)
{
    *(struct seen *)pool_at(&scans.all, watched->number) = watched->seen;
}

void slice_contexts_scan(struct slice_draft *draft, uint64_t least)
{
    uint32_t n_cells = contexts_cells.pool.n_items;
    draft->work += slice_contexts_scan_work();
    while (scans.all.n_items < n_cells)
        pool_add(&scans.all);
    for (uint32_t i = 0; i < scans.dropped.n_items; i++)
        remember(pool_at(&scans.dropped, i));
    pool_clear(&scans.dropped);
    struct watched *old = scans.watched;
    size_t n_old = scans.n_watched;
    scans.watched = NULL;
    scans.n_watched = scans.capacity = 0;

    for (uint32_t number = 0, next = 0; number < n_cells; number++) {
        __builtin_prefetch((const char *)pool_at(&contexts_cells.pool, number) +
                           CELLS_AHEAD * sizeof(struct cell));
        bool was_watched = next < n_old && old[next].number == number;
        if (was_watched)
            remember(&old[next++]);
        struct seen *seen = pool_at(&scans.all, number);
        bool is_hot = look_at(draft, SLICE_LATE_CONTEXTS, number, seen, least) > least;
        if ((was_watched || is_hot) && n_cells > FEW_CELLS && scans.n_watched < MAX_WATCHED)
            watch(number, *seen);
    }
    platform_free(old);
}

void slice_contexts_forget(void)
{
    pool_clear(&scans.all);
    pool_clear(&scans.dropped);
    /* The hot ones are likely to stay so. */
    for (size_t i = 0; i < scans.n_watched; i++)
        scans.watched[i].seen = (struct seen){ 0 };
    scans.n_old = contexts_cells.pool.n_items;
}
