#include "shell/query/metrics.h"

#include "shell/profile/function_names.h"
#include "shell/query/heap_usage.h"
#include "shell/query/meter_rows.h"
#include "shell/query/owner_tree.h"
#include "shell/query/parallel_nodes.h"
#include "shell/query/suppressions.h"

#include <string.h>

enum {
    SELF_INSTRUCTIONS,
    N_CALLS,
    WORK,
};

enum {
    READ_BYTES,
    WRITTEN_BYTES,
    FIRST_LEVEL_MISSES = READ_BYTES,
    LAST_LEVEL_MISSES = WRITTEN_BYTES,
};

/* The weights, for a row that is a sum of meters. */
#define L1_MISSES(weight) \
    [METER_FETCH_MISSES] = (weight), [METER_READ_MISSES] = (weight), [METER_WRITE_MISSES] = (weight)
#define LL_MISSES(weight)                                                      \
    [METER_FETCH_LAST_MISSES] = (weight), [METER_READ_LAST_MISSES] = (weight), \
    [METER_WRITE_LAST_MISSES] = (weight)
#define MISPREDICTIONS(weight) \
    [METER_CONDITIONAL_WRONG] = (weight), [METER_INDIRECT_WRONG] = (weight)

static const struct metric plain_metrics[] = {
    [METRIC_INSTRUCTIONS] = { "instructions", "instructions", "instructions", false, SPAN_SUM,
                              SOURCE_COSTS, SELF_INSTRUCTIONS, "Ir", 1 },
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
    { "heap-D1m", "D1_misses", "D1 misses in heap blocks", false, SPAN_SUM, SOURCE_MISSES,
      FIRST_LEVEL_MISSES },
    { "heap-DLm", "LL_misses", "LL misses in heap blocks", false, SPAN_SUM, SOURCE_MISSES,
      LAST_LEVEL_MISSES },
    { "retained", "retained_bytes", "bytes kept alive", true, SPAN_LAST, SOURCE_OWNERS },
};

const struct metric metric_work = { "work", "work", "work", false, SPAN_SUM, SOURCE_COSTS, WORK };

/* Each is listed before the first meter of its analysis. */
static const struct metric derived_metrics[] = {
    { "cycles", "cycles", "estimated cycles", .analysis = "cache", .event = "CEst",
      .instruction_weight = 1, .weights = { L1_MISSES(10), LL_MISSES(100), MISPREDICTIONS(10) } },
    { "L1m", "L1m", "first-level misses", .analysis = "cache", .weights = { L1_MISSES(1) } },
    { "LLm", "LLm", "last-level misses", .analysis = "cache", .weights = { LL_MISSES(1) } },
    { "Bm", "Bm", "mispredicted branches", .analysis = "branches",
      .weights = { MISPREDICTIONS(1) } },
};

static struct {
    GMutex lock;
    struct metric all[G_N_ELEMENTS(plain_metrics) + G_N_ELEMENTS(derived_metrics) + MAX_METERS + 1];
    size_t n_metrics;
    guint n_meters;
    /* The items of every metric_list, as GBytes. */
    GHashTable *lists;
} metrics;

static bool is_called(const struct metric *metric, const char *name)
{
    return !g_ascii_strcasecmp(name, metric->name) || !g_ascii_strcasecmp(name, metric->key) ||
           (metric->event && !g_ascii_strcasecmp(name, metric->event));
}

static bool is_taken(const char *name)
{
    for (size_t i = 0; i < metrics.n_metrics; i++)
        if (is_called(&metrics.all[i], name))
            return true;
    return false;
}

/* Two profiles may give one key to meters of different units, whose amounts must stay apart. */
static const char *free_name(const char *wanted)
{
    const char *name = wanted;
    for (unsigned number = 2; name && is_taken(name); number++) {
        g_autofree char *numbered = g_strdup_printf("%s_%u", wanted, number);
        name = g_intern_string(numbered);
    }
    return name;
}

static void add_meter_metric(const struct meter_description *meter)
{
    for (size_t i = 0; i < G_N_ELEMENTS(derived_metrics); i++) {
        if (strcmp(derived_metrics[i].analysis, meter->analysis) != 0 ||
            is_taken(derived_metrics[i].name))
            continue;
        struct metric *derived = &metrics.all[metrics.n_metrics++];
        *derived = derived_metrics[i];
        derived->source = SOURCE_METERS;
        derived->is_derived = derived->is_headline = true;
    }
    struct metric metric = { .name = free_name(meter->name ? meter->name : meter->key),
                             .key = free_name(meter->key),
                             .title = meter->title,
                             .is_bytes = strcmp(meter->unit, "bytes") == 0,
                             .span = meter->span,
                             .source = SOURCE_METERS,
                             .part = meter->number,
                             .event = free_name(meter->event),
                             .is_headline = meter->is_headline,
                             .analysis = meter->analysis };
    metrics.all[metrics.n_metrics++] = metric;
}

const struct metric *metric_get(size_t place)
{
    g_mutex_lock(&metrics.lock);
    for (; metrics.n_metrics < G_N_ELEMENTS(plain_metrics); metrics.n_metrics++)
        metrics.all[metrics.n_metrics] = plain_metrics[metrics.n_metrics];
    for (; metrics.n_meters < known_meters_count(); metrics.n_meters++)
        add_meter_metric(metrics.n_meters < N_METERS ? &meter_table[metrics.n_meters]
                                                     : known_meter(metrics.n_meters));
    g_mutex_unlock(&metrics.lock);
    return &metrics.all[place];
}

bool metric_list_has(const struct metric_list *list, const struct metric *metric)
{
    for (size_t i = 0; i < list->n_items; i++)
        if (list->items[i] == metric)
            return true;
    return false;
}

void metric_list_add(struct metric_list *list, const struct metric *metric)
{
    const struct metric *items[G_N_ELEMENTS(metrics.all)];
    for (size_t i = 0; i < list->n_items; i++) {
        if (list->items[i] == metric)
            return;
        items[i] = list->items[i];
    }
    items[list->n_items++] = metric;
    g_autoptr(GBytes) wanted = g_bytes_new(items, list->n_items * sizeof(void *));
    g_mutex_lock(&metrics.lock);
    if (!metrics.lists)
        metrics.lists = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    if (!g_hash_table_contains(metrics.lists, wanted))
        g_hash_table_add(metrics.lists, g_bytes_ref(wanted));
    list->items = g_bytes_get_data(g_hash_table_lookup(metrics.lists, wanted), NULL);
    g_mutex_unlock(&metrics.lock);
}

const struct metric *metric_find(const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new("");
    FOR_EACH_METRIC (metric) {
        if (!name || is_called(metric, name))
            return metric;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", metric->name);
    }
    fail(error, "there is no metric '%s'; the metrics are %s", name, known->str);
    return NULL;
}

bool metric_is_of_blocks(const struct metric *metric)
{
    return metric->source != SOURCE_COSTS && !metric_is_weighed(metric);
}

bool metric_is_weighed(const struct metric *metric)
{
    return metric->instruction_weight || metric->source == SOURCE_METERS;
}

const char *metric_unit(const struct metric *metric)
{
    if (metric->source == SOURCE_METERS && !metric->is_derived)
        return known_meter(metric->part)->unit;
    return metric->is_bytes ? "bytes" : "count";
}

uint64_t metric_weigh(const struct metric *metric, uint64_t n_instructions, const GArray *meters)
{
    uint64_t sum = metric->instruction_weight * n_instructions;
    for (uint32_t meter = 0; meter < meters->len; meter++)
        sum += metric_weight(metric, meter) * meter_amount(meters, meter);
    return sum;
}

GArray *metrics_sum_meters(const struct selection *selection)
{
    GArray *meters = meter_amounts_new();
    struct meter_rows rows;
    meter_rows_init(&rows, selection, ROWS_CONTEXT_METERS);
    FOR_EACH_ROW (i, selection, ROWS_CONTEXT_METERS) {
        const struct context_meter_row *row = profile_context_meter_row(selection->profile, i);
        if (selection_has(selection, row->node, row->lane) &&
            meter_rows_count(&rows, i, row->meter))
            meter_amounts_add(meters, row->meter, row->amount);
    }
    return meters;
}

uint32_t metric_allocating_call(const struct selection *selection, uint32_t allocator)
{
    uint32_t call = stack_allocating_call(selection->stacks, allocator);
    if (!frame_of_node(&selection->tree, call))
        return allocator;
    const struct profile *profile = selection->profile;
    for (uint32_t up = view_parent_node(profile, call);
         stack_view_hides_wrappers(selection->stacks) && frame_of_node(&selection->tree, up);
         up = view_parent_node(profile, up)) {
        if (selection_hides(selection, up))
            continue;
        if (!stack_view_hides_wrapper(selection->stacks,
                                      names_function(profile, profile_node(profile, up)->function)))
            break;
        call = up;
    }
    return call;
}

static void add(struct amounts *amounts, uint32_t node, uint32_t lane, uint64_t amount)
{
    if (!amount || !selection_has(amounts->selection, node, lane))
        return;
    amounts->total += amount;
    if (!amounts->by_node)
        return;
    if (metric_is_of_blocks(amounts->metric))
        node = metric_allocating_call(amounts->selection, node);
    amounts->by_node[node] += amount;
    amounts->by_lane[lane] += amount;
}

static void add_costs(struct amounts *amounts, const struct selection *selection, unsigned part)
{
    const struct parallel_nodes *nodes =
        part == WORK ? parallel_nodes_of(selection->profile) : NULL;
    FOR_EACH_ROW (i, selection, ROWS_COSTS) {
        const struct cost_row *row = profile_cost_row(selection->profile, i);
        if (nodes && parallel_node_is(nodes, row->node, NODE_WAITS))
            continue;
        add(amounts, row->node, row->lane, part == N_CALLS ? row->n_calls : row->self_instructions);
    }
}

static void add_meters(struct amounts *amounts, const struct selection *selection, unsigned unused)
{
    (void)unused;
    if (amounts->metric->instruction_weight)
        add_costs(amounts, selection, SELF_INSTRUCTIONS);
    struct meter_rows rows;
    meter_rows_init(&rows, selection, ROWS_CONTEXT_METERS);
    FOR_EACH_ROW (i, selection, ROWS_CONTEXT_METERS) {
        const struct context_meter_row *row = profile_context_meter_row(selection->profile, i);
        uint64_t weight = metric_weight(amounts->metric, row->meter);
        if (weight && meter_rows_count(&rows, i, row->meter))
            add(amounts, row->node, row->lane, weight * row->amount);
    }
}

static void add_heap(struct amounts *amounts, const struct selection *selection, unsigned part)
{
    struct heap_usage usage;
    heap_usage_init(&usage, selection);
    for (guint i = 0; i < selection->profile->heap_sites->len; i++) {
        const struct heap_site *site = profile_heap_site(selection->profile, i);
        const struct heap_figures *of_site = &usage.by_site[i];
        const int64_t figures[] = { of_site->allocated.bytes, of_site->allocated.blocks,
                                    of_site->at_peak.bytes, of_site->at_end.bytes };
        add(amounts, site->node, site->lane, (uint64_t)figures[part]);
    }
    heap_usage_clear(&usage);
}

static void add_accesses(struct amounts *amounts, const struct selection *selection, unsigned part)
{
    enum row_table table = amounts->metric->source == SOURCE_MISSES ? ROWS_MISSES : ROWS_ACCESSES;
    FOR_EACH_ROW (i, selection, table) {
        const struct access_row *row = profile_traffic_row(selection->profile, table, i);
        add(amounts, profile_heap_site(selection->profile, row->site)->node, row->lane,
            part == READ_BYTES ? row->traffic.read_bytes : row->traffic.written_bytes);
    }
}

static void add_leaks(struct amounts *amounts, const struct selection *selection, unsigned kind)
{
    const GArray *leaks = selection->profile->answers.leaks;
    for (guint i = 0; leaks && i < leaks->len; i++) {
        const struct leak_row *row = &g_array_index(leaks, struct leak_row, i);
        const struct heap_site *site = profile_heap_site(selection->profile, row->site);
        if (row->kind == kind && selection_has_segment(selection, row->born_segment) &&
            !suppressions_hide(selection->profile, row))
            add(amounts, site->node, site->lane, row->bytes);
    }
}

static void add_kept(void *context, uint32_t number, uint64_t size_bytes)
{
    struct amounts *amounts = context;
    const struct heap_site *site = profile_heap_site(amounts->selection->profile, number);
    add(amounts, site->node, site->lane, size_bytes);
}

static void add_owners(struct amounts *amounts, const struct selection *selection, unsigned unused)
{
    (void)unused;
    const struct profile *profile = selection->profile;
    const struct owner_scan *scan =
        scans_owners_at(&profile->answers.scans, profile_moment(profile, selection->to)->clock);
    if (scan)
        owner_scan_by_keeper(scan, add_kept, amounts);
}

static void (*const sources[])(struct amounts *, const struct selection *, unsigned part) = {
    [SOURCE_COSTS] = add_costs,   [SOURCE_HEAP] = add_heap,       [SOURCE_ACCESSES] = add_accesses,
    [SOURCE_LEAKS] = add_leaks,   [SOURCE_MISSES] = add_accesses, [SOURCE_METERS] = add_meters,
    [SOURCE_OWNERS] = add_owners,
};

bool metric_is_recorded(const struct metric *metric, const struct profile *profile)
{
    if (metric->source == SOURCE_METERS)
        return metric->is_derived ? profile_has_analysis(profile, metric->analysis)
                                  : profile_has_meter(profile, metric->part);
    return (metric->source != SOURCE_ACCESSES || profile_has_accesses(profile)) &&
           (metric->source != SOURCE_MISSES || profile_has_misses(profile)) &&
           (metric->source != SOURCE_OWNERS || profile->answers.scans.owners->len) &&
           (metric->source != SOURCE_LEAKS || profile->answers.leaks);
}

const char *metric_analysis(const struct metric *metric)
{
    static const char *const analyses[] = { [SOURCE_ACCESSES] = "accesses",
                                            [SOURCE_LEAKS] = "leaks",
                                            [SOURCE_MISSES] = "cache,accesses",
                                            [SOURCE_OWNERS] = "retained" };
    if (metric->source == SOURCE_METERS)
        return *metric->analysis ? metric->analysis : metric->name;
    return analyses[metric->source];
}

bool metric_require(const struct metric *metric, const struct profile *profile, GError **error)
{
    if (metric_is_recorded(metric, profile))
        return true;
    if (metric->source == SOURCE_OWNERS && profile_is_merged(profile))
        return fail(error,
                    "owners are of one process; choose it with process=PID, or use its file");
    if (metric->source == SOURCE_METERS &&
        (!*metric->analysis || profile_has_analysis(profile, metric->analysis)))
        return fail(error, "%s has no figures for %s; the livegrind that made it counts none",
                    profile->path, metric->name);
    return fail(error, "%s has no figures for %s; they need --with=%s", profile->path, metric->name,
                metric_analysis(metric));
}

void amounts_init(struct amounts *amounts, const struct metric *metric,
                  const struct selection *selection)
{
    *amounts = (struct amounts){ .metric = metric,
                                 .selection = selection,
                                 .by_node = g_new0(uint64_t, selection->profile->nodes->len + 1),
                                 .by_lane = g_new0(uint64_t, selection->profile->lanes->len + 1) };
    sources[metric->source](amounts, selection, metric->part);
}

uint64_t metric_total(const struct metric *metric, const struct selection *selection)
{
    struct amounts amounts = { .metric = metric, .selection = selection };
    sources[metric->source](&amounts, selection, metric->part);
    return amounts.total;
}

void amounts_clear(struct amounts *amounts)
{
    g_free(amounts->by_node);
    g_free(amounts->by_lane);
}

uint32_t amounts_owner(const struct amounts *amounts, uint32_t node)
{
    const struct selection *selection = amounts->selection;
    if (!metric_is_of_blocks(amounts->metric) || selection_hides(selection, node))
        return node;
    uint32_t parent = view_parent_node(selection->profile, node);
    bool is_callers = frame_of_node(&selection->tree, parent) &&
                      !function_is_pseudo(profile_node(selection->profile, parent)->function);
    return is_callers ? parent : node;
}
