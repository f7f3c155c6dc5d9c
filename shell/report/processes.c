/* `processes`: those of a merged profile, and the functions in which they differ most. */
#include "shell/report/ending.h"

#include "shell/base/secrets.h"
#include "shell/report/waiting.h"
#include "shell/request/selecting.h"

#include <string.h>

enum {
    DEFAULT_ROWS = 16,
    DEFAULT_FUNCTIONS = 10,
    MAX_COMMAND_WIDTH = 60,
};

/* The first are in the order of `enum process_figure`, as are the titles below. */
static const struct column process_columns[] = {
    { "instructions", "instructions", COLUMN_COST, "instructions" },
    { "calls", NULL, COLUMN_COUNT, "calls" },
    { "allocated_bytes", "allocated B", COLUMN_COUNT, "allocated" },
    { "allocations", NULL, COLUMN_COUNT, "allocations" },
    { "peak_bytes", "heap peak B", COLUMN_COUNT, "peak" },
    { "live_bytes", NULL, COLUMN_COUNT, "live" },
    { "work", "work", COLUMN_COUNT, "work" },
    { "waiting_instructions", "waiting", COLUMN_COUNT, "waiting" },
    { "costs.*", "*", COLUMN_COUNT },
    { "rank", "rank", COLUMN_NUMBER },
    { "pid", "pid", COLUMN_NUMBER },
    { "file", "file", COLUMN_TEXT },
    { "state", "end", COLUMN_TEXT },
    { "exit_status", NULL, COLUMN_NUMBER },
    { "command", "command", COLUMN_TEXT, .max_width = MAX_COMMAND_WIDTH },
    { "parent_pid", NULL, COLUMN_NUMBER },
    ENDING_SIGNAL_COLUMNS,
    { 0 },
};

/* clang-format off */
#define BALANCE_COLUMNS(in) \
    { in "sum", NULL, COLUMN_COUNT }, { in "min", "min", COLUMN_COUNT }, \
    { in "mean", "mean", COLUMN_COUNT }, { in "max", "max", COLUMN_COUNT }, \
    { NULL, "max/mean", COLUMN_RATIO }, { in "max_in", "max in", COLUMN_TEXT }
/* clang-format on */

static const char *const figure_titles[] = { "instructions", "calls",       "allocated B",
                                             "allocations",  "heap peak B", "live at exit B" };

/* One figure over all processes. */
struct balance {
    struct extremes extremes;
    uint64_t sum;
};

/* The figure of a metric that is one of a process's; else N_PROCESS_FIGURES. */
static enum process_figure figure_of(const struct metric *metric)
{
    enum process_figure figure = 0;
    while (figure < N_PROCESS_FIGURES && strcmp(process_columns[figure].key, metric->key) != 0)
        figure++;
    return figure;
}

static uint64_t amount_of(const struct process_row *row, const struct metric *metric)
{
    return metric_is_weighed(metric)
               ? metric_weigh(metric, row->figures[PROCESS_INSTRUCTIONS], row->meters)
               : row->figures[figure_of(metric)];
}

/* False if the user named one that a merge does not keep by process. */
static bool choose_extras(struct report *report, struct metric_list *extras, GError **error)
{
    struct metric_list wanted = extras_choose(report, false);
    for (size_t i = 0; i < wanted.n_items; i++) {
        const struct metric *metric = wanted.items[i];
        if (metric_is_weighed(metric) || figure_of(metric) < N_PROCESS_FIGURES)
            metric_list_add(extras, metric);
        else if (!report->request->shows_all || metric == report->request->metric)
            return fail(error, "a merge keeps no %s by process; the single files have them",
                        metric->title);
    }
    return true;
}

static void widen(struct balance *balance, uint64_t value, guint process)
{
    balance->sum += value;
    balance->extremes.least = MIN(balance->extremes.least, value);
    if (value > balance->extremes.most)
        balance->extremes = (struct extremes){ balance->extremes.least, value, process };
}

static struct balance balance_of(const struct profile *profile, const struct metric *metric)
{
    struct balance balance = { { .least = UINT64_MAX } };
    for (guint i = 0; i < profile->processes->len; i++)
        widen(&balance, amount_of(profile_process(profile, i), metric), i);
    return balance;
}

/* The processes' instructions in the range, split. */
struct shares {
    struct process_work *of;
    struct balance instructions;
    struct balance work;
    struct balance waiting;
    bool are_known;
    /* A range has only these figures. */
    bool is_of_range;
};

static struct shares shares_in(const struct selection *selection, struct process_work *all)
{
    const struct balance none = { { .least = UINT64_MAX } };
    struct shares shares = {
        all,  none, none,
        none, true, selection->from || selection->to != profile_now(selection->profile)
    };
    bool has_none = !parallel_nodes_of(selection->profile)->parts && !shares.is_of_range;
    for (guint i = 0; i < selection->profile->processes->len; i++) {
        shares.are_known &= all[i].is_known |= has_none;
        widen(&shares.instructions, all[i].split.n_instructions, i);
        widen(&shares.work, work_of(all[i].split), i);
        widen(&shares.waiting, all[i].split.n_waiting, i);
    }
    return shares;
}

/* While a tree runs, its sum has no end, and people know its processes by their ids. */
static void add_balance(struct table *table, const struct profile *profile, struct balance balance)
{
    guint n_processes = profile->processes->len;
    double ratio = (double)balance.extremes.most * n_processes / (double)MAX(balance.sum, 1);
    const struct process_row *busiest = profile_process(profile, balance.extremes.busiest);
    g_autofree char *pid = profile->end ? NULL : g_strdup_printf("%u", busiest->pid);
    TABLE_MORE(table, { balance.sum }, { balance.extremes.least },
               cell_mean(balance.sum, n_processes), { balance.extremes.most },
               cell_if(balance.sum, (struct cell){ .ratio = ratio }),
               { .text = busiest->file, .shown = pid });
}

static char *describe_end(const struct process_row *row, bool is_live)
{
    if (row->end == END_SIGNAL && row->exit_status)
        return g_strdup(ending_signal_name(row->exit_status).text);
    if (row->end != END_EXIT || (is_live && !row->exit_status))
        return g_strdup(ending_state_names[row->end]);
    return row->exit_status ? g_strdup_printf("status %d", row->exit_status) : g_strdup("");
}

static void show_processes(struct report *report, const struct metric_list *extras,
                           const struct shares *shares)
{
    const struct profile *profile = report->profile;
    guint n_processes = profile->processes->len;
    uint64_t total = shares->instructions.sum;
    report_heading(report, "%s instructions in %s process%s", text_count(total).text,
                   text_count(n_processes).text, n_processes == 1 ? "" : "es");
    bool has_waiting = shares->are_known && shares->waiting.sum;
    g_autofree char *who = waiting_name_process(profile, shares->of, shares->work.extremes.busiest);
    if (has_waiting && n_processes > 1)
        waiting_add_headline(report, who, shares->work.extremes.most, shares->work.sum,
                             n_processes);
    const char *hidden = has_waiting ? (profile->end ? "allocated_bytes" : "allocated_bytes|file")
                         : profile->end ? "work|waiting_instructions"
                                        : "work|waiting_instructions|file";
    struct table *table =
        REPORT_TABLE(report, "processes", process_columns, .total = total, .hidden = hidden,
                     .metrics = extras, .noun = "row", .is_main = true);
    for (guint process = 0; process < n_processes; process++) {
        const struct process_row *row = profile_process(profile, process);
        const struct process_work *work = &shares->of[process];
        TABLE_ROW(table, process, { work->split.n_instructions });
        for (size_t i = PROCESS_INSTRUCTIONS + 1; i < N_PROCESS_FIGURES; i++)
            TABLE_MORE(table, cell_if(!shares->is_of_range, (struct cell){ row->figures[i] }));
        TABLE_MORE(table, cell_or_null(work->is_known, work_of(work->split)),
                   cell_or_null(work->is_known, work->split.n_waiting));
        for (size_t i = 0; i < extras->n_items; i++)
            TABLE_MORE(table, { amount_of(row, extras->items[i]) });
        g_autofree char *end = describe_end(row, !profile->end);
        g_autofree char *masked =
            request_is_passed_on(report->request) ? secrets_mask_word(row->command) : NULL;
        TABLE_MORE(table, cell_if(work->has_rank, (struct cell){ work->rank }), { row->pid },
                   cell_text(row->file), { .text = ending_state_names[row->end], .shown = end },
                   cell_or_null(row->end == END_EXIT, (uint64_t)row->exit_status),
                   cell_text(masked ? masked : row->command), { row->parent_pid });
        ending_add_signal(table, (struct ending){ row->end, row->exit_status });
    }
    report_rank(report, table, has_waiting ? "work" : "instructions", DEFAULT_ROWS);
}

static void add_total(struct table *table, const struct profile *profile, const char *key,
                      const char *title, struct balance balance)
{
    TABLE_ROW(table, 0, cell_text(key));
    add_balance(table, profile, balance);
    TABLE_MORE(table, cell_text(title));
}

static void show_totals(struct report *report, const struct metric_list *extras,
                        const struct shares *shares)
{
    static const struct column columns[] = {
        { NULL, NULL, COLUMN_TEXT }, BALANCE_COLUMNS(""), { NULL, "", COLUMN_TEXT }, { 0 }
    };
    struct table *table = REPORT_TABLE(report, "imbalance", columns, SHAPE_MAP, .has_gap = true,
                                       "Imbalance between the processes");
    if (shares->are_known) {
        add_total(table, report->profile, "work", "work", shares->work);
        add_total(table, report->profile, "waiting", "waiting", shares->waiting);
    }
    /* With no waiting, the work is the instructions. */
    for (guint place = 0; !shares->waiting.sum && place < table->rows->len; place++)
        table_row(table, place)->audience = FOR_SCRIPTS;
    if (shares->is_of_range) {
        add_total(table, report->profile, "instructions", "instructions", shares->instructions);
        return;
    }
    struct metric_list rows = { 0 };
    for (enum process_figure figure = 0; figure < N_PROCESS_FIGURES; figure++)
        metric_list_add(&rows, metric_find(process_columns[figure].key, NULL));
    for (size_t i = 0; i < extras->n_items; i++)
        metric_list_add(&rows, extras->items[i]);
    for (size_t i = 0; i < rows.n_items; i++)
        add_total(table, report->profile, rows.items[i]->key,
                  i < N_PROCESS_FIGURES ? figure_titles[i] : rows.items[i]->title,
                  balance_of(report->profile, rows.items[i]));
}

static void show_busiest(struct report *report, const struct shares *shares)
{
    const struct profile *profile = report->profile;
    g_autofree uint64_t *own = g_new0(uint64_t, profile->functions->len + 1);
    FOR_EACH_ITEM (const struct busiest_row, row, profile->rows[ROWS_BUSIEST])
        own[row->function] += row->work;
    g_autofree char *who = waiting_name_process(profile, shares->of, shares->work.extremes.busiest);
    waiting_add_excess(report, who, own, profile->processes->len);
}

static void show_functions(struct report *report, const struct costs *costs)
{
    static const struct column columns[] = {
        { NULL, NULL, COLUMN_COUNT, "excess" },
        BALANCE_COLUMNS("self."),
        { "", "function", COLUMN_FUNCTION },
        BALANCE_COLUMNS("inclusive."),
        { 0 },
    };
    const struct profile *profile = report->profile;
    struct table *table = REPORT_TABLE(report, "functions", columns, .has_gap = true,
                                       "Self instructions, by how far the most is above the mean",
                                       .noun = "function");
    for (struct column *column = table_column(table, "inclusive.sum"); column->type; column++)
        column->heading = NULL;
    g_autofree uint64_t *work = g_new0(uint64_t, profile->functions->len + 1);
    work_split_of(&report->selection, ALL_THREADS, work);
    for (guint i = 0; i < profile->spreads->len; i++) {
        const struct spread_row *row = profile_spread(profile, i);
        const struct cost *cost = &costs->by_function[row->function];
        /* Polling differs most, and means the opposite. */
        bool is_polling = work[row->function] < cost->self - cost->self / 10;
        uint64_t excess = is_polling ? 0 : row->self.most - cost->self / profile->processes->len;
        TABLE_ROW(table, i, { excess })->audience = excess ? FOR_ALL : FOR_SCRIPTS;
        struct balance self = { row->self, cost->self };
        struct balance inclusive = { row->inclusive, cost->inclusive };
        /* A process in which the function never ran has the least. */
        if (row->n_processes < profile->processes->len)
            self.extremes.least = inclusive.extremes.least = 0;
        add_balance(table, profile, self);
        TABLE_MORE(table, cell_of(profile, row->function));
        add_balance(table, profile, inclusive);
    }
    table_sort(table, table->columns);
    table_cut(table, report_limit(report, table->rows->len, DEFAULT_FUNCTIONS));
}

static bool is_one_program(const struct profile *profile)
{
    for (guint i = 1; i < profile->processes->len; i++)
        if (strcmp(names_file_part(profile_process(profile, i)->program),
                   names_file_part(profile_process(profile, 0)->program)) != 0)
            return false;
    return true;
}

static bool report_processes(struct report *report, GError **error)
{
    const struct profile *profile = report->profile;
    if (!profile_is_merged(profile))
        return fail(error, "%s is of one process; --tree and 'livegrind merge' add several up",
                    profile->path);
    struct metric_list extras = { 0 };
    if (profile_is_rearranged(profile))
        return fail(error, "a merge keeps the processes' figures only between marks");
    /* For the names of regions. The figures by process know no inlined functions. */
    struct filter filter = request_filter(report->request, 0);
    filter.view.expands_inlined = false;
    filter.shows_functions = true;
    if (!report_select_by(report, &filter, error))
        return false;
    g_autofree struct process_work *all = process_work_list(&report->selection);
    struct shares shares = shares_in(&report->selection, all);
    if (shares.is_of_range &&
        (!shares.are_known || report->request->has_metric || report->request->options[OPTION_SHOW]))
        return fail(error, shares.are_known
                               ? "for a range, a merge keeps only instructions by process"
                               : "this merge has the processes' figures only for the whole run; "
                                 "merge the files again");
    if (!shares.is_of_range && !choose_extras(report, &extras, error))
        return false;
    show_processes(report, &extras, &shares);
    if (shares.are_known && shares.waiting.sum && !shares.is_of_range && is_one_program(profile))
        show_busiest(report, &shares);
    show_totals(report, &extras, &shares);
    if (!shares.are_known)
        report_note(report, "This merge does not tell waiting from work. Merge the files again.");
    if (shares.is_of_range) {
        report_note(report, "'top %s process=%u' has the functions of the one with the most work.",
                    report->request->ranges[0],
                    profile_process(profile, shares.work.extremes.busiest)->pid);
        return true;
    }
    report_note_heap_omissions(report);
    report_note_peaks(report);
    if (!is_one_program(profile)) {
        report_note(report, "These are different programs, so the imbalance by function is left "
                            "out; a merge of one program's files has it.");
        return true;
    }
    struct costs costs;
    report_costs(report, &costs);
    show_functions(report, &costs);
    costs_clear(&costs);
    return true;
}

const struct command processes_command = {
    "processes",
    COMMAND_REPORT,
    "[RANGE]",
    "the processes of a tree or a merge, and their imbalance",
    .syntax = { TAKES_FORMAT | TAKES_ORDER | TAKES_METRICS | OPTION_BIT(OPTION_NAMES) |
                    OPTION_BIT(OPTION_REGIONS),
                0, 0, 1, process_columns },

    .report = report_processes
};
