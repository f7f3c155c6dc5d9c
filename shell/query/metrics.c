#include "shell/query/metrics.h"

#include "shell/profile/source.h"
#include "shell/query/heap_usage.h"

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

enum {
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
/* The row of a single meter, under Callgrind's name. */
#define METER(name, title, from, meter)                          \
    {                                                            \
        name, name, title, .source = (from), .weights[meter] = 1 \
    }

const struct metric metrics[] = {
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
    { "cycles",
      "cycles",
      "estimated cycles",
      .source = SOURCE_CACHE,
      .event = "CEst",
      1,
      { L1_MISSES(10), LL_MISSES(100), MISPREDICTIONS(10) },
      true },
    { "L1m", "L1m", "first-level misses", .source = SOURCE_CACHE, .weights = { L1_MISSES(1) },
      true },
    { "LLm", "LLm", "last-level misses", .source = SOURCE_CACHE, .weights = { LL_MISSES(1) },
      true },
    METER("Dr", "data reads", SOURCE_CACHE, METER_READS),
    METER("Dw", "data writes", SOURCE_CACHE, METER_WRITES),
    METER("I1mr", "I1 misses", SOURCE_CACHE, METER_FETCH_MISSES),
    METER("D1mr", "D1 read misses", SOURCE_CACHE, METER_READ_MISSES),
    METER("D1mw", "D1 write misses", SOURCE_CACHE, METER_WRITE_MISSES),
    METER("ILmr", "LL fetch misses", SOURCE_CACHE, METER_FETCH_LAST_MISSES),
    METER("DLmr", "LL read misses", SOURCE_CACHE, METER_READ_LAST_MISSES),
    METER("DLmw", "LL write misses", SOURCE_CACHE, METER_WRITE_LAST_MISSES),
    { "Bm", "Bm", "mispredicted branches", .source = SOURCE_BRANCHES,
      .weights = { MISPREDICTIONS(1) }, true },
    METER("Bc", "conditional branches", SOURCE_BRANCHES, METER_CONDITIONAL),
    METER("Bcm", "conditional mispredictions", SOURCE_BRANCHES, METER_CONDITIONAL_WRONG),
    METER("Bi", "indirect branches", SOURCE_BRANCHES, METER_INDIRECT),
    METER("Bim", "indirect mispredictions", SOURCE_BRANCHES, METER_INDIRECT_WRONG),
    { "syscalls", "syscalls", "system calls", .source = SOURCE_SYSCALLS, .event = "sysCount",
      .weights[METER_SYSCALLS] = 1, .is_headline = true },
    { "syscall-time", "syscall_ns", "ns in system calls", .source = SOURCE_SYSCALLS,
      .event = "sysTime", .weights[METER_SYSCALL_NS] = 1, .is_headline = true },
    { 0 },
};
G_STATIC_ASSERT(G_N_ELEMENTS(metrics) <= MAX_METRICS + 1);

void metric_list_add(struct metric_list *list, const struct metric *metric)
{
    for (size_t i = 0; i < list->n_items; i++)
        if (list->items[i] == metric)
            return;
    list->items[list->n_items++] = metric;
}

static bool is_called(const struct metric *metric, const char *name)
{
    return !g_ascii_strcasecmp(name, metric->name) || !g_ascii_strcasecmp(name, metric->key) ||
           (metric->event && !g_ascii_strcasecmp(name, metric->event));
}

const struct metric *metric_find(const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new("");
    for (const struct metric *metric = metrics; metric->name; metric++) {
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
    return metric->instruction_weight || metric->source >= SOURCE_CACHE;
}

uint64_t metric_weigh(const struct metric *metric, uint64_t n_instructions,
                      const uint64_t meters[N_METERS])
{
    uint64_t sum = metric->instruction_weight * n_instructions;
    for (enum meter meter = 0; meter < N_METERS; meter++)
        sum += metric->weights[meter] * meters[meter];
    return sum;
}

void metrics_sum_meters(const struct selection *selection, uint64_t meters[N_METERS])
{
    for (enum meter meter = 0; meter < N_METERS; meter++)
        meters[meter] = 0;
    FOR_EACH_ROW (i, selection, ROWS_CONTEXT_METERS) {
        const struct context_meter_row *row = profile_context_meter_row(selection->profile, i);
        if (selection_has(selection, row->node, row->lane))
            meters[row->meter] += row->amount;
    }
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
    if (metric_is_of_blocks(amounts->metric))
        node = metric_allocating_call(amounts->selection, node);
    amounts->total += amount;
    amounts->by_node[node] += amount;
    amounts->by_lane[lane] += amount;
}

static void add_costs(struct amounts *amounts, const struct selection *selection, unsigned figure)
{
    FOR_EACH_ROW (i, selection, ROWS_COSTS) {
        const struct cost_row *row = profile_cost_row(selection->profile, i);
        add(amounts, row->node, row->lane,
            figure == N_CALLS ? row->n_calls : row->self_instructions);
    }
}

static void add_meters(struct amounts *amounts, const struct selection *selection, unsigned unused)
{
    (void)unused;
    if (amounts->metric->instruction_weight)
        add_costs(amounts, selection, SELF_INSTRUCTIONS);
    FOR_EACH_ROW (i, selection, ROWS_CONTEXT_METERS) {
        const struct context_meter_row *row = profile_context_meter_row(selection->profile, i);
        add(amounts, row->node, row->lane, amounts->metric->weights[row->meter] * row->amount);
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
    enum row_table table = amounts->metric->source == SOURCE_MISSES ? ROWS_MISSES : ROWS_ACCESSES;
    FOR_EACH_ROW (i, selection, table) {
        const struct access_row *row = profile_traffic_row(selection->profile, table, i);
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

static bool has_cache(const struct profile *profile)
{
    return profile_has_meters(profile, METERED_CACHE);
}

static bool has_branches(const struct profile *profile)
{
    return profile_has_meters(profile, METERED_BRANCHES);
}

static bool has_syscalls(const struct profile *profile)
{
    return profile_has_meters(profile, METERED_SYSCALLS);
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
    [SOURCE_MISSES] = { add_accesses, profile_has_misses, "cache,accesses" },
    [SOURCE_CACHE] = { add_meters, has_cache, "cache" },
    [SOURCE_BRANCHES] = { add_meters, has_branches, "branches" },
    [SOURCE_SYSCALLS] = { add_meters, has_syscalls, "syscalls" },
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
    bool is_callers = metric_is_of_blocks(amounts->metric) &&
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
