/* A view's tree of stacks, with each frame's own amounts. The page works out the rest. */
#include "shell/export/html/page.h"

#include "shell/query/frame_steps.h"

#include <string.h>

enum {
    /* These keep the time that a browser needs to open the page to about a second. */
    MAX_FRAMES = 300000,
    MAX_AMOUNTS = 3000000,
};

struct weight {
    /* The sum of the shares that the frame and those below it have of each series. */
    double share;
    /* The series in which it has an amount of its own, and the last of them. */
    guint n_series;
    const struct series *last;
};

struct frames {
    struct page_view *view;
    /* The stacks of both sides, and for each of those frames: */
    struct frame_tree all;
    struct weight *weights;
    bool *is_kept;
    struct frame_tree kept;
};

static void weigh_series(struct frames *frames, enum side side, const struct series *series)
{
    FOR_EACH_ITEM (const struct node_amount, entry, series->amounts) {
        struct weight *weight = &frames->weights[frames->view->frame_of_node[side][entry->owner]];
        weight->share += (double)entry->amount / (double)series->total;
        weight->n_series += weight->last != series;
        weight->last = series;
    }
}

static void weigh(struct frames *frames)
{
    frames->weights = g_new0(struct weight, frames->all.n_frames);
    FOR_EACH_ITEM (const struct period, period, frames->view->periods)
        for (guint i = 0; i < frames->view->page->metrics->len; i++)
            if (period->series[i].total)
                weigh_series(frames, period->side, &period->series[i]);
    for (guint frame = frames->all.n_frames - 1; frame; frame--)
        frames->weights[frame_at(&frames->all, frame).parent].share += frames->weights[frame].share;
}

/* A caller never ranks below its callee, so the first of the ranking form a tree.
 * Returns how many are left out. */
static guint choose(struct frames *frames)
{
    const struct weight *weights = frames->weights;
    g_autoptr(GArray) ranking = ranking_new();
    for (uint32_t frame = 1; frame < frames->all.n_frames; frame++)
        if (weights[frame].share > 0)
            ranking_add(ranking,
                        (struct rank){ (int64_t)(weights[frame].share / weights[0].share * 1e18),
                                       .index = frame });
    ranking_sort(ranking);
    const struct request *request = frames->view->report->request;
    guint limit = request_count(request, OPTION_LIMIT, MAX_FRAMES);
    frames->is_kept = g_new0(bool, frames->all.n_frames);
    guint n_kept = 0;
    for (size_t n_amounts = 0; n_kept < MIN(ranking->len, limit) &&
                               (request->options[OPTION_LIMIT] || n_amounts < MAX_AMOUNTS);
         n_kept++) {
        frames->is_kept[ranking_index(ranking, n_kept)] = true;
        n_amounts += weights[ranking_index(ranking, n_kept)].n_series;
    }
    return ranking->len - n_kept;
}

static uint32_t label_of_small_calls(const struct frames *frames)
{
    return page_count_groups(frames->view) + LABEL_OF_SMALL_CALLS;
}

/* The callees that a kept frame loses become one frame, with all that is below them. */
static uint32_t fold_small(struct frame_tree *to, uint32_t parent, const struct frame_tree *from,
                           uint32_t number, const void *context)
{
    const struct frames *frames = context;
    struct frame frame = frame_at(from, number);
    if (frame.parent && !frames->is_kept[frame.parent])
        return parent;
    if (!frames->is_kept[number])
        frame.function = label_of_small_calls(frames);
    return frames->weights[number].share > 0 ? frame_tree_merge(to, parent, frame, frame.function)
                                             : 0;
}

/* Adds to `folded` how much of them is in frames of small calls. */
static json_t *pack_amounts(const struct frames *frames, enum side side, const GArray *amounts,
                            uint64_t *folded)
{
    GString *list = g_string_new("");
    g_autofree uint64_t *own = amounts->len ? g_new0(uint64_t, frames->kept.n_frames) : NULL;
    FOR_EACH_ITEM (const struct node_amount, entry, amounts)
        own[frames->view->frame_of_node[side][entry->owner]] += entry->amount;
    for (uint32_t frame = 1, last = 0; own && frame < frames->kept.n_frames; frame++) {
        if (!own[frame])
            continue;
        PAGE_PACK(list, frame - last, own[frame]);
        last = frame;
        if (folded && frame_at(&frames->kept, frame).function == label_of_small_calls(frames))
            *folded += own[frame];
    }
    return page_packed(frames->view->page->texts, list);
}

/* The calls of hidden functions are their callers' cost in `metric=calls`, but no calls of them. */
static void add_hidden_calls(const struct frames *frames, const struct period *period)
{
    g_autoptr(GArray) hidden = g_array_new(FALSE, FALSE, sizeof(struct node_amount));
    FOR_EACH_ITEM (const struct node_amount, entry, period->series[METRIC_CALLS].amounts)
        if (selection_hides(&period->selection, entry->node))
            g_array_append_vals(hidden, entry, 1);
    json_object_set_new(period->data, "hiddenCalls",
                        pack_amounts(frames, period->side, hidden, NULL));
}

static void add_amounts(const struct frames *frames, guint n_folded)
{
    struct page_view *view = frames->view;
    uint64_t folded = 0;
    uint64_t total = 0;
    FOR_EACH_ITEM (const struct period, period, view->periods) {
        json_t *list = page_list(period->data, "series");
        for (guint i = 0; i < view->page->metrics->len; i++) {
            const GArray *amounts = period->series[i].amounts;
            json_array_append_new(list,
                                  amounts ? pack_amounts(frames, period->side, amounts,
                                                         i == METRIC_INSTRUCTIONS ? &folded : NULL)
                                          : json_null());
        }
        total += period->series[METRIC_INSTRUCTIONS].total;
        add_hidden_calls(frames, period);
    }
    if (n_folded)
        report_note(view->report,
                    "The %s smallest calling contexts, with %s instructions (%s), are shown as "
                    "[small calls], so a function's figures on the page are lower bounds. "
                    "limit=all keeps them.",
                    text_count(n_folded).text, text_count(folded).text,
                    text_percent(folded, MAX(total, 1)).text);
}

static guint count_nodes(const struct page_view *view, enum side side)
{
    return page_side(view->report, side)->profile->nodes->len;
}

static void add_side(struct frames *frames, enum side side)
{
    struct page_view *view = frames->view;
    frame_steps_merge_functions(&frames->all, &page_side(view->report, side)->selection.tree,
                                view->comparison.pairing.group_of[side]);
    size_t size_bytes = (count_nodes(view, side) + 1) * sizeof(uint32_t);
    view->frame_of_node[side] = memcpy(g_malloc(size_bytes), frames->all.frame_of_node, size_bytes);
}

void page_add_frames(struct page_view *view)
{
    struct frames frames = { view };
    FOR_EACH_SIDE (side, view->report)
        add_side(&frames, side);
    weigh(&frames);
    guint n_folded = choose(&frames);
    frame_tree_derive(&frames.kept, &frames.all, fold_small, &frames);
    FOR_EACH_SIDE (side, view->report)
        for (guint node = 0; node < count_nodes(view, side); node++)
            view->frame_of_node[side][node] = frames.kept.moved_to[view->frame_of_node[side][node]];
    view->n_frames = frames.kept.n_frames;
    add_amounts(&frames, n_folded);

    GString *list = g_string_new("");
    for (uint32_t number = 1; number < frames.kept.n_frames; number++) {
        struct frame frame = frame_at(&frames.kept, number);
        PAGE_PACK(list, number - frame.parent,
                  frame.function == GAP_FUNCTION ? page_count_groups(view) + LABEL_OF_GAPS
                                                 : frame.function);
    }
    json_object_set_new(view->data, "frames", page_packed(view->page->texts, list));
    g_free(frames.weights);
    g_free(frames.is_kept);
    frame_tree_clear(&frames.kept);
    frame_tree_clear(&frames.all);
}
