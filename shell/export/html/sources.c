/* A view's source lines, with their costs and calls. */
#include "shell/export/html/files.h"
#include "shell/export/html/page.h"
#include "shell/query/code_costs.h"
#include "shell/query/listing.h"
#include "shell/request/source_text.h"

enum {
    MAX_FUNCTIONS = 5000,
    /* A function has a listing for each period in which it ran. */
    MAX_LISTINGS = 50000,
};

struct use {
    /* The largest share that it has of either side's instructions, with its callees. */
    double share;
    guint n_periods;
    const struct period *last;
};

static void weigh_side(const struct page_view *view, enum side side, struct use *uses)
{
    const struct report *report = page_side(view->report, side);
    g_auto(owned_costs) costs = { 0 };
    costs_init(&costs, &report->selection);
    for (uint32_t id = N_PSEUDO_FUNCTIONS; id < report->profile->functions->len; id++) {
        struct use *use = &uses[page_group(view, side, id)];
        if (!cost_is_zero(&costs.by_function[id]) &&
            source_text_exists(&report->request->view, source_entry(report->profile, id).file))
            use->share = MAX(use->share, ((double)costs.by_function[id].inclusive + 1) /
                                             ((double)costs.total + 1));
    }
}

static void count_periods(const struct page_view *view, struct use *uses)
{
    FOR_EACH_ITEM (const struct period, period, view->periods) {
        const struct frame_tree *tree = &period->selection.tree;
        FOR_EACH_ITEM (const struct node_amount, entry,
                       period->series[METRIC_INSTRUCTIONS].amounts) {
            uint32_t function = frame_at(tree, frame_of_node(tree, entry->node)).function;
            struct use *use = &uses[page_group(view, period->side, function)];
            use->n_periods += use->last != period;
            use->last = period;
        }
    }
}

/* The costliest of those whose source can be read. */
void page_choose_sources(struct page_view *view, bool *functions[N_SIDES])
{
    g_autofree struct use *uses = g_new0(struct use, page_count_groups(view));
    FOR_EACH_SIDE (side, view->report)
        weigh_side(view, side, uses);
    count_periods(view, uses);
    g_autoptr(GArray) ranking = ranking_new();
    for (uint32_t group = 0; group < page_count_groups(view); group++)
        if (uses[group].share > 0)
            ranking_add(ranking, (struct rank){ (int64_t)(MIN(uses[group].share, 1) * 1e18),
                                                .index = group });
    ranking_sort(ranking);
    g_autofree bool *is_chosen = g_new0(bool, page_count_groups(view));
    guint n_chosen = 0;
    for (guint n_listings = 0;
         n_chosen < MIN(ranking->len, MAX_FUNCTIONS) && n_listings < MAX_LISTINGS; n_chosen++) {
        is_chosen[ranking_index(ranking, n_chosen)] = true;
        n_listings += uses[ranking_index(ranking, n_chosen)].n_periods;
    }
    if (n_chosen < ranking->len)
        report_note(view->report, "The page has the source of the %s costliest of %s functions.",
                    text_count(n_chosen).text, text_count(ranking->len).text);
    FOR_EACH_SIDE (side, view->report) {
        guint n_functions = page_side(view->report, side)->profile->functions->len;
        functions[side] = g_new0(bool, n_functions + 1);
        for (uint32_t function = 0; function < n_functions; function++)
            functions[side][function] = is_chosen[page_group(view, side, function)];
    }
}

static void pack_place(struct page_view *view, const struct period *period, GString *list,
                       uint32_t function, const char *file, int line)
{
    guint place = page_files_include(view->page->files, period->side, file, MAX(line, 0));
    PAGE_PACK(list, page_group(view, period->side, function), place, (uint64_t)MAX(line, 0));
}

static json_t *pack_lines(struct page_view *view, const struct period *period,
                          const struct costs *costs, const bool *functions)
{
    GString *list = g_string_new("");
    struct code_costs code_costs;
    if (!code_costs_init(&code_costs, &period->selection, costs))
        report_note(view->report,
                    "This filter gives costs only per function and call, not per line.");
    for (uint32_t function = 0; function < period->selection.profile->functions->len; function++) {
        if (!functions[function] || !code_costs.first[function])
            continue;
        g_autoptr(GArray) listing = listing_of_function(&code_costs, function);
        listing_merge(listing, false);
        FOR_EACH_ITEM (const struct listed_line, line, listing) {
            pack_place(view, period, list, function, line->file, line->line);
            PAGE_PACK(list, line->cost.self);
            page_pack(list, line->cost.extras.of, line->cost.extras.n_items);
        }
    }
    code_costs_clear(&code_costs);
    return page_packed(view->page->texts, list);
}

static json_t *pack_calls(struct page_view *view, const struct period *period,
                          const struct costs *costs, const bool *functions)
{
    GString *list = g_string_new("");
    g_autoptr(GArray) calls = costs_calls(costs, functions);
    FOR_EACH_ITEM (const struct call, call, calls) {
        if (!functions[call->caller])
            continue;
        pack_place(view, period, list, call->caller, call->file, call->line);
        PAGE_PACK(list, page_group(view, period->side, call->callee), call->count, call->inclusive);
        page_pack(list, call->extras.of, call->extras.n_items);
    }
    return page_packed(view->page->texts, list);
}

void page_add_lines(struct page_view *view, struct period *period, const struct costs *costs,
                    const bool *functions)
{
    json_object_set_new(period->data, "lines", pack_lines(view, period, costs, functions));
    json_object_set_new(period->data, "calls", pack_calls(view, period, costs, functions));
}
