#include "shell/report/top_places.h"

#include "shell/query/listing.h"
#include "shell/report/function_table.h"

enum {
    N_UNLINED_SHOWN = 5
};

enum grouping {
    BY_LINE,
    BY_FILE,
    BY_OBJECT,
};

/* clang-format off */
#define COST_COLUMNS \
    { "self", "self", COLUMN_COST }, { "costs.*.self", "*", COLUMN_COUNT }, \
    { "estimated", NULL, COLUMN_FLAG, .if_zero = ZERO_ABSENT }
/* clang-format on */

static const struct {
    const char *key;
    const char *noun;
    const struct column *columns;
} tables[] = {
    [BY_LINE] = { "lines", "line",
                  (const struct column[]){ COST_COLUMNS,
                                           { "file", "line", COLUMN_TEXT },
                                           { "line", NULL, COLUMN_NUMBER, .if_zero = ZERO_NULL },
                                           { "function", "function", COLUMN_TEXT },
                                           { 0 } } },
    [BY_FILE] = { "files", "file",
                  (const struct column[]){ COST_COLUMNS, { "file", "file", COLUMN_TEXT }, { 0 } } },
    [BY_OBJECT] = { "objects", "object",
                    (const struct column[]){
                        COST_COLUMNS, { "object", "object", COLUMN_TEXT }, { 0 } } },
};

struct place_sum {
    /* Of a file or an object; NULL if it is unknown. */
    const char *path;
    int line;
    uint32_t function;
    bool is_estimate;
    /* The main metric, and then the further ones. */
    uint64_t amounts[];
};

struct summer {
    const struct costs *costs;
    const struct top_choice *choice;
    enum grouping grouping;
    /* Of struct place_sum. All that are not by line are also in `by_path`. */
    GPtrArray *sums;
    GHashTable *by_path;
    bool lacks_lines;
};

bool top_chooses(const struct top_choice *choice, const struct profile *profile, uint32_t function,
                 const char *file)
{
    if (!choice->patterns)
        return !choice->functions || choice->functions[function];
    struct source_frame frame = source_bare_frame(profile, function);
    frame.file = file;
    return !frame_patterns_hide(choice->patterns, &profile_function(profile, function)->entry,
                                &frame);
}

static uint64_t self_in(const struct costs *costs, size_t metric, uint32_t function)
{
    return (metric ? &costs->extras[metric - 1] : costs)->by_function[function].self;
}

static void add(struct summer *summer, uint32_t function, const char *file, int line,
                const uint64_t *amounts)
{
    const struct profile *profile = summer->costs->selection->profile;
    size_t n_amounts = summer->costs->extra_metrics.n_items + 1;
    uint64_t any = 0;
    for (size_t i = 0; i < n_amounts; i++)
        any |= amounts[i];
    if (!any || !top_chooses(summer->choice, profile, function, file))
        return;
    const char *path =
        summer->grouping == BY_OBJECT
            ? profile_object(profile, profile_function(profile, function)->entry.object)->path
            : file;
    path = path && *path ? g_intern_string(path) : NULL;
    struct place_sum *sum = g_hash_table_lookup(summer->by_path, path);
    if (!sum) {
        sum = g_malloc0(sizeof *sum + n_amounts * sizeof *amounts);
        *sum = (struct place_sum){ path, line, function };
        g_ptr_array_add(summer->sums, sum);
        if (summer->grouping != BY_LINE)
            g_hash_table_insert(summer->by_path, (void *)path, sum);
    }
    for (size_t i = 0; i < n_amounts; i++)
        sum->amounts[i] += amounts[i];
    unsigned doubts = costs_doubts(summer->costs, summer->costs->metric, function);
    sum->is_estimate |=
        (doubts & (summer->grouping == BY_LINE ? DOUBT_SELF | DOUBT_LINES : DOUBT_SELF)) != 0;
}

/* What has no line goes to the function's file: with NULL for `code_costs`, all of it. */
static void add_function(struct summer *summer, const struct code_costs *code_costs,
                         uint32_t function)
{
    size_t n_amounts = summer->costs->extra_metrics.n_items + 1;
    g_autofree uint64_t *rest = g_new(uint64_t, n_amounts);
    g_autofree uint64_t *amounts = g_new(uint64_t, n_amounts);
    for (size_t i = 0; i < n_amounts; i++)
        rest[i] = self_in(summer->costs, i, function);
    g_autoptr(GArray) listing =
        code_costs ? listing_of_function(code_costs, function) : listing_new();
    listing_merge(listing, false);
    FOR_EACH_ITEM (struct listed_line, line, listing) {
        for (size_t i = 0; line->file && i < n_amounts; i++)
            rest[i] -= amounts[i] = i ? extra_amount(&line->cost.extras, i - 1) : line->cost.self;
        if (line->file)
            add(summer, function, line->file, line->line, amounts);
    }
    bool needs_file = summer->grouping != BY_OBJECT || summer->choice->patterns;
    add(summer, function,
        needs_file ? source_entry(summer->costs->selection->profile, function).file : NULL, 0,
        rest);
}

static bool has_self(const struct costs *costs, uint32_t function)
{
    for (size_t i = 0; i <= costs->extra_metrics.n_items; i++)
        if (self_in(costs, i, function))
            return true;
    return false;
}

/* Whether the function has no cost outside the selection that `whole` has too. */
static bool is_all_there(const struct costs *costs, const struct costs *whole, uint32_t function)
{
    for (size_t i = 0; i <= costs->extra_metrics.n_items; i++)
        if (self_in(costs, i, function) != self_in(whole, i, function))
            return false;
    return true;
}

/* Lines know no calling contexts. But those of a function that ran only below the one of `under=`
 * are the same without that filter. */
static bool select_all_contexts(const struct report *report, struct selection *whole)
{
    struct filter filter = request_filter(report->request, 0);
    const struct profile *profile = report->profile;
    filter.under = NULL;
    filter.shows_functions = true;
    filter.view.expands_inlined = report->selection.expands_inlined;
    return report->request->options[OPTION_UNDER] &&
           selection_init(whole, profile->recorded ? profile->recorded : profile, &filter, NULL) &&
           whole->profile->functions->len == profile->functions->len;
}

static void add_functions(struct report *report, struct summer *summer)
{
    const struct costs *costs = summer->costs;
    bool wants_lines = summer->grouping != BY_OBJECT;
    struct selection whole = { 0 };
    struct costs whole_costs = { 0 };
    if (wants_lines && select_all_contexts(report, &whole))
        costs_init_with(&whole_costs, &whole, costs->metric, &costs->extra_metrics);
    const struct costs *source = whole_costs.selection ? &whole_costs : costs;
    struct code_costs code_costs = { 0 };
    bool has_lines = wants_lines && code_costs_init(&code_costs, source->selection, source);
    const bool *chosen = summer->choice->functions;
    for (uint32_t function = 0; function < report->profile->functions->len; function++) {
        if (!has_self(costs, function) || (chosen && !chosen[function]))
            continue;
        bool has_its_lines = has_lines && is_all_there(costs, source, function);
        add_function(summer, has_its_lines ? &code_costs : NULL, function);
        summer->lacks_lines |= wants_lines && !has_its_lines;
    }
    if (wants_lines)
        code_costs_clear(&code_costs);
    costs_clear(&whole_costs);
    selection_clear(&whole);
}

static void add_row(struct table *table, const struct summer *summer, const struct place_sum *sum)
{
    unsigned doubts = sum->is_estimate ? DOUBT_SELF : 0;
    table_add_row(table, table->rows->len, NULL, 0);
    for (guint i = 0; i <= table->n_metrics; i++)
        TABLE_MORE(table, function_table_self(doubts, sum->amounts[i]));
    TABLE_MORE(table, { sum->is_estimate });
    if (summer->grouping != BY_LINE) {
        const char *unknown = summer->grouping == BY_FILE ? "(no line information)" : "(no file)";
        TABLE_MORE(table, { .text = sum->path, .shown = sum->path ? NULL : unknown });
        return;
    }
    g_autofree char *position = sum->line ? source_position(sum->path, sum->line)
                                          : g_strdup(sum->path ? names_file_part(sum->path) : "-");
    TABLE_MORE(table, { .text = sum->path, .shown = position }, { (uint64_t)sum->line },
               cell_text(shown_function(summer->costs->selection->profile, sum->function)));
}

/* A whole function would outrank lines, so people get those apart, if there are lines at all. */
static bool sets_unlined_apart(const struct report *report, const struct summer *summer)
{
    bool has_lines = false;
    for (guint i = 0; i < summer->sums->len; i++)
        has_lines |= ((const struct place_sum *)summer->sums->pdata[i])->line != 0;
    return has_lines && summer->grouping == BY_LINE && request_is_for_people(report->request);
}

static void add_unlined(struct report *report, const struct summer *summer)
{
    struct table *table =
        REPORT_TABLE(report, NULL, tables[BY_LINE].columns, .audience = FOR_PEOPLE, .has_gap = true,
                     .title = "Not known by line", .hidden = "file", .total = summer->costs->total,
                     .metrics = &summer->costs->extra_metrics, .noun = "function");
    for (guint i = 0; i < summer->sums->len; i++)
        if (!((const struct place_sum *)summer->sums->pdata[i])->line)
            add_row(table, summer, summer->sums->pdata[i]);
    table_sort(table, table->columns);
    table_cut(table, report_limit(report, table->rows->len, N_UNLINED_SHOWN));
}

struct table *top_places(struct report *report, const struct costs *costs,
                         const struct top_choice *choice)
{
    enum grouping grouping = BY_LINE;
    while (!request_is(report->request, OPTION_BY, tables[grouping].noun))
        grouping++;
    g_autoptr(GPtrArray) sums = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);
    struct summer summer = { costs, choice, grouping, sums, by_path };
    add_functions(report, &summer);
    if (summer.lacks_lines)
        report_note(report,
                    "What also ran outside this filter is known by function and not by line, so "
                    "it stands whole under the function's own file. A range keeps the lines.");
    struct table *table =
        REPORT_TABLE(report, tables[grouping].key, tables[grouping].columns, .total = costs->total,
                     .metrics = &costs->extra_metrics, .noun = tables[grouping].noun);
    bool has_two_tables = sets_unlined_apart(report, &summer);
    for (guint i = 0; i < sums->len; i++)
        if (!has_two_tables || ((const struct place_sum *)sums->pdata[i])->line)
            add_row(table, &summer, sums->pdata[i]);
    table_sort(table, table->columns);
    if (has_two_tables)
        add_unlined(report, &summer);
    return table;
}
