/* `threads`: what each thread cost. */
#include "shell/base/pair_map.h"
#include "shell/query/lane_totals.h"
#include "shell/report/totals.h"
#include "shell/report/waiting.h"

enum {
    DEFAULT_ROWS = 50
};

static const struct column thread_columns[] = {
    { "thread", "thread", COLUMN_NUMBER, "thread" },
    { "name", "name", COLUMN_TEXT },
    { "instructions", "instructions", COLUMN_COST, "instructions" },
    { "work", "work", COLUMN_COUNT, "work" },
    { "waiting_instructions", "waiting", COLUMN_COUNT, "waiting" },
    { "calls", "calls", COLUMN_COUNT, "calls" },
    { "allocated_bytes", "allocated B", COLUMN_COUNT, "allocated" },
    { "allocations", "allocations", COLUMN_COUNT, "allocations" },
    { "live_bytes", "live B", COLUMN_COUNT, "live" },
    { "max_stack_bytes", "max stack B", COLUMN_COUNT, .if_zero = ZERO_NULL },
    { "costs.*", "*", COLUMN_COUNT },
    { "busiest_function", "most self cost in", COLUMN_TEXT },
    { 0 },
};

struct thread_row {
    struct lane_totals totals;
    /* 0 unless it was measured. */
    uint64_t stack_bytes;
    /* The function with the most self cost, waiting apart. */
    uint32_t busiest;
    uint64_t busiest_self;
};

static void find_busiest(struct thread_row *rows, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    g_autoptr(GHashTable) numbers = pair_map_new();
    g_autoptr(GArray) selves = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    const struct parallel_nodes *nodes = parallel_nodes_of(profile);
    FOR_EACH_ROW (i, selection, ROWS_COSTS) {
        const struct cost_row *cost = profile_cost_row(profile, i);
        if (!selection_has(selection, cost->node, cost->lane) ||
            parallel_node_is(nodes, cost->node, NODE_WAITS))
            continue;
        uint32_t thread = profile_lane(profile, cost->lane)->thread;
        uint32_t function =
            frame_at(&selection->tree, frame_of_node(&selection->tree, cost->node)).function;
        uint32_t number = pair_map_number(numbers, thread, function);
        g_array_set_size(selves, MAX(selves->len, number + 1));
        uint64_t self = g_array_index(selves, uint64_t, number) += cost->self_instructions;
        if (self > rows[thread].busiest_self) {
            rows[thread].busiest = function;
            rows[thread].busiest_self = self;
        }
    }
}

/* Indexed by thread number. */
static GArray *sum_threads(const struct selection *selection, const struct metric_list *extras)
{
    const struct profile *profile = selection->profile;
    GArray *all = g_array_new(FALSE, TRUE, sizeof(struct thread_row));
    for (guint lane = 0; lane < profile->lanes->len; lane++)
        g_array_set_size(all, MAX(all->len, profile_lane(profile, lane)->thread + 1));
    struct thread_row *rows = (void *)all->data;
    find_busiest(rows, selection);
    g_autofree struct lane_totals *by_lane = lane_totals_list(selection, extras);
    for (guint lane = 0; lane < profile->lanes->len; lane++)
        lane_totals_add(&rows[profile_lane(profile, lane)->thread].totals, &by_lane[lane]);
    FOR_EACH_ROW (i, selection, ROWS_STACK_DEPTHS) {
        const struct stack_depth_row *row = profile_stack_depth_row(profile, i);
        if (row->thread < all->len)
            rows[row->thread].stack_bytes = MAX(rows[row->thread].stack_bytes, row->size_bytes);
    }
    return all;
}

static const char *name_of(const struct profile *profile, uint32_t number)
{
    const char *name = g_hash_table_lookup(profile->thread_names, GUINT_TO_POINTER(number));
    return number == POOLED_THREAD ? "(all later threads)" : name ? name : "";
}

/* One figure over the threads that ran. */
struct balance {
    struct extremes extremes;
    uint64_t sum;
    guint n_threads;
};

static struct balance balance_of(const GArray *splits, bool is_of_work)
{
    struct balance balance = { { 0 } };
    for (guint thread = 0; thread < splits->len; thread++) {
        struct work_split split = g_array_index(splits, struct work_split, thread);
        uint64_t value = is_of_work ? work_of(split) : split.n_instructions;
        if (!split.n_instructions)
            continue;
        balance.sum += value;
        struct extremes *extremes = &balance.extremes;
        if (!balance.n_threads++)
            *extremes = (struct extremes){ value, value, thread };
        extremes->least = MIN(extremes->least, value);
        if (value > extremes->most)
            *extremes = (struct extremes){ extremes->least, value, thread };
    }
    return balance;
}

static void add_imbalance(struct report *report, const GArray *splits)
{
    static const struct column columns[] = {
        { NULL, NULL, COLUMN_TEXT },
        { "sum", NULL, COLUMN_COUNT },
        { "min", NULL, COLUMN_COUNT },
        { "mean", NULL, COLUMN_COUNT },
        { "max", NULL, COLUMN_COUNT },
        { "max_in", NULL, COLUMN_NUMBER },
        { 0 },
    };
    struct table *table =
        REPORT_TABLE(report, "imbalance", columns, SHAPE_MAP, .audience = FOR_SCRIPTS);
    for (int is_of_work = 0; is_of_work < 2; is_of_work++) {
        struct balance balance = balance_of(splits, is_of_work);
        TABLE_ROW(table, 0, cell_text(is_of_work ? "work" : "instructions"), { balance.sum },
                  { balance.extremes.least }, cell_mean(balance.sum, balance.n_threads),
                  { balance.extremes.most },
                  cell_or_null(balance.n_threads, balance.extremes.busiest));
    }
}

/* Only a team's threads are meant to have equal shares. */
static void name_the_busiest(struct report *report, const GArray *splits)
{
    const struct parallel_nodes *nodes = parallel_nodes_of(report->selection.profile);
    uint64_t work = 0;
    guint n_threads = nodes->has_bodies ? work_split_count_team(&report->selection, &work) : 0;
    if (n_threads < 2)
        return;
    struct extremes extremes = balance_of(splits, true).extremes;
    g_autofree char *who = g_strdup_printf("thread %u", extremes.busiest);
    g_autofree uint64_t *own = g_new0(uint64_t, report->selection.profile->functions->len);
    work_split_of(&report->selection, extremes.busiest, own);
    report_paragraph(report, "\nThread %u has the most work, %.2f times the mean of OpenMP's %u.",
                     extremes.busiest, (double)extremes.most * n_threads / (double)MAX(work, 1),
                     n_threads);
    waiting_add_excess(report, who, own, n_threads);
    if (nodes->has_jobs)
        report_note(report,
                    "Threads run one at a time here, so which of them took the chunks of dynamic "
                    "loops, sections and tasks means nothing. With --with=regions, 'regions' deals "
                    "those out as cores would.");
}

static bool report_threads(struct report *report, GError **error)
{
    (void)error;
    report_note_heap_omissions(report);
    struct metric_list extras = extras_choose(report, false);
    g_autoptr(GArray) rows = sum_threads(&report->selection, &extras);
    g_autoptr(GArray) splits = work_split_by_thread(&report->selection);
    uint64_t n_waiting = balance_of(splits, false).sum - balance_of(splits, true).sum;
    struct table *table =
        TABLE_NEW("threads", thread_columns, .metrics = &extras, .noun = "thread",
                  .hidden = n_waiting ? NULL : "work|waiting_instructions", .is_main = true);
    for (uint32_t number = 0; number < rows->len; number++) {
        const struct thread_row *row = &g_array_index(rows, struct thread_row, number);
        const struct lane_totals *sum = &row->totals;
        struct work_split split = g_array_index(splits, struct work_split, number);
        table->total += sum->n_instructions;
        if (sum->n_instructions | sum->n_calls | sum->n_allocations | sum->live_bytes ||
            (report->request->sorts_by_metric && extra_amount(&sum->extras, 0)))
            TABLE_ROW(table, number, { number }, cell_text(name_of(report->profile, number)),
                      { sum->n_instructions }, { work_of(split) }, { split.n_waiting },
                      { sum->n_calls }, { sum->allocated_bytes }, { sum->n_allocations },
                      { sum->live_bytes }, { row->stack_bytes }, cell_amounts(&sum->extras),
                      cell_text(row->busiest_self ? shown_function(report->profile, row->busiest)
                                                  : NULL));
    }
    report_heading(report, "%s instructions", text_count(table->total).text);
    report_rank(report, report_add(report, table), "thread", DEFAULT_ROWS);
    add_imbalance(report, splits);
    name_the_busiest(report, splits);

    uint64_t n_pooled =
        profile_moment(report->profile, report->selection.to)->tallies[TALLY_POOLED_THREADS];
    if (n_pooled)
        report_note(report,
                    "%s threads that started after the first 1,024 are added up as thread 0.",
                    text_count(n_pooled).text);
    return true;
}

const struct command threads_command = { "threads",
                                         COMMAND_REPORT,
                                         "[RANGE]",
                                         "what each thread cost, and how much of that is waiting",
                                         .examples = "threads\ntop thread=2",
                                         .syntax = { TAKES_COSTS, 0, 0, 1, thread_columns },
                                         .shows_functions = true,
                                         .report = report_threads };
