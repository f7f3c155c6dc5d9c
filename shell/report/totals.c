#include "shell/report/totals.h"

void totals_init_costs(struct report *report, struct costs *costs)
{
    struct metric_list extras = extras_choose(report, true);
    costs_init_with(costs, &report->selection, report->request->metric, &extras);
    report_note_costs(report, costs);
    if (costs->metric->source != SOURCE_COSTS)
        report_note_metric(report, costs->metric);
}

void totals_add_costs(struct report *report, const char *lead, const struct costs *costs)
{
    static const struct column columns[] = {
        { "instructions", NULL, COLUMN_COUNT },
        { "metric", NULL, COLUMN_TEXT },
        { "total", NULL, COLUMN_COUNT },
        { "costs.*", NULL, COLUMN_COUNT },
        { 0 },
    };
    struct table *table =
        REPORT_TABLE(report, "", columns, SHAPE_RECORD, .metrics = &costs->extra_metrics);
    TABLE_ROW(table, 0, { costs->n_instructions }, cell_text(costs->metric->name),
              { costs->total });
    for (size_t i = 0; i < costs->extra_metrics.n_items; i++)
        TABLE_MORE(table, { costs->extras[i].total });
    if (lead)
        report_heading(report, "%s%s %s", lead, text_count(costs->total).text,
                       costs->metric->title);
}

static void add_holding(struct table *table, const char *label, struct holding holding,
                        const char *noun)
{
    g_autofree char *blocks = g_strconcat(noun, text_plural((uint64_t)holding.blocks), NULL);
    g_autofree char *rounded =
        g_strdup_printf("(%s)", text_rounded_bytes((uint64_t)holding.bytes).text);
    g_autofree char *bytes = g_strconcat(text_count((uint64_t)holding.bytes).text, " B", NULL);
    TABLE_ROW(table, 0, cell_text(label), { (uint64_t)holding.bytes, .shown = bytes },
              cell_if(holding.bytes >= 1024, cell_text(rounded)), { (uint64_t)holding.blocks },
              cell_text(blocks));
}

void totals_add_heap(struct report *report, const struct heap_usage *usage)
{
    static const struct column values[] = {
        { "peak_bytes", NULL, COLUMN_COUNT },  { "peak_blocks", NULL, COLUMN_COUNT },
        { "peak_time", NULL, COLUMN_COUNT },   { "live_bytes", NULL, COLUMN_COUNT },
        { "live_blocks", NULL, COLUMN_COUNT }, { "allocated_bytes", NULL, COLUMN_COUNT },
        { "allocations", NULL, COLUMN_COUNT }, { 0 },
    };
    const struct heap_figures *total = &usage->total;
    TABLE_ROW(REPORT_TABLE(report, "heap", values, SHAPE_RECORD), 0, HOLDING_CELLS(total->at_peak),
              { usage->peak_clock }, HOLDING_CELLS(total->at_end), HOLDING_CELLS(total->allocated));

    static const struct column columns[] = {
        { NULL, "", COLUMN_TEXT },  { NULL, "", COLUMN_COUNT }, { NULL, "", COLUMN_TEXT },
        { NULL, "", COLUMN_COUNT }, { NULL, "", COLUMN_TEXT },  { 0 },
    };
    const struct selection *selection = &report->selection;
    bool is_at_exit = selection->to == profile_now(report->profile) && report->profile->end &&
                      !report->request->options[OPTION_OCCURRENCE];
    struct table *table = REPORT_TABLE(report, NULL, columns);
    add_holding(table, profile_is_merged(report->profile) ? "Highest peak" : "Heap peak",
                total->at_peak, "block");
    add_holding(table, "Allocated", total->allocated, "allocation");
    if (selection->from)
        add_holding(table, "Live before", total->at_start, "block");
    const char *live = is_at_exit ? "Live at exit" : "Live";
    add_holding(table, selection->from ? "Live after" : live, total->at_end, "block");
}

struct table *totals_add_curve(struct report *report, const char *key)
{
    static const struct column columns[] = { { "time", NULL, COLUMN_COUNT },
                                             { "live_bytes", NULL, COLUMN_COUNT },
                                             { 0 } };
    struct table *table = REPORT_TABLE(report, key, columns, SHAPE_CURVE, .has_gap = true,
                                       .marks = totals_marks(&report->selection));
    g_autoptr(GArray) curve = heap_usage_curve(&report->selection);
    for (guint i = 0; i < curve->len; i++) {
        const struct curve_point *point = &g_array_index(curve, struct curve_point, i);
        TABLE_ROW(table, i, { point->clock }, { point->live_bytes });
    }
    return table;
}

struct table *totals_marks(const struct selection *range)
{
    static const struct column columns[] = { { "time", NULL, COLUMN_COUNT },
                                             { "name", NULL, COLUMN_TEXT },
                                             { 0 } };
    struct table *table = TABLE_NEW("marks", columns);
    for (guint i = range->from; i <= range->to; i++) {
        const struct moment *moment = profile_moment(range->profile, i);
        if (moment->mark)
            TABLE_ROW(table, i, { moment->clock }, cell_text(moment->mark));
    }
    return table;
}
