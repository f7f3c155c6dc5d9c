/* `diff`: what changed between two ranges, largest change first. */
#include "shell/report/function_table.h"
#include "shell/report/heap_parts.h"

enum {
    DEFAULT_ROWS = 25
};

/* In the order of `enum function_column`. */
const char *const diff_columns[] = { "self", "inclusive", "calls", NULL };

struct side {
    struct costs costs;
    uint64_t allocated_bytes;
};

static void measure(struct side *side, struct report *report)
{
    report_costs(report, &side->costs);
    struct heap_usage usage;
    heap_usage_init(&usage, &report->selection);
    side->allocated_bytes = (uint64_t)usage.total.allocated.bytes;
    heap_usage_clear(&usage);
}

static uint64_t figure_of(const struct side *side, uint32_t function, unsigned column)
{
    const struct cost *cost = &side->costs.by_function[function];
    return column == COLUMN_SELF        ? cost->self
           : column == COLUMN_INCLUSIVE ? cost->inclusive
                                        : cost->n_calls;
}

static int64_t change_of(const struct side sides[2], uint32_t function, unsigned column)
{
    return (int64_t)(figure_of(&sides[1], function, column) -
                     figure_of(&sides[0], function, column));
}

static int64_t size_of(int64_t change)
{
    return change < 0 ? (int64_t)(-(uint64_t)change) : change;
}

static GArray *rank_changes(const struct report *report, const struct side sides[2])
{
    GArray *ranking = ranking_new();
    for (uint32_t function = N_PSEUDO_FUNCTIONS; function < report->profile->functions->len;
         function++)
        if (change_of(sides, function, COLUMN_SELF) | change_of(sides, function, COLUMN_INCLUSIVE) |
            change_of(sides, function, COLUMN_CALLS))
            ranking_add(ranking,
                        (struct rank){ size_of(change_of(sides, function, report->request->column)),
                                       size_of(change_of(sides, function, COLUMN_INCLUSIVE)), NULL,
                                       function });
    ranking_sort(ranking);
    return ranking;
}

static json_t *change_json(uint64_t old, uint64_t new)
{
    return json_pack("{so so so}", "old", json_count(old), "new", json_count(new), "change",
                     json_count(new - old));
}

static void add_json(struct report *report, const struct side sides[2], const GArray *ranking,
                     guint n_shown)
{
    json_object_set_new(report->json, "instructions",
                        change_json(sides[0].costs.total, sides[1].costs.total));
    json_object_set_new(report->json, "allocated_bytes",
                        change_json(sides[0].allocated_bytes, sides[1].allocated_bytes));
    json_t *list = report_json_list(report, "functions");
    for (guint place = 0; place < n_shown; place++) {
        uint32_t function = ranking_index(ranking, place);
        json_t *row = report_json_function(report, function);
        for (unsigned column = 0; diff_columns[column]; column++)
            json_object_set_new(row, diff_columns[column],
                                change_json(figure_of(&sides[0], function, column),
                                            figure_of(&sides[1], function, column)));
        json_array_append_new(list, row);
    }
}

static struct figure relative_change(uint64_t old, uint64_t new)
{
    struct figure figure = { "" };
    if (old && new &&old != new)
        g_snprintf(figure.text, sizeof figure.text, "%+.1f%%",
                   100 * ((double)new / (double)old - 1));
    else if (old != new)
        g_strlcpy(figure.text, old ? "gone" : "new", sizeof figure.text);
    return figure;
}

static void add_change(struct grid *grid, uint64_t old, uint64_t new)
{
    grid_add(grid, text_count(old).text, text_count(new).text,
             text_change((int64_t)(new - old)).text, relative_change(old, new).text, NULL);
}

static void print_changes(const struct report *report, const struct side sides[2],
                          const GArray *ranking, guint n_shown)
{
    const struct request *request = report->request;
    report_heading(report, "From %s (old) to %s (new)", request->ranges[0], request->ranges[1]);
    struct grid *totals = grid_new("<|old|new|change|");
    grid_add(totals, "instructions", NULL);
    add_change(totals, sides[0].costs.total, sides[1].costs.total);
    grid_add(totals, "bytes allocated", NULL);
    add_change(totals, sides[0].allocated_bytes, sides[1].allocated_bytes);
    grid_finish(totals, report->out, report->use_colour);
    fputc('\n', report->out);

    unsigned column = request->column;
    unsigned other = column == COLUMN_INCLUSIVE ? COLUMN_SELF : COLUMN_INCLUSIVE;
    unsigned third = column == COLUMN_CALLS ? COLUMN_SELF : COLUMN_CALLS;
    g_autofree char *headings =
        g_strdup_printf("old %s|new %s|change||%s|%s|<function", diff_columns[column],
                        diff_columns[column], diff_columns[other], diff_columns[third]);
    struct grid *grid = grid_new(headings);
    for (guint place = 0; place < n_shown; place++) {
        uint32_t function = ranking_index(ranking, place);
        add_change(grid, figure_of(&sides[0], function, column),
                   figure_of(&sides[1], function, column));
        grid_add(grid, text_change(change_of(sides, function, other)).text,
                 text_change(change_of(sides, function, third)).text,
                 names_function(report->profile, function), NULL);
    }
    grid_finish(grid, report->out, report->use_colour);
}

bool report_diff(struct report *report, GError **error)
{
    if (report->request->n_ranges != 2)
        return fail(error, "diff takes two ranges, as in: diff a..b b..now");
    struct report second = *report;
    struct filter filter = request_filter(report->request, 1);
    if (!selection_init(&second.selection, report->profile, &filter, error))
        return false;
    struct side sides[2];
    measure(&sides[0], report);
    measure(&sides[1], &second);
    selection_clear(&second.selection);

    g_autoptr(GArray) ranking = rank_changes(report, sides);
    guint n_shown = report_limit(report, ranking->len, DEFAULT_ROWS);
    if (report->json)
        add_json(report, sides, ranking, n_shown);
    else
        print_changes(report, sides, ranking, n_shown);
    report_omitted(report, ranking->len, n_shown, "function");
    costs_clear(&sides[0].costs);
    costs_clear(&sides[1].costs);
    return true;
}
