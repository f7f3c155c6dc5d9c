/* What is not exact in one period of a view, by function and by frame. */
#include "shell/export/html/page.h"

/* Pairs of a number minus the last pair's, and its enum doubt. */
static void add_pairs(struct page_view *view, json_t *lists, const uint8_t *doubts, size_t n_doubts)
{
    GString *list = g_string_new("");
    for (size_t number = 0, last = 0; number < n_doubts; number++) {
        if (!doubts[number])
            continue;
        PAGE_PACK(list, number - last, doubts[number]);
        last = number;
    }
    json_array_append_new(lists, page_packed(view->page->texts, list));
}

void page_add_doubts(struct page_view *view, struct period *period, const struct costs *costs)
{
    const struct selection *selection = &period->selection;
    const struct metric *of_blocks = metric_find("allocated", NULL);
    guint n_groups = page_count_groups(view);
    g_autofree uint8_t *of_code = g_new0(uint8_t, n_groups);
    g_autofree uint8_t *of_others = g_new0(uint8_t, n_groups);
    for (uint32_t function = 0; function < selection->profile->functions->len; function++) {
        uint32_t group = page_group(view, period->side, function);
        of_code[group] |= costs_doubts(costs, costs->metric, function);
        of_others[group] |= costs_doubts(costs, of_blocks, function);
    }
    g_autofree uint8_t *of_frames = g_new0(uint8_t, view->n_frames);
    for (uint32_t node = 1; node < selection->profile->nodes->len; node++)
        of_frames[view->frame_of_node[period->side][node]] |=
            costs->frame_doubts[frame_of_node(&selection->tree, node)];
    json_t *lists = page_list(period->data, "doubts");
    add_pairs(view, lists, of_code, n_groups);
    add_pairs(view, lists, of_others, n_groups);
    add_pairs(view, lists, of_frames, view->n_frames);
}
