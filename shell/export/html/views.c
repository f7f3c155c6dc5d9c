/* The page's views: with and without inlined functions, of all code and of the user's. */
#include "shell/export/html/page.h"

#include "shell/request/selecting.h"

enum {
    /* Of frames times periods. The view that the page opens with may have more. */
    MAX_SLICED_CELLS = 8000000,
};

static struct series series_of(const struct metric *metric, const struct selection *selection)
{
    if (!metric_is_recorded(metric, selection->profile))
        return (struct series){ 0 };
    struct amounts amounts;
    amounts_init(&amounts, metric, selection);
    struct series series = { g_array_new(FALSE, FALSE, sizeof(struct node_amount)),
                             g_steal_pointer(&amounts.by_lane), amounts.total };
    for (guint node = 1; series.total && node < selection->profile->nodes->len; node++) {
        if (!amounts.by_node[node])
            continue;
        struct node_amount entry = { node, amounts_owner(&amounts, node), amounts.by_node[node] };
        g_array_append_val(series.amounts, entry);
    }
    amounts_clear(&amounts);
    return series;
}

static void add_periods(struct page_view *view, enum side side)
{
    const GPtrArray *metrics = view->page->metrics;
    const GArray *bounds = view->page->bounds[side];
    for (guint place = 1; place < bounds->len; place++) {
        struct period period = { side, page_side(view->report, side)->selection,
                                 g_new(struct series, metrics->len), json_object() };
        period.selection.from = g_array_index(bounds, guint, place - 1);
        period.selection.to = g_array_index(bounds, guint, place);
        json_array_append_new(json_object_get(view->data, "periods"), period.data);
        json_t *totals = page_list(period.data, "totals");
        for (guint i = 0; i < metrics->len; i++) {
            struct series series = period.series[i] =
                series_of(metrics->pdata[i], &period.selection);
            json_array_append_new(totals, series.amounts ? json_count(series.total) : json_null());
        }
        g_array_append_val(view->periods, period);
    }
}

/* Lines have the metrics that are costs of code. */
static void add_costs(struct page_view *view)
{
    struct metric_list extras = { 0 };
    for (guint i = METRIC_INSTRUCTIONS + 1; i < view->page->metrics->len; i++)
        if (metric_is_weighed(view->page->metrics->pdata[i]))
            metric_list_add(&extras, view->page->metrics->pdata[i]);
    bool *functions[N_SIDES] = { NULL };
    page_choose_sources(view, functions);
    FOR_EACH_ITEM (struct period, period, view->periods) {
        guint n_amounts = extra_amounts_count(&period->selection);
        struct costs costs;
        costs_init_with(&costs, &period->selection, metric_get(METRIC_INSTRUCTIONS), &extras);
        page_add_doubts(view, period, &costs);
        page_add_lines(view, period, &costs, functions[period->side]);
        costs_clear(&costs);
        extra_amounts_free_since(&period->selection, n_amounts);
    }
    g_free(functions[OLD]);
    g_free(functions[NEW]);
}

static void clear_view(struct page_view *view)
{
    FOR_EACH_ITEM (struct period, period, view->periods) {
        for (guint i = 0; i < view->page->metrics->len; i++) {
            g_clear_pointer(&period->series[i].amounts, g_array_unref);
            g_free(period->series[i].by_lane);
        }
        g_free(period->series);
    }
    g_array_unref(view->periods);
    g_free(view->frame_of_node[OLD]);
    g_free(view->frame_of_node[NEW]);
    comparison_clear(&view->comparison);
}

static bool keeps_only_mine(const struct view_options *options)
{
    return g_strcmp0(options->kept[0], "mine") == 0 && !options->kept[1];
}

static bool has_inlined_frames(struct report *report)
{
    FOR_EACH_SIDE (side, report) {
        const struct profile_view *view = view_around(page_side(report, side)->profile);
        if (view && view->is_expanded)
            return true;
    }
    return false;
}

static uint64_t count_cells(const struct page *page, const struct report *report)
{
    return (uint64_t)report->selection.tree.n_frames * (page->bounds[NEW]->len - 1);
}

static bool has_room(struct page *page, const struct report *report)
{
    bool fits = !page->is_sliced || report->request->options[OPTION_LIMIT] ||
                page->n_cells + count_cells(page, report) <= MAX_SLICED_CELLS;
    page->lacks_views |= !fits;
    return fits;
}

/* Returns its notes. */
static GPtrArray *add_view(struct page *page, struct report *report)
{
    page->n_cells += count_cells(page, report);
    struct report own = *report;
    own.notes = g_ptr_array_new_with_free_func(g_free);
    struct page_view view = { page, &own,
                              .periods = g_array_new(FALSE, FALSE, sizeof(struct period)) };
    view.data = json_pack("{sb sb sb s[]}", "isSliced", page->is_sliced, "isInlined",
                          has_inlined_frames(report), "isMine",
                          keeps_only_mine(&report->request->view), "periods");
    json_array_append_new(json_object_get(page->data, "views"), view.data);
    comparison_init(&view.comparison, &(own.base ? own.base : &own)->selection, &own.selection);
    FOR_EACH_SIDE (side, report)
        add_periods(&view, side);
    page_add_frames(&view);
    page_add_functions(&view);
    page_add_sites(&view);
    page_add_events(&view);
    add_costs(&view);
    json_t *notes = page_list(view.data, "notes");
    for (guint i = 0; i < own.notes->len; i++)
        json_array_append_new(notes, json_text(own.notes->pdata[i]));
    clear_view(&view);
    return own.notes;
}

/* There may be no such view: nothing is inlined, or `under=` names what is only inlined. */
static void try_view(struct page *page, bool is_inlined, bool is_mine)
{
    struct request request = *page->report->request;
    request.view.expands_inlined = is_inlined;
    request.view.given |= GIVEN_INLINED;
    if (is_mine != keeps_only_mine(&request.view))
        request.view.kept[0] = is_mine ? "mine" : NULL;
    struct report sides[N_SIDES] = { 0 };
    bool is_selected = true;
    FOR_EACH_SIDE (side, page->report)
        is_selected &=
            report_select_anew(&sides[side], page_side(page->report, side), &request, true, NULL);
    sides[NEW].base = page->report->base ? &sides[OLD] : NULL;
    if (is_selected && has_inlined_frames(&sides[NEW]) == is_inlined && has_room(page, &sides[NEW]))
        g_ptr_array_unref(add_view(page, &sides[NEW]));
    FOR_EACH_SIDE (side, page->report)
        selection_clear(&sides[side].selection);
}

GPtrArray *page_add_views(struct page *page)
{

    GPtrArray *notes = add_view(page, page->report);
    const struct view_options *options = &page->report->request->view;
    bool is_inlined = has_inlined_frames(page->report);
    bool is_mine = keeps_only_mine(options);
    /* Beside other patterns, `mine` would keep more and not less. */
    bool may_switch_mine = is_mine || !options->kept[0];
    if (may_switch_mine)
        try_view(page, is_inlined, !is_mine);
    try_view(page, !is_inlined, is_mine);
    if (may_switch_mine)
        try_view(page, !is_inlined, !is_mine);
    return notes;
}
