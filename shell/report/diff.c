#include "shell/report/diff.h"

#include "shell/report/contention.h"
#include "shell/report/function_table.h"
#include "shell/report/machine.h"
#include "shell/report/regions.h"
#include "shell/report/type_tables.h"
#include "shell/report/waiting.h"
#include "shell/request/timing.h"

enum {
    DEFAULT_ROWS = 25
};

/* The three kinds of change of a function. People see the one that is sorted by first, in full. */
enum {
    SELF,
    INCLUSIVE,
    CALLS,
    N_KINDS
};

static const struct column diff_columns[] = {
    [SELF] = { "self", "self", COLUMN_COMPARISON, "self" },
    [INCLUSIVE] = { "inclusive", "inclusive", COLUMN_COMPARISON, "inclusive" },
    [CALLS] = { "calls", "calls", COLUMN_COMPARISON, "calls" },
    { "costs.*.self", "*", COLUMN_COMPARISON },
    { "costs.*.inclusive", "incl. *", COLUMN_COMPARISON },
    { "estimated", NULL, COLUMN_FLAG, .if_zero = ZERO_ABSENT },
    { "inlined", NULL, COLUMN_FLAG, .if_zero = ZERO_ABSENT },
    { "old_is_upper_bound", NULL, COLUMN_FLAG, .if_zero = ZERO_ABSENT },
    { "", NULL, COLUMN_FUNCTION },
    { "name", "function", COLUMN_TEXT },
    { 0 },
};

static int64_t size_of(struct change change)
{
    return (int64_t)(MAX(change.of[OLD], change.of[NEW]) - MIN(change.of[OLD], change.of[NEW]));
}

static void note_group(struct report *report, const struct pairing *pairing, uint32_t number)
{
    const struct group *group = pairing_group(pairing, number);
    if (group->is_nameless)
        report_note(report, "Functions with no symbol cannot be matched between builds, so each "
                            "object's are added up.");
    else if (group->n_members[OLD] > 1 || group->n_members[NEW] > 1)
        report_note(report,
                    "Several functions called %s cannot be matched one by one, and are added up.",
                    pairing_shown_name(pairing, number));
}

static void show_totals(struct report *report, const struct comparison *comparison)
{
    static const struct column columns[] = { { NULL, "", COLUMN_TEXT },
                                             { "", "old|new|change|", COLUMN_COMPARISON },
                                             { 0 } };
    struct table *table = REPORT_TABLE(report, "", columns, SHAPE_MAP, .has_gap = true);
    struct report *sides[] = { report->base, report };
    FOR_EACH_METRIC (metric) {
        bool is_in_old = comparison_has(comparison, OLD, metric, false);
        bool is_in_new = comparison_has(comparison, NEW, metric, false);
        /* A baseline has no times. */
        bool is_time = comparison->baseline && g_str_equal(metric_unit(metric), "nanoseconds");
        if (is_in_old != is_in_new && !is_time)
            report_note(report, "Only %s has %s, so they are left out.",
                        sides[is_in_new]->profile->path,
                        metric_analysis(metric) ? metric_analysis(metric) : metric->title);
        if (!is_in_old || !is_in_new)
            continue;
        struct change total;
        for (enum side side = OLD; side < N_SIDES; side++) {
            if (side == NEW || !comparison->baseline)
                report_note_metric(sides[side], metric);
            total.of[side] = comparison_total(comparison, side, metric);
        }
        TABLE_ROW(table, 0, { .text = metric->key, .shown = metric->title }, diff_cell(total));
    }
}

static void show_events(struct report *report, const GPtrArray *names,
                        const struct change *by_event)
{
    const struct column columns[] = { { report->request->metric->key, "old|new|change|",
                                        COLUMN_COMPARISON },
                                      { "name", "event", COLUMN_TEXT },
                                      { 0 } };
    struct table *table = REPORT_TABLE(report, "events", columns, .has_gap = true, .noun = "event");
    for (uint32_t event = 0; event < names->len; event++)
        if (size_of(by_event[event]))
            TABLE_ROW(table, event, diff_cell(by_event[event]), cell_text(names->pdata[event]));
    table_sort(table, table->columns);
    table_cut(table, report_limit(report, table->rows->len, DEFAULT_ROWS));
}

/* Those of `show=`. */
static struct metric_list further_metrics(const struct report *report,
                                          const struct comparison *comparison)
{
    struct metric_list metrics = report->request->shown;
    FOR_EACH_METRIC (metric)
        if (report->request->shows_all && comparison_require(comparison, metric, true, NULL))
            metric_list_add(&metrics, metric);
    return metrics;
}

static struct table *add_function_table(struct report *report, const size_t order[N_KINDS],
                                        const struct metric_list *metrics)
{
    struct table *table =
        REPORT_TABLE(report, "functions", diff_columns, .has_gap = true,
                     .hidden = order[0] == INCLUSIVE ? "costs.*.self" : "costs.*.inclusive",
                     .metrics = metrics, .noun = "function", .is_main = true);
    for (size_t i = 0; i < N_KINDS; i++)
        table->columns[i] = diff_columns[order[i]];
    const char *first = table->columns->key;
    g_autofree char *headings = g_strdup_printf("old %s|new %s|change|", first, first);
    table->columns->heading = g_intern_string(headings);
    return table;
}

/* The first column starts with the old figure, and the others have only the change. */
static struct cell bounded_cell(struct cell cell, bool is_bounded, bool is_first)
{
    g_autofree char *text =
        is_first ? g_strconcat("<=", text_count(cell.old).text, NULL)
                 : g_strconcat(">=", text_change((int64_t)(cell.count - cell.old)).text, NULL);
    if (is_bounded)
        cell.shown = is_first || cell.count > cell.old ? g_intern_string(text) : "?";
    return cell;
}

static struct cell marked_cell(const struct changes *changes, uint32_t group, bool is_inclusive)
{
    struct change change = (is_inclusive ? changes->inclusive : changes->self)[group];
    struct cell cell = (is_inclusive ? function_table_inclusive
                                     : function_table_self)(changes->doubts[group], change.of[NEW]);
    cell.old = change.of[OLD];
    return cell;
}

/* `of` has the main metric, the calls, and then the further metrics. */
static void add_function(struct report *report, struct table *table, const struct pairing *pairing,
                         uint32_t group, const size_t order[N_KINDS],
                         const struct changes *const of[3])
{
    note_group(report, pairing, group);
    struct cell cells[] = { marked_cell(of[0], group, false), marked_cell(of[0], group, true),
                            diff_cell(of[1]->self[group]) };
    for (size_t kind = 0; kind < N_KINDS; kind++)
        cells[kind] =
            bounded_cell(cells[kind], of[kind == CALLS]->is_bounded[group], kind == order[0]);
    if (of[0]->is_inlined[group] && !cells[CALLS].count && !cells[CALLS].old)
        cells[CALLS].shown = "inlined";
    TABLE_ROW(table, group, cells[order[0]], cells[order[1]], cells[order[2]]);
    unsigned doubts = of[0]->doubts[group];
    bool is_bounded = of[0]->is_bounded[group] || of[1]->is_bounded[group];
    for (guint i = 0; i < 2 * table->n_metrics; i++) {
        const struct changes *further = &of[2][i % table->n_metrics];
        TABLE_MORE(table, bounded_cell(marked_cell(further, group, i >= table->n_metrics),
                                       further->is_bounded[group], false));
        doubts |= further->doubts[group];
        is_bounded |= further->is_bounded[group];
    }
    enum side side = pairing_side(pairing, group);
    TABLE_MORE(table, { (doubts & (DOUBT_SELF | DOUBT_INCLUSIVE)) != 0 },
               { of[0]->is_inlined[group] }, { is_bounded },
               cell_of(pairing->profiles[side], pairing_group(pairing, group)->functions[side]),
               cell_text(pairing_shown_name(pairing, group)));
    if (is_bounded)
        report_note(report, "The baseline does not list the functions that are marked <=, so each "
                            "has grown by at least its change.");
}

static void show_functions(struct report *report, const struct comparison *comparison,
                           const struct changes *changes, const struct changes *calls)
{
    const struct change *kinds[] = { changes->self, changes->inclusive, calls->self };
    size_t first = (size_t)(columns_find_sort(diff_columns, request_sort(report->request, "self")) -
                            diff_columns);
    const size_t order[N_KINDS] = { first, first == INCLUSIVE ? SELF : INCLUSIVE,
                                    first == CALLS ? SELF : CALLS };
    const struct pairing *pairing = &comparison->pairing;
    g_autoptr(GArray) ranking = ranking_new();
    for (uint32_t group = N_PSEUDO_FUNCTIONS; group < pairing->groups->len; group++)
        if (size_of(kinds[SELF][group]) | size_of(kinds[INCLUSIVE][group]) |
            size_of(kinds[CALLS][group]))
            ranking_add(ranking, (struct rank){ size_of(kinds[order[0]][group]),
                                                size_of(kinds[INCLUSIVE][group]), NULL, group });
    ranking_sort(ranking);

    struct metric_list metrics = further_metrics(report, comparison);
    g_autofree struct changes *further = g_new0(struct changes, metrics.n_items);
    for (size_t i = 0; i < metrics.n_items; i++)
        changes_init(&further[i], comparison, metrics.items[i]);
    struct table *table = add_function_table(report, order, &metrics);
    guint n_shown = report_limit(report, ranking->len, DEFAULT_ROWS);
    table->n_omitted = ranking->len - n_shown;
    for (guint place = 0; place < n_shown; place++)
        add_function(report, table, pairing, ranking_index(ranking, place), order,
                     (const struct changes *[]){ changes, calls, further });
    for (size_t i = 0; i < metrics.n_items; i++)
        changes_clear(&further[i]);
}

void diff_show(struct report *report, const struct comparison *comparison)
{
    const struct metric *metric = report->request->metric;
    struct changes changes;
    struct changes calls;
    changes_init(&changes, comparison, metric);
    changes_init(&calls, comparison, metric_get(METRIC_CALLS));
    show_totals(report, comparison);
    if (!comparison->baseline)
        machine_note_difference(report, report->base->profile);
    bool is_by_type = request_is(report->request, OPTION_BY, "type");
    if (is_by_type && comparison->baseline)
        report_note(report, "A baseline has no types, so the rows are of functions.");
    is_by_type &= !comparison->baseline;
    if (!is_by_type) {
        waiting_compare(report, comparison);
        regions_compare(report, comparison);
        contention_compare(report, comparison);
        show_events(report, comparison->event_names, changes.by_event);
        show_functions(report, comparison, &changes, &calls);
    }
    if (is_by_type || (metric->source == SOURCE_HEAP && !comparison->baseline))
        type_tables_compare(report, comparison);
    report_value(report, "metric", COLUMN_TEXT, cell_text(metric->name));
    if (metric != metric_get(METRIC_INSTRUCTIONS) && !is_by_type)
        report_paragraph(report, "The rows of events and functions are in %s.", metric->title);
    changes_clear(&changes);
    changes_clear(&calls);
}

static bool report_diff(struct report *report, GError **error)
{
    const struct request *request = report->request;
    bool is_against_mean =
        request->n_ranges < 2 && request_is(request, OPTION_OCCURRENCE, "slowest");
    if (request->n_ranges != 2 && !is_against_mean)
        return fail(error, "diff takes two ranges, as in diff a..b b..now; or event=NAME "
                           "occurrence=slowest");
    struct report second = *report;
    second.base = report;
    struct filter filter = request_filter(request, 1);
    filter.shows_functions = true;
    if (!selection_init(&second.selection, report->profile, &filter, error))
        return false;
    g_autofree char *old_bounds = report_bounds(report, &report->selection, request->ranges[0]);
    g_autofree char *new_bounds = report_bounds(report, &second.selection, request->ranges[1]);
    if (is_against_mean)
        report_heading(report, "From the mean occurrence (old) to the slowest (new)");
    else
        report_heading(report, "From %s (old)%s to %s (new)%s", request->ranges[0], old_bounds,
                       request->ranges[1], new_bounds);
    struct comparison comparison;
    comparison_init(&comparison, &report->selection, &second.selection);
    diff_show(&second, &comparison);
    report->shows_costs = true;
    report_note_time(report, &report->selection, request->ranges[0], "old_range");
    report_note_time(report, &second.selection, request->ranges[1], "range");
    comparison_clear(&comparison);
    selection_clear(&second.selection);
    return true;
}

const struct command diff_command = {
    "diff",
    COMMAND_REPORT,
    "RANGE RANGE",
    "what changed between two ranges, or in the slowest occurrence",
    .examples = "diff a..b b..now sort=inclusive\ndiff a..b b..now by=type\ndiff event=request "
                "occurrence=slowest",
    .syntax = { TAKES_COSTS | OPTION_BIT(OPTION_BY), 0, 0, 2, diff_columns, "function|type" },
    .report = report_diff,
    .shows_functions = true
};
