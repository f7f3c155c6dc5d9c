#include "shell/query/heap_usage.h"

#include "shell/base/pair_map.h"

static void add_holding(struct holding *sum, struct holding more)
{
    /* Unsigned, because a damaged file can hold anything. */
    sum->bytes = (int64_t)((uint64_t)sum->bytes + (uint64_t)more.bytes);
    sum->blocks = (int64_t)((uint64_t)sum->blocks + (uint64_t)more.blocks);
}

static void add_traffic(struct traffic *sum, const struct traffic *more)
{
    sum->n_reads += more->n_reads;
    sum->read_bytes += more->read_bytes;
    sum->n_writes += more->n_writes;
    sum->written_bytes += more->written_bytes;
}

void heap_figures_add(struct heap_figures *sum, const struct heap_figures *more)
{
    add_holding(&sum->at_start, more->at_start);
    add_holding(&sum->at_end, more->at_end);
    add_holding(&sum->at_peak, more->at_peak);
    add_holding(&sum->allocated, more->allocated);
    add_holding(&sum->copies, more->copies);
    add_traffic(&sum->traffic, &more->traffic);
    add_traffic(&sum->misses, &more->misses);
    for (size_t i = 0; i < N_SITE_FIGURES; i++)
        sum->more[i] += more->more[i];
}

guint heap_usage_peak_moment(const struct selection *selection)
{
    guint highest = selection->to;
    for (guint i = selection->to; i > selection->from; i--)
        if (profile_moment(selection->profile, i)->peak.bytes >=
            profile_moment(selection->profile, highest)->peak.bytes)
            highest = i;
    return highest;
}

static void add_figure_rows(struct heap_usage *usage, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    FOR_EACH_ROW (i, selection, ROWS_FIGURES) {
        const struct figure_row *row = profile_figure_row(profile, i);
        const struct heap_site *site = profile_heap_site(profile, row->site);
        uint64_t *more = usage->by_site[row->site].more;
        if (!selection_has(selection, site->node, site->lane))
            continue;
        if (row->figure < FIGURE_MAX_BYTES)
            more[row->figure] += row->value;
        else if (row->figure < FIGURE_FIRST_OF_LIVE)
            more[row->figure] = MAX(more[row->figure], row->value);
        else if (row->figure - FIGURE_SIZE_CLASS < N_SIZE_CLASSES)
            usage->size_classes[row->figure - FIGURE_SIZE_CLASS] += row->value;
    }
    guint n_rows =
        selection->from < selection->to ? selection_end_row(selection, ROWS_LIVE_WASTE) : 0;
    for (guint i = 0; i < n_rows; i++) {
        const struct figure_row *row = profile_live_waste_row(profile, i);
        const struct heap_site *site = profile_heap_site(profile, row->site);
        if (selection_has(selection, site->node, site->lane))
            usage->by_site[row->site].more[row->figure] = row->value;
    }
}

static void add_access_rows(struct heap_usage *usage, const struct selection *selection,
                            enum row_table table)
{
    const struct profile *profile = selection->profile;
    FOR_EACH_ROW (i, selection, table) {
        const struct access_row *row = profile_traffic_row(profile, table, i);
        struct heap_figures *figures = &usage->by_site[row->site];
        if (selection_has(selection, profile_heap_site(profile, row->site)->node, row->lane))
            add_traffic(table == ROWS_MISSES ? &figures->misses : &figures->traffic, &row->traffic);
    }
}

const struct duplicate_scan *heap_usage_copies_scan(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    const struct duplicate_scan *scan =
        scans_duplicates_at(&profile->answers.scans, profile_moment(profile, selection->to)->clock);
    return scan && scan->clock >= profile_moment(profile, selection->from)->clock ? scan : NULL;
}

static void add_copies(struct heap_usage *usage, const struct selection *selection)
{
    const struct duplicate_scan *scan = heap_usage_copies_scan(selection);
    for (guint i = 0; scan && i < scan->sites->len; i++) {
        const struct site_amount *row = &g_array_index(scan->sites, struct site_amount, i);
        const struct heap_site *site = profile_heap_site(usage->profile, row->site);
        if (selection_has(selection, site->node, site->lane))
            usage->by_site[row->site].copies =
                (struct holding){ (int64_t)row->bytes, (int64_t)row->blocks };
    }
}

void heap_usage_init(struct heap_usage *usage, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    *usage =
        (struct heap_usage){ profile, selection->stacks,
                             .by_site = g_new0(struct heap_figures, profile->heap_sites->len + 1) };
    usage->stack_of_site = g_new(uint32_t, profile->heap_sites->len + 1);
    usage->peak_moment = heap_usage_peak_moment(selection);
    const struct moment *peak = profile_moment(profile, usage->peak_moment);
    usage->peak_clock = usage->peak_moment == selection->from ? peak->clock : peak->peak_clock;
    guint first = selection_first_row(selection, ROWS_HEAP);
    guint peak_end = peak->n_rows[ROWS_HEAP];
    guint peak_first = usage->peak_moment == selection->from
                           ? peak_end
                           : profile_moment(profile, usage->peak_moment - 1)->n_rows[ROWS_HEAP];

    /* A site has a row only where it changed, so its figures are those of its latest one. */
    for (guint i = 0; i < selection_end_row(selection, ROWS_HEAP); i++) {
        const struct heap_row *row = profile_heap_row(profile, i);
        const struct heap_site *site = profile_heap_site(profile, row->site);
        if (!selection_has(selection, site->node, site->lane))
            continue;
        struct heap_figures *figures = &usage->by_site[row->site];
        figures->at_end = row->live;
        if (i < first) {
            figures->at_start = row->live;
            figures->more[FIGURE_MAX_BYTES] = (uint64_t)row->live.bytes;
            figures->more[FIGURE_MAX_BLOCKS] = (uint64_t)row->live.blocks;
        } else {
            add_holding(&figures->allocated, row->allocated);
        }
        if (i < peak_end)
            figures->at_peak = i < peak_first ? row->live : row->at_peak;
    }
    add_figure_rows(usage, selection);
    add_copies(usage, selection);
    add_access_rows(usage, selection, ROWS_ACCESSES);
    add_access_rows(usage, selection, ROWS_MISSES);
    for (guint site = 0; site < profile->heap_sites->len; site++)
        heap_figures_add(&usage->total, &usage->by_site[site]);
}

void heap_usage_clear(struct heap_usage *usage)
{
    g_free(usage->by_site);
    g_free(usage->stack_of_site);
}

void heap_stack_add(struct heap_stack *sum, const struct heap_stack *more)
{
    heap_figures_add(&sum->figures, &more->figures);
    sum->n_holding_sites += more->n_holding_sites;
}

GArray *heap_usage_stacks(const struct heap_usage *usage)
{
    const struct profile *profile = usage->profile;
    g_autoptr(GHashTable) numbers = pair_map_new();
    GArray *stacks = g_array_new(FALSE, FALSE, sizeof(struct heap_stack));
    for (guint site = 0; site < profile->heap_sites->len; site++) {
        const struct heap_figures *figures = &usage->by_site[site];
        /* What a child inherited and freed shows only at the peak. */
        bool holds = figures->at_start.blocks | figures->at_peak.blocks | figures->at_end.blocks |
                     figures->allocated.blocks;
        usage->stack_of_site[site] = NO_STACK;
        if (!holds && !(figures->traffic.n_reads | figures->traffic.n_writes |
                        figures->misses.n_reads | figures->more[FIGURE_BAD_FREES]))
            continue;
        uint32_t node = profile_heap_site(profile, site)->node;
        uint32_t number = usage->stack_of_site[site] =
            pair_map_number(numbers, 0, stack_number(stack_of(usage->stacks, node)));
        struct heap_stack *stack = ARRAY_ITEM(stacks, struct heap_stack, number, .node = node);
        heap_figures_add(&stack->figures, figures);
        stack->n_holding_sites += holds;
    }
    return stacks;
}

GArray *heap_usage_curve(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    guint first = selection_first_row(selection, ROWS_CURVE);
    GArray *curve = g_array_new(FALSE, FALSE, sizeof(struct curve_point));
    if (profile_is_merged(profile))
        return curve;
    struct curve_point point = { profile_moment(profile, selection->from)->clock,
                                 first ? profile_curve_point(profile, first - 1)->live_bytes : 0 };
    g_array_append_val(curve, point);
    uint64_t end_clock = profile_moment(profile, selection->to)->clock;
    FOR_EACH_ROW (i, selection, ROWS_CURVE) {
        point.clock = CLAMP(profile_curve_point(profile, i)->clock, point.clock, end_clock);
        point.live_bytes = profile_curve_point(profile, i)->live_bytes;
        g_array_append_val(curve, point);
    }
    point.clock = end_clock;
    return g_array_append_val(curve, point);
}
