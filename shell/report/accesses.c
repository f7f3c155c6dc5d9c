/* `accesses`: how each allocation site's blocks were used, and how long they lived. */
#include "shell/report/field_tables.h"
#include "shell/report/sites.h"

enum {
    DEFAULT_SITES = 10
};

static const struct column access_columns[] = {
    { "site", "site", COLUMN_NUMBER },
    { NULL, "accesses", COLUMN_COUNT, "accesses" },
    { "reads", "reads", COLUMN_COUNT, "reads" },
    { "writes", "writes", COLUMN_COUNT, "writes" },
    { "read_bytes", "read B", COLUMN_COUNT, "read_bytes" },
    { "written_bytes", "written B", COLUMN_COUNT, "written_bytes" },
    { "allocated_bytes", "allocated B", COLUMN_COUNT, "allocated", .breaks_ties = true },
    { "allocations", "allocations", COLUMN_COUNT },
    { NULL, "reads a byte", COLUMN_RATIO },
    { NULL, "writes a byte", COLUMN_RATIO },
    { "max_bytes", "most B", COLUMN_COUNT },
    { "max_blocks", "most blocks", COLUMN_COUNT },
    { "max_is_upper_bound", NULL, COLUMN_FLAG },
    { "peak_bytes", "B at peak", COLUMN_COUNT, "peak" },
    { "live_bytes", "live B", COLUMN_COUNT },
    { "deaths", "deaths", COLUMN_COUNT },
    { "mean_age", "mean age", COLUMN_COUNT },
    { "D1_misses", NULL, COLUMN_COUNT },
    { "LL_misses", NULL, COLUMN_COUNT },
    { NULL, "D1 misses", COLUMN_COUNT, "misses" },
    { NULL, "D1 rate", COLUMN_PERCENT },
    { NULL, "LL misses", COLUMN_COUNT, "LL_misses" },
    { NULL, "LL rate", COLUMN_PERCENT },
    SITE_COLUMNS,
    { 0 },
};

#define TRAFFIC                                                                                \
    "{read_bytes} bytes read in {reads} read{s}, {written_bytes} written in {writes} write{s}" \
    "[\n  cache misses: {D1 misses} in D1 ({D1 rate} of the accesses), "                       \
    "{LL misses} in LL ({LL rate})]"

static const char site_sentence[] =
    "\n{site_id}: " TRAFFIC SITE_TYPE_LINE
    "[\n  {allocated_bytes} B allocated in {allocations} block{s}; each byte read {reads a byte} "
    "times and written {writes a byte} times on average]"
    "\n  live at once: {max_bytes} B, {max_blocks} block{s}; at the peak {peak_bytes} B; at the "
    "end {live_bytes} B[\n  {deaths} died, at a mean age of {mean_age} instructions]";

static struct cell ratio_of(uint64_t part, uint64_t whole)
{
    return cell_if(whole, (struct cell){ .ratio = (double)part / (double)MAX(whole, 1) });
}

static void add_row(struct table *table, const struct report *report, uint32_t origin,
                    const struct heap_stack *stack, guint number)
{
    const struct heap_figures *sums = &stack->figures;
    const struct traffic *traffic = &sums->traffic;
    uint64_t n_accesses = traffic->n_reads + traffic->n_writes;
    uint64_t allocated_bytes = (uint64_t)sums->allocated.bytes;
    bool is_bound = stack->n_holding_sites > 1;
    TABLE_ROW(table, origin, { number }, { n_accesses }, { traffic->n_reads },
              { traffic->n_writes }, { traffic->read_bytes }, { traffic->written_bytes },
              HOLDING_CELLS(sums->allocated), ratio_of(traffic->read_bytes, allocated_bytes),
              ratio_of(traffic->written_bytes, allocated_bytes),
              { sums->more[FIGURE_MAX_BYTES], .state = is_bound ? CELL_AT_MOST : CELL_EXACT },
              { sums->more[FIGURE_MAX_BLOCKS] }, { is_bound }, { (uint64_t)sums->at_peak.bytes },
              { (uint64_t)sums->at_end.bytes }, { sums->more[FIGURE_DEATHS] },
              cell_mean(sums->more[FIGURE_SUM_OF_AGES], sums->more[FIGURE_DEATHS]));
    enum cell_state known = profile_has_misses(report->profile) ? CELL_EXACT : CELL_ABSENT;
    const struct traffic *misses = &sums->misses;
    TABLE_MORE(
        table, { misses->read_bytes, .state = known }, { misses->written_bytes, .state = known },
        { misses->n_reads, .state = known }, ratio_of(100 * misses->n_reads, MAX(n_accesses, 1)),
        { misses->n_writes, .state = known }, ratio_of(100 * misses->n_writes, MAX(n_accesses, 1)));
    if (number)
        TABLE_MORE(table, SITE_CELLS(report, stack->node));
    else
        TABLE_MORE(table, NO_SITE_CELLS);
}

static GArray *rank_sites(const struct report *report, const GArray *stacks)
{
    struct table *table = TABLE_NEW(NULL, access_columns);
    const struct column *column =
        columns_find_sort(table->columns, request_sort(report->request, "accesses"));
    GArray *ranking = ranking_new();
    for (uint32_t i = 0; i < stacks->len; i++) {
        const struct heap_stack *stack = &g_array_index(stacks, struct heap_stack, i);
        const struct heap_figures *sums = &stack->figures;
        if (sums->traffic.n_reads + sums->traffic.n_writes || sums->misses.n_reads ||
            sums->allocated.blocks) {
            add_row(table, report, i, stack, 0);
            ranking_add(ranking, table_pop_rank(table, column));
        }
    }
    table_free(table);
    ranking_sort(ranking);
    return ranking;
}

static bool show_sites(struct report *report, const struct heap_usage *usage, GError **error)
{
    g_autoptr(GArray) stacks = heap_usage_stacks(usage);
    const char *wanted = report->request->arguments[0];
    struct table *table = TABLE_NEW("sites", access_columns, .sentence = site_sentence,
                                    .noun = "site", .is_main = true);
    guint limit = report_limit(report, G_MAXUINT, DEFAULT_SITES);
    g_autoptr(GArray) ranking = rank_sites(report, stacks);
    g_autofree bool *is_chosen = g_new0(bool, stacks->len + 1);
    const struct heap_stack *first = NULL;
    struct sites_choice choice = sites_choose(report);
    for (guint place = 0; place < ranking->len; place++) {
        uint32_t index = ranking_index(ranking, place);
        const struct heap_stack *stack = &g_array_index(stacks, struct heap_stack, index);
        is_chosen[index] = sites_choice_has(&choice, stack->node, place);
        if (!is_chosen[index])
            continue;
        first = first ? first : stack;
        if (table->rows->len < limit)
            add_row(table, report, index, stack, place + 1);
        else
            table->n_omitted++;
    }
    if (wanted && !first) {
        table_free(table);
        return sites_fail(&choice, error);
    }
    report_heading(report, "Accesses to the heap");
    add_row(REPORT_TABLE(report, NULL, access_columns, .sentence = "In all: " TRAFFIC), report,
            NO_STACK, &(struct heap_stack){ .figures = usage->total }, 0);
    report_add(report, table);
    sites_add_types(report, table);
    return !wanted || field_tables_add(report, usage, is_chosen, first->node, error);
}

static bool report_accesses(struct report *report, GError **error)
{
    if (!profile_has_accesses(report->profile))
        return fail(
            error,
            "no accesses were recorded; use --with=accesses, or 'enable accesses' while it runs");
    if (report->request->options[OPTION_TYPE] && !report->request->arguments[0])
        return fail(error, "type= needs a site, as in: accesses make_node type='struct node'");
    if (g_str_has_suffix(request_sort(report->request, ""), "misses") &&
        !profile_has_misses(report->profile))
        return fail(error, "no misses were recorded; use --with=accesses,cache");
    if (profile_has_misses(report->profile))
        report_note_metered(report, "cache");
    g_auto(owned_heap_usage) usage = { 0 };
    report_heap_usage(report, &usage);
    report_note_lifetimes(report);
    report_note_accesses(report);
    return show_sites(report, &usage, error);
}

const struct command accesses_command = {
    "accesses",
    COMMAND_REPORT,
    "[SITE] [RANGE]",
    "reads, writes and lifetimes of each site's blocks",
    SITE_HELP " It adds counts by field, or by offset if the type is unknown.\n"
              "With the cache simulated too, it shows which sites and fields miss.",
    "accesses sort=misses\naccesses make_node\naccesses make_node type='struct node'",
    .syntax = { TAKES_FILTERS | TAKES_ORDER | TAKES_DEPTH | OPTION_BIT(OPTION_TYPE), 0, 1, 1,
                access_columns },
    .report = report_accesses,
    .completions = { "FUNCTION" }
};
