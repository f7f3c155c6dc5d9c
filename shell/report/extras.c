#include "shell/report/extras.h"

#include "shell/report/metric_parts.h"

static bool is_shown_unasked(const struct report *report, const struct metric *metric)
{
    const struct request *request = report->request;
    if (request->shows_all)
        return true;
    if (request->options[OPTION_SHOW])
        return false;
    if (metric == &metrics[METRIC_INSTRUCTIONS])
        return !report->json && !report->lacks_main_metric;
    return report->json ? metric_is_weighed(metric) : metric->is_headline;
}

struct metric_list extras_choose(struct report *report)
{
    const struct request *request = report->request;
    struct metric_list wanted = { 0 };
    if (report->lacks_main_metric && request->has_metric)
        metric_list_add(&wanted, request->metric);
    for (size_t i = 0; i < request->shown.n_items; i++)
        metric_list_add(&wanted, request->shown.items[i]);
    for (const struct metric *metric = metrics; metric->name; metric++)
        if (is_shown_unasked(report, metric) && metric_is_recorded(metric, report->profile))
            metric_list_add(&wanted, metric);

    struct metric_list extras = { 0 };
    for (size_t i = 0; i < wanted.n_items; i++) {
        if (wanted.items[i] != request->metric || report->json || report->lacks_main_metric)
            metric_list_add(&extras, wanted.items[i]);
        if (wanted.items[i]->source != SOURCE_COSTS)
            metric_parts_note(report, wanted.items[i]);
    }
    return extras;
}

void extras_costs(struct report *report, struct costs *costs)
{
    struct metric_list extras = extras_choose(report);
    costs_init_with(costs, &report->selection, report->request->metric, &extras);
    report_note_costs(report, costs);
    if (costs->metric->source != SOURCE_COSTS)
        metric_parts_note(report, costs->metric);
}

struct grid *extras_grid(const char *before, const struct metric_list *extras, const char *prefix,
                         const char *after)
{
    g_autoptr(GString) headings = g_string_new(before);
    for (size_t i = 0; i < extras->n_items; i++)
        g_string_append_printf(headings, "|%s%s", prefix, extras->items[i]->key);
    g_string_append_printf(headings, "|%s", after);
    return grid_new(headings->str);
}

void extras_add_cells(struct grid *grid, const struct metric_list *extras,
                      const struct extra_amounts *amounts, bool shows_zeros)
{
    for (size_t i = 0; i < extras->n_items; i++)
        grid_add(grid,
                 amounts && (amounts->of[i] || shows_zeros) ? text_count(amounts->of[i]).text : "",
                 NULL);
}

void extras_add_json(json_t *row, const struct metric_list *extras,
                     const struct extra_amounts *amounts)
{
    if (!extras->n_items)
        return;
    json_t *costs = json_object();
    for (size_t i = 0; i < extras->n_items; i++)
        json_object_set_new(costs, extras->items[i]->key, json_count(amounts->of[i]));
    json_object_set_new(row, "costs", costs);
}

void extras_add_json_pairs(json_t *row, const struct metric_list *extras,
                           const struct extra_amounts *self, const struct extra_amounts *inclusive)
{
    if (!extras->n_items)
        return;
    json_t *costs = json_object();
    for (size_t i = 0; i < extras->n_items; i++)
        json_object_set_new(costs, extras->items[i]->key,
                            json_pack("{so so}", "self", json_count(self->of[i]), "inclusive",
                                      json_count(inclusive->of[i])));
    json_object_set_new(row, "costs", costs);
}

void extras_show_totals(struct report *report, const char *lead, const struct costs *costs)
{
    if (!report->json) {
        report_heading(report, "%s%s %s", lead, text_count(costs->total).text,
                       costs->metric->title);
        return;
    }
    json_object_update_new(
        report->json, json_pack("{so ss so}", "instructions", json_count(costs->n_instructions),
                                "metric", costs->metric->name, "total", json_count(costs->total)));
    struct extra_amounts totals;
    for (size_t i = 0; i < costs->extra_metrics.n_items; i++)
        totals.of[i] = costs->extras[i].total;
    extras_add_json(report->json, &costs->extra_metrics, &totals);
}

struct extra_amounts extras_between(const struct selection *selection, guint from, guint to,
                                    const struct metric_list *extras)
{
    struct extra_amounts totals = { 0 };
    if (!extras->n_items)
        return totals;
    struct selection part = *selection;
    part.from = from;
    part.to = to;
    uint64_t meters[N_METERS];
    metrics_sum_meters(&part, meters);
    uint64_t n_instructions = 0;
    FOR_EACH_ROW (i, &part, ROWS_COSTS) {
        const struct cost_row *row = profile_cost_row(part.profile, i);
        n_instructions += selection_has(&part, row->node, row->lane) ? row->self_instructions : 0;
    }
    for (size_t i = 0; i < extras->n_items; i++) {
        totals.of[i] = metric_weigh(extras->items[i], n_instructions, meters);
        if (metric_is_weighed(extras->items[i]))
            continue;
        struct amounts amounts;
        amounts_init(&amounts, extras->items[i], &part);
        totals.of[i] = amounts.total;
        amounts_clear(&amounts);
    }
    return totals;
}
