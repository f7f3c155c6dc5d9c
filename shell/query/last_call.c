#include "shell/query/last_call.h"

#include "shell/base/arrays.h"

enum {
    MAX_PROLOGUE_BLOCKS = 64,
    MAX_TRIES = 1000,
};

bool last_call_find(const struct profile *profile, guint *from, guint *to)
{
    guint end = profile_now(profile);
    while (end && profile_moment(profile, end)->call.kind != CALL_BOUND_END)
        end--;
    guint start = end;
    while (start && profile_moment(profile, start)->call.kind != CALL_BOUND_START)
        start--;
    *from = start;
    *to = end;
    return start != 0;
}

/* A debugger stops a little after the entry. If the code from there to the stop has just as many
 * instructions as the call has run, then those are the ones. */
struct prologue {
    const struct profile *profile;
    /* The numbers of the function's rows of blocks that came before, the latest first. */
    GArray *candidates;
    uint64_t stop_offset;
    guint rows[MAX_PROLOGUE_BLOCKS];
    guint n_rows;
    guint n_tries;
};

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_PROLOGUE_BLOCKS. */
static bool trace_from(struct prologue *prologue, uint64_t offset, uint64_t n_left)
{
    if (!n_left)
        return !prologue->n_rows || offset == prologue->stop_offset;
    if (prologue->n_rows == MAX_PROLOGUE_BLOCKS || ++prologue->n_tries > MAX_TRIES)
        return false;
    FOR_EACH_ITEM (const guint, row, prologue->candidates) {
        const struct basic_block *block = profile_basic_block(
            prologue->profile, profile_basic_block_row(prologue->profile, *row)->block);
        uint64_t end = block->start.offset;
        for (size_t i = 0; i < block->n_instructions; i++)
            end += block->lengths[i];
        if (block->start.offset != offset || end == offset || block->n_instructions > n_left)
            continue;
        prologue->rows[prologue->n_rows++] = *row;
        if (trace_from(prologue, end, n_left - block->n_instructions))
            return true;
        prologue->n_rows--;
    }
    return false;
}

static bool find_prologue(struct prologue *prologue, const struct moment *start)
{
    const struct profile *profile = prologue->profile;
    uint32_t function = profile_node(profile, start->call.node)->function;
    for (guint i = start->n_rows[ROWS_BASIC_BLOCKS]; start->call.n_earlier && i-- > 0;) {
        const struct basic_block_row *row = profile_basic_block_row(profile, i);
        if (row->count && row->bank == profile_lane(profile, start->call.lane)->bank &&
            profile_basic_block(profile, row->block)->start.function == function)
            g_array_append_val(prologue->candidates, i);
    }
    return trace_from(prologue, profile_function(profile, function)->entry.offset,
                      start->call.n_earlier);
}

/* As the first rows after that moment. */
static void insert_rows(struct time_tables *tables, guint moment, enum row_table table,
                        const void *rows, guint n_rows)
{
    struct moment *moments = (void *)tables->moments->data;
    g_array_insert_vals(tables->rows[table], moments[moment].n_rows[table], rows, n_rows);
    for (guint later = moment + 1; later < tables->moments->len; later++)
        moments[later].n_rows[table] += n_rows;
}

static void move_clock(struct time_tables *tables, guint from, uint64_t n_instructions)
{
    struct moment *moments = (void *)tables->moments->data;
    uint64_t entry_clock = moments[from].clock - MIN(n_instructions, moments[from].clock);
    for (guint moment = 0; moment <= from; moment++)
        moments[moment].clock = MIN(moments[moment].clock, entry_clock);
    moments[from].call.n_earlier -= n_instructions;
}

static void move_entry(struct time_tables *tables, guint from, const struct prologue *prologue)
{
    struct moment *moments = (void *)tables->moments->data;
    struct call_bound *call = &moments[from].call;
    struct cost_row moved = { call->node, call->lane };
    for (guint i = moments[from].n_rows[ROWS_COSTS]; i-- > 0;) {
        struct cost_row *row = &g_array_index(tables->rows[ROWS_COSTS], struct cost_row, i);
        if (row->node != call->node || row->lane != call->lane)
            continue;
        uint64_t n_instructions =
            MIN(row->self_instructions, call->n_earlier - moved.self_instructions);
        uint64_t n_calls = MIN(row->n_calls, 1 - moved.n_calls);
        row->self_instructions -= n_instructions;
        row->n_calls -= n_calls;
        moved.self_instructions += n_instructions;
        moved.n_calls += n_calls;
    }
    insert_rows(tables, from, ROWS_COSTS, &moved, 1);
    for (guint i = 0; i < prologue->n_rows; i++) {
        struct basic_block_row *row = &g_array_index(tables->rows[ROWS_BASIC_BLOCKS],
                                                     struct basic_block_row, prologue->rows[i]);
        row->count--;
        insert_rows(tables, from, ROWS_BASIC_BLOCKS,
                    &(struct basic_block_row){ row->block, row->bank, 1 }, 1);
    }
    move_clock(tables, from, moved.self_instructions);
}

/* If all that has run below the call's context since some moment is just as much as the call had
 * run, then all of that is the call's. */
struct recovery {
    const struct profile *profile;
    struct time_tables *tables;
    guint first;
    guint from;
    /* By node. */
    bool *is_below;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration takes none. */
#define FOR_EACH_EARLIER(type, row, recovery, table)                                     \
    for (type *row = &g_array_index(                                                     \
             (recovery)->tables->rows[table], type,                                      \
             profile_moment((recovery)->profile, (recovery)->first)->n_rows[table]),     \
              *row##_end = &g_array_index(                                               \
                  (recovery)->tables->rows[table], type,                                 \
                  profile_moment((recovery)->profile, (recovery)->from)->n_rows[table]); \
         row < row##_end; row++)
/* NOLINTEND(bugprone-macro-parentheses) */

static bool is_of_call(const struct recovery *recovery, uint32_t node, uint32_t lane)
{
    const struct profile *profile = recovery->profile;
    return recovery->is_below[node] &&
           profile_lane(profile, lane)->thread ==
               profile_lane(profile, profile_moment(profile, recovery->from)->call.lane)->thread;
}

static bool find_first(struct recovery *recovery)
{
    const struct profile *profile = recovery->profile;
    const struct call_bound *call = &profile_moment(profile, recovery->from)->call;
    for (uint32_t id = call->node; id < profile->nodes->len; id++)
        recovery->is_below[id] =
            id == call->node || recovery->is_below[profile_node(profile, id)->parent];
    uint64_t sum = 0;
    for (recovery->first = recovery->from; recovery->first && sum < call->n_earlier;
         recovery->first--) {
        for (guint i = profile_moment(profile, recovery->first - 1)->n_rows[ROWS_COSTS];
             i < profile_moment(profile, recovery->first)->n_rows[ROWS_COSTS]; i++) {
            const struct cost_row *row = profile_cost_row(profile, i);
            sum += is_of_call(recovery, row->node, row->lane) ? row->self_instructions : 0;
        }
    }
    return sum == call->n_earlier;
}

/* A function's blocks go along in proportion to its cost. */
static void recover_costs(const struct recovery *recovery)
{
    const struct profile *profile = recovery->profile;
    g_autofree uint64_t *all = g_new0(uint64_t, profile->functions->len);
    g_autofree uint64_t *own = g_new0(uint64_t, profile->functions->len);
    g_autoptr(GArray) costs = g_array_new(FALSE, FALSE, sizeof(struct cost_row));
    FOR_EACH_EARLIER (struct cost_row, row, recovery, ROWS_COSTS) {
        uint32_t function = profile_node(profile, row->node)->function;
        all[function] += row->self_instructions;
        if (!is_of_call(recovery, row->node, row->lane))
            continue;
        own[function] += row->self_instructions;
        g_array_append_vals(costs, row, 1);
        row->self_instructions = row->n_calls = 0;
    }
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(struct basic_block_row));
    FOR_EACH_EARLIER (struct basic_block_row, row, recovery, ROWS_BASIC_BLOCKS) {
        uint32_t function = profile_basic_block(profile, row->block)->start.function;
        if (!own[function] || all[function] < own[function])
            continue;
        struct basic_block_row moved = *row;
        moved.count = (uint64_t)(((__uint128_t)row->count * own[function] + all[function] / 2) /
                                 all[function]);
        row->count -= moved.count;
        g_array_append_val(blocks, moved);
    }
    g_autoptr(GArray) meters = g_array_new(FALSE, FALSE, sizeof(struct context_meter_row));
    FOR_EACH_EARLIER (struct context_meter_row, row, recovery, ROWS_CONTEXT_METERS) {
        if (!is_of_call(recovery, row->node, row->lane))
            continue;
        g_array_append_vals(meters, row, 1);
        row->amount = 0;
    }
    insert_rows(recovery->tables, recovery->from, ROWS_COSTS, costs->data, costs->len);
    insert_rows(recovery->tables, recovery->from, ROWS_BASIC_BLOCKS, blocks->data, blocks->len);
    insert_rows(recovery->tables, recovery->from, ROWS_CONTEXT_METERS, meters->data, meters->len);
}

static void recover_heap(const struct recovery *recovery)
{
    const struct profile *profile = recovery->profile;
    g_autofree struct holding *before = g_new0(struct holding, profile->heap_sites->len + 1);
    for (guint i = 0; i < profile_moment(profile, recovery->first)->n_rows[ROWS_HEAP]; i++)
        before[profile_heap_row(profile, i)->site] = profile_heap_row(profile, i)->live;
    g_autoptr(GArray) moved = g_array_new(FALSE, FALSE, sizeof(struct heap_row));
    FOR_EACH_EARLIER (struct heap_row, row, recovery, ROWS_HEAP) {
        const struct heap_site *site = profile_heap_site(profile, row->site);
        if (!is_of_call(recovery, site->node, site->lane))
            continue;
        g_array_append_vals(
            moved, &(struct heap_row){ row->site, row->allocated, row->live, row->live }, 1);
        *row = (struct heap_row){ row->site, { 0 }, before[row->site], before[row->site] };
    }
    insert_rows(recovery->tables, recovery->from, ROWS_HEAP, moved->data, moved->len);
}

static void recover(const struct profile *profile, struct time_tables *tables, guint from)
{
    g_autofree bool *is_below = g_new0(bool, profile->nodes->len);
    struct recovery recovery = { profile, tables, .from = from, is_below };
    if (!find_first(&recovery))
        return;
    recover_costs(&recovery);
    recover_heap(&recovery);
    struct call_bound *call = &g_array_index(tables->moments, struct moment, from).call;
    call->n_recovered = call->n_earlier;
    move_clock(tables, from, call->n_earlier);
}

void last_call_arrange(const struct profile *profile)
{
    profile = profile->recorded ? profile->recorded : profile;
    guint from = 0;
    guint to = 0;
    if (!last_call_find(profile, &from, &to))
        return;
    struct time_tables tables = time_tables_copy(profile);
    g_array_index(tables.moments, struct moment, from).label = "the call's start";
    g_array_index(tables.moments, struct moment, to).label = "the call's end";
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(guint));
    struct prologue prologue = { profile, candidates, profile_moment(profile, from)->call.offset };
    if (find_prologue(&prologue, profile_moment(profile, from)))
        move_entry(&tables, from, &prologue);
    else
        recover(profile, &tables, from);
    profile_rearrange(profile, &tables);
}
