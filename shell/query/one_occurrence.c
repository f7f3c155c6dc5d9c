#include "shell/query/one_occurrence.h"

#include "shell/base/text.h"
#include "shell/profile/slice_rows.h"
#include "shell/query/event_lengths.h"
#include "shell/query/heap_usage.h"

#define APPEND(tables, table, row) g_array_append_vals((tables)->rows[table], row, 1)

static void end_moment(struct time_tables *tables, struct moment moment)
{
    for (size_t table = 0; table < N_ROW_TABLES; table++)
        moment.n_rows[table] = tables->rows[table]->len;
    g_array_append_val(tables->moments, moment);
}

/* Each starts with an empty heap. */
static void begin_occurrence(struct time_tables *tables, uint64_t clock)
{
    GArray *heap = tables->rows[ROWS_HEAP];
    for (guint i = 0, n_rows = heap->len; i < n_rows; i++)
        APPEND(tables, ROWS_HEAP,
               &(struct heap_row){ g_array_index(heap, struct heap_row, i).site });
    APPEND(tables, ROWS_CURVE, &(struct curve_point){ clock });
    end_moment(tables, (struct moment){ .clock = clock, .label = "its start" });
}

static void end_occurrence(struct time_tables *tables, const struct selection *range,
                           uint64_t clock)
{
    const struct moment *start =
        &g_array_index(tables->moments, struct moment, tables->moments->len - 1);
    struct moment end = { .clock = clock, .peak_clock = clock, .label = "its end" };
    for (guint i = start->n_rows[ROWS_HEAP]; i < tables->rows[ROWS_HEAP]->len; i++) {
        const struct heap_row *row = &g_array_index(tables->rows[ROWS_HEAP], struct heap_row, i);
        end.peak.bytes = (int64_t)((uint64_t)end.peak.bytes + (uint64_t)row->live.bytes);
        end.peak.blocks = (int64_t)((uint64_t)end.peak.blocks + (uint64_t)row->live.blocks);
    }
    APPEND(tables, ROWS_CURVE, (&(struct curve_point){ clock, (uint64_t)end.peak.bytes }));
    g_autoptr(GHashTable) analyses = g_hash_table_new(NULL, NULL);
    FOR_EACH_ROW (i, range, ROWS_COVERAGE) {
        struct coverage_row row = *profile_coverage_row(range->profile, i);
        if (!row.n_instructions || !g_hash_table_add(analyses, (void *)row.analysis))
            continue;
        row.n_instructions = clock - start->clock;
        APPEND(tables, ROWS_COVERAGE, &row);
    }
    end_moment(tables, end);
}

static const struct slowest_row *find_slowest(const struct selection *range, uint64_t length)
{
    const GArray *rows = profile_recorded_time(range->profile).rows[ROWS_SLOWEST];
    FOR_EACH_ITEM (const struct slowest_row, row, rows)
        if (range->has_event[row->event] && row->costs.head.n_collected == length &&
            (range->thread == ALL_THREADS || row->thread == ALL_THREADS ||
             row->thread == range->thread) &&
            (profile_is_merged(range->profile) ||
             (row->costs.head.clock >= profile_moment(range->profile, range->from)->clock &&
              row->costs.head.clock <= profile_moment(range->profile, range->to)->clock)))
            return row;
    return NULL;
}

static bool add_slowest(struct time_tables *tables, const struct selection *range,
                        struct wanted_occurrence *wanted, uint64_t length, GError **error)
{
    const struct profile *profile = range->profile;
    const struct slowest_row *found = find_slowest(range, length);
    if (!found && !profile_recorded_time(profile).rows[ROWS_LENGTHS]->len)
        return fail(error, "%s is from a version of livegrind that kept no single occurrences",
                    profile->path);
    if (!found)
        return fail(error,
                    "the slowest occurrence there has %s instructions, and was not kept: between "
                    "two marks, each event keeps only its slowest outermost one in any thread",
                    text_count(length).text);
    wanted->event = found->event;
    wanted->thread = found->thread;
    const struct slice_head *head = &found->costs.head;
    begin_occurrence(tables, head->from_clock);
    slice_rows_append(profile, &found->costs, tables->rows);
    FOR_EACH_ITEM (const struct event_point, point, profile->rows[ROWS_EVENT_POINTS])
        if (point->clock >= head->from_clock + point->is_end &&
            point->clock + !point->is_end <= head->clock &&
            (found->thread == ALL_THREADS || point->thread == found->thread))
            APPEND(tables, ROWS_EVENT_POINTS, point);
    end_occurrence(tables, range, MAX(head->clock, head->from_clock));
    return true;
}

/* What rounding leaves over is carried to the next amount of its kind, so that totals are right. */
static uint64_t mean_of(uint64_t amount, uint64_t n_items, uint64_t *carry)
{
    *carry += amount;
    uint64_t mean = *carry / n_items;
    *carry %= n_items;
    return mean;
}

/* Returns the instructions. Carries stay within a function, where a row cannot mislead. */
static uint64_t add_mean_costs(struct time_tables *tables, const struct selection *range,
                               uint64_t n)
{
    const struct profile *profile = range->profile;
    g_autofree uint64_t *carries = g_new(uint64_t, 2 * (size_t)profile->functions->len + 1);
    for (size_t i = 0; i < 2 * (size_t)profile->functions->len; i++)
        carries[i] = n / 2;
    uint64_t total = 0;
    FOR_EACH_ROW (i, range, ROWS_COSTS) {
        struct cost_row row = *profile_cost_row(profile, i);
        if (!range->has_lane[row.lane])
            continue;
        uint64_t *carry = carries + 2 * (size_t)profile_node(profile, row.node)->function;
        total += row.self_instructions = mean_of(row.self_instructions, n, &carry[0]);
        row.n_calls = mean_of(row.n_calls, n, &carry[1]);
        APPEND(tables, ROWS_COSTS, &row);
    }
    FOR_EACH_ROW (i, range, ROWS_BASIC_BLOCKS) {
        struct basic_block_row row = *profile_basic_block_row(profile, i);
        if ((row.count = (row.count + n / 2) / n))
            APPEND(tables, ROWS_BASIC_BLOCKS, &row);
    }
    FOR_EACH_ROW (i, range, ROWS_CONTEXT_METERS) {
        struct context_meter_row row = *profile_context_meter_row(profile, i);
        if (range->has_lane[row.lane] && (row.amount = (row.amount + n / 2) / n))
            APPEND(tables, ROWS_CONTEXT_METERS, &row);
    }
    return total;
}

static struct holding mean_holding(struct holding holding, uint64_t n, uint64_t carries[2])
{
    return (struct holding){ (int64_t)mean_of((uint64_t)MAX(holding.bytes, 0), n, &carries[0]),
                             (int64_t)mean_of((uint64_t)MAX(holding.blocks, 0), n, &carries[1]) };
}

static void add_mean(struct time_tables *tables, const struct selection *range, uint64_t n)
{
    begin_occurrence(tables, 0);
    uint64_t length = add_mean_costs(tables, range, n);
    g_auto(owned_heap_usage) usage = { 0 };
    heap_usage_init(&usage, range);
    uint64_t carries[] = { n / 2, n / 2, n / 2, n / 2 };
    for (uint32_t site = 0; site < range->profile->heap_sites->len; site++) {
        const struct heap_figures *of = &usage.by_site[site];
        struct holding growth = { of->at_end.bytes - of->at_start.bytes,
                                  of->at_end.blocks - of->at_start.blocks };
        struct heap_row row = { site, mean_holding(of->allocated, n, carries),
                                mean_holding(growth, n, carries + 2) };
        row.at_peak = row.live;
        if (of->allocated.blocks)
            APPEND(tables, ROWS_HEAP, &row);
    }
    FOR_EACH_ROW (i, range, ROWS_EVENTS) {
        struct event_row row = *profile_event_row(range->profile, i);
        uint64_t length_of_one = row.sum_instructions / MAX(row.n_ended, 1);
        row.n_begun = row.n_ended = (row.n_ended + n / 2) / n;
        row.sum_instructions = row.n_ended * length_of_one;
        if (row.n_ended && range->has_lane[row.lane])
            APPEND(tables, ROWS_EVENTS, &row);
    }
    end_occurrence(tables, range, length);
}

static bool add_occurrence(struct time_tables *tables, const struct profile *profile,
                           struct wanted_occurrence *wanted, GError **error)
{
    const struct filter *filter = &wanted->filter;
    struct selection range;
    if (!selection_init(&range, profile,
                        &(struct filter){ filter->range, NULL, filter->thread, filter->event,
                                          .last = filter->last },
                        error))
        return false;
    struct event_lengths lengths = event_lengths_of_named(&range);
    event_lengths_clear(&lengths);
    wanted->n_occurrences = MAX(lengths.sum.n_begun, lengths.sum.n_ended);
    bool is_good = lengths.sum.n_ended ||
                   fail(error, "no occurrence of %s has ended%s", filter->event,
                        filter->range || filter->last || filter->thread ? " there" : " yet");
    if (is_good && wanted->is_mean)
        add_mean(tables, &range, wanted->n_occurrences);
    else if (is_good)
        is_good = add_slowest(tables, &range, wanted, lengths.sum.max_instructions, error);
    selection_clear(&range);
    return is_good;
}

bool one_occurrence_arrange(const struct profile *profile, struct wanted_occurrence *wanted,
                            size_t n_wanted, GError **error)
{
    profile = profile->recorded ? profile->recorded : profile;
    struct time_tables tables = time_tables_new();
    g_array_set_size(tables.moments, 0);
    for (size_t i = 0; i < n_wanted; i++) {
        if (!add_occurrence(&tables, profile, &wanted[i], error)) {
            time_tables_clear(&tables);
            return false;
        }
    }
    profile_rearrange(profile, &tables);
    return true;
}
