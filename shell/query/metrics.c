#include "shell/query/metrics.h"

#include "shell/profile/source.h"
#include "shell/query/heap_usage.h"

#include <string.h>

enum {
    SELF_INSTRUCTIONS,
    N_CALLS,
};

enum {
    ALLOCATED_BYTES,
    ALLOCATED_BLOCKS,
    PEAK_BYTES,
    LIVE_BYTES,
};

enum {
    READ_BYTES,
    WRITTEN_BYTES,
};

const struct metric metrics[] = {
    [METRIC_INSTRUCTIONS] = { "instructions", "instructions", "instructions", false, SPAN_SUM,
                              SOURCE_COSTS, SELF_INSTRUCTIONS },
    [METRIC_CALLS] = { "calls", "calls", "calls", false, SPAN_SUM, SOURCE_COSTS, N_CALLS },
    { "allocated", "allocated_bytes", "bytes allocated", true, SPAN_SUM, SOURCE_HEAP,
      ALLOCATED_BYTES },
    { "allocations", "allocations", "allocations", false, SPAN_SUM, SOURCE_HEAP, ALLOCATED_BLOCKS },
    { "peak-heap", "peak_bytes", "bytes live at the peak", true, SPAN_HIGHEST, SOURCE_HEAP,
      PEAK_BYTES },
    { "live-heap", "live_bytes", "bytes live at the end", true, SPAN_LAST, SOURCE_HEAP,
      LIVE_BYTES },
    { "heap-read", "read_bytes", "heap bytes read", true, SPAN_SUM, SOURCE_ACCESSES, READ_BYTES },
    { "heap-written", "written_bytes", "heap bytes written", true, SPAN_SUM, SOURCE_ACCESSES,
      WRITTEN_BYTES },
    { "definitely-lost", "definitely_lost_bytes", "bytes definitely lost", true, SPAN_SUM,
      SOURCE_LEAKS, LEAK_DEFINITE },
    { "indirectly-lost", "indirectly_lost_bytes", "bytes indirectly lost", true, SPAN_SUM,
      SOURCE_LEAKS, LEAK_INDIRECT },
    { "possibly-lost", "possibly_lost_bytes", "bytes possibly lost", true, SPAN_SUM, SOURCE_LEAKS,
      LEAK_POSSIBLE },
    { 0 },
};

const struct metric *metric_find(const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new("");
    for (const struct metric *metric = metrics; metric->name; metric++) {
        if (!name || strcmp(name, metric->name) == 0 || strcmp(name, metric->key) == 0)
            return metric;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", metric->name);
    }
    fail(error, "there is no metric '%s'; the metrics are %s", name, known->str);
    return NULL;
}

uint32_t metric_allocating_call(const struct selection *selection, uint32_t allocator)
{
    uint32_t call = source_allocating_call(selection->profile, allocator);
    return selection->has_node[call] ? call : allocator;
}

static void add(struct amounts *amounts, uint32_t node, uint32_t lane, uint64_t amount)
{
    if (!amount || !selection_has(amounts->selection, node, lane))
        return;
    if (amounts->metric->source != SOURCE_COSTS)
        node = metric_allocating_call(amounts->selection, node);
    amounts->total += amount;
    amounts->by_node[node] += amount;
    amounts->by_lane[lane] += amount;
}

static void add_costs(struct amounts *amounts, const struct selection *selection, unsigned figure)
{
    guint end = selection_end_row(selection, ROWS_COSTS);
    for (guint i = selection_first_row(selection, ROWS_COSTS); i < end; i++) {
        const struct cost_row *row = profile_cost_row(selection->profile, i);
        add(amounts, row->node, row->lane,
            figure == N_CALLS ? row->n_calls : row->self_instructions);
    }
}

static void add_heap(struct amounts *amounts, const struct selection *selection, unsigned figure)
{
    struct heap_usage usage;
    heap_usage_init(&usage, selection);
    for (guint i = 0; i < selection->profile->heap_sites->len; i++) {
        const struct heap_site *site = profile_heap_site(selection->profile, i);
        const struct heap_figures *of_site = &usage.by_site[i];
        const int64_t figures[] = { of_site->allocated.bytes, of_site->allocated.blocks,
                                    of_site->at_peak.bytes, of_site->at_end.bytes };
        add(amounts, site->node, site->lane, (uint64_t)figures[figure]);
    }
    heap_usage_clear(&usage);
}

static void add_accesses(struct amounts *amounts, const struct selection *selection,
                         unsigned figure)
{
    guint end = selection_end_row(selection, ROWS_ACCESSES);
    for (guint i = selection_first_row(selection, ROWS_ACCESSES); i < end; i++) {
        const struct access_row *row = profile_access_row(selection->profile, i);
        add(amounts, profile_heap_site(selection->profile, row->site)->node, row->lane,
            figure == READ_BYTES ? row->traffic.read_bytes : row->traffic.written_bytes);
    }
}

static void add_leaks(struct amounts *amounts, const struct selection *selection, unsigned kind)
{
    const GArray *leaks = selection->profile->answers.leaks;
    for (guint i = 0; leaks && i < leaks->len; i++) {
        const struct leak_row *row = &g_array_index(leaks, struct leak_row, i);
        const struct heap_site *site = profile_heap_site(selection->profile, row->site);
        if (row->kind == kind && selection_has_segment(selection, row->born_segment))
            add(amounts, site->node, site->lane, row->bytes);
    }
}

static bool has_scan(const struct profile *profile)
{
    return profile->answers.leaks != NULL;
}

static const struct {
    void (*add)(struct amounts *amounts, const struct selection *selection, unsigned figure);
    /* NULL for what every profile has. */
    bool (*is_recorded)(const struct profile *profile);
    const char *analysis;
} sources[] = {
    [SOURCE_COSTS] = { add_costs },
    [SOURCE_HEAP] = { add_heap },
    [SOURCE_ACCESSES] = { add_accesses, profile_has_accesses, "accesses" },
    [SOURCE_LEAKS] = { add_leaks, has_scan, "leaks" },
};

bool metric_is_recorded(const struct metric *metric, const struct profile *profile)
{
    return !sources[metric->source].is_recorded || sources[metric->source].is_recorded(profile);
}

const char *metric_analysis(const struct metric *metric)
{
    return sources[metric->source].analysis;
}

bool metric_require(const struct metric *metric, const struct profile *profile, GError **error)
{
    return metric_is_recorded(metric, profile) ||
           fail(error, "%s has no figures for %s; they need --with=%s", profile->path, metric->name,
                metric_analysis(metric));
}

void amounts_init(struct amounts *amounts, const struct metric *metric,
                  const struct selection *selection)
{
    *amounts = (struct amounts){ .metric = metric,
                                 .selection = selection,
                                 .by_node = g_new0(uint64_t, selection->profile->nodes->len + 1),
                                 .by_lane = g_new0(uint64_t, selection->profile->lanes->len + 1) };
    sources[metric->source].add(amounts, selection, metric->figure);
}

void amounts_clear(struct amounts *amounts)
{
    g_free(amounts->by_node);
    g_free(amounts->by_lane);
}

uint32_t amounts_owner(const struct amounts *amounts, uint32_t node)
{
    const struct profile *profile = amounts->selection->profile;
    uint32_t parent = profile_node(profile, node)->parent;
    bool is_callers = amounts->metric->source != SOURCE_COSTS &&
                      amounts->selection->has_node[parent] &&
                      !function_is_pseudo(profile_node(profile, parent)->function);
    return is_callers ? parent : node;
}

static bool is_outermost(const struct selection *selection, const uint32_t *group_of,
                         const struct node *node)
{
    for (uint32_t id = node->parent; selection->has_node[id];
         id = profile_node(selection->profile, id)->parent) {
        uint32_t above = profile_node(selection->profile, id)->function;
        if (above == node->function || (group_of && group_of[above] == group_of[node->function]))
            return false;
    }
    return true;
}

uint64_t *amounts_inclusive(const struct amounts *amounts, const uint32_t *group_of)
{
    const struct selection *selection = amounts->selection;
    uint64_t *inclusive = g_new0(uint64_t, selection->profile->nodes->len + 1);
    for (guint id = selection->profile->nodes->len; id-- > 1;) {
        const struct node *node = profile_node(selection->profile, id);
        if (amounts->by_node[id])
            inclusive[amounts_owner(amounts, id)] += amounts->by_node[id];
        if (selection->has_node[node->parent])
            inclusive[node->parent] += inclusive[id];
        if (inclusive[id] && !is_outermost(selection, group_of, node))
            inclusive[id] = 0;
    }
    return inclusive;
}
