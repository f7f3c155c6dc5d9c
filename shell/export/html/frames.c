/* The page's tree of stacks, with each frame's own amounts. The page works out the rest. */
#include "shell/export/html/page.h"

#include "shell/query/stack_tree.h"

#include <string.h>

enum {
    /* These keep the time that a browser needs to open the page to about a second. */
    MAX_FRAMES = 300000,
    MAX_AMOUNTS = 1500000,
};

struct weight {
    /* The largest share that the frame and those below it have of any series. */
    double share;
    guint n_series;
};

struct frames {
    struct page *page;
    struct stack_tree whole;
    uint32_t *frame_of_node[N_SIDES];
    struct stack_tree kept;
    /* For each frame of the whole tree, its own among the kept ones or else the one for folded
     * calls below its nearest kept caller. */
    uint32_t *kept_as;
};

static uint32_t frame_of(const struct frames *frames, const struct series *series, guint index)
{
    return frames->frame_of_node[series->side]
                                [g_array_index(series->amounts, struct node_amount, index).owner];
}

static uint64_t amount_of(const struct series *series, guint index)
{
    return g_array_index(series->amounts, struct node_amount, index).amount;
}

static struct weight *weigh(const struct frames *frames)
{
    guint n_frames = frames->whole.frames->len;
    struct weight *weights = g_new0(struct weight, n_frames);
    g_autofree uint64_t *below = g_new(uint64_t, n_frames);
    for (guint number = 0; number < frames->page->series->len; number++) {
        const struct series *series = page_series(frames->page, number);
        if (!series->total)
            continue;
        memset(below, 0, n_frames * sizeof *below);
        for (guint i = 0; i < series->amounts->len; i++)
            below[frame_of(frames, series, i)] += amount_of(series, i);
        for (guint frame = n_frames; frame-- > 1;) {
            below[stack_tree_frame(&frames->whole, frame)->parent] += below[frame];
            weights[frame].share =
                MAX(weights[frame].share, (double)below[frame] / (double)series->total);
            weights[frame].n_series += below[frame] != 0;
        }
    }
    return weights;
}

/* A caller never ranks below its callee, so the first of the ranking form a tree. */
static guint choose(struct frames *frames, uint32_t folded_label)
{
    guint n_frames = frames->whole.frames->len;
    g_autofree struct weight *weights = weigh(frames);
    g_autoptr(GArray) ranking = ranking_new();
    for (uint32_t frame = 1; frame < n_frames; frame++)
        if (weights[frame].n_series)
            ranking_add(ranking,
                        (struct rank){ .key = (int64_t)(MIN(weights[frame].share, 1) * 1e18),
                                       .index = frame });
    ranking_sort(ranking);
    guint limit = request_count(frames->page->report->request, OPTION_LIMIT, MAX_FRAMES);
    bool is_limit_given = frames->page->report->request->options[OPTION_LIMIT] != NULL;
    g_autofree bool *is_kept = g_new0(bool, n_frames);
    guint n_kept = 0;
    for (size_t n_amounts = 0;
         n_kept < MIN(ranking->len, limit) && (is_limit_given || n_amounts < MAX_AMOUNTS);
         n_kept++) {
        is_kept[ranking_index(ranking, n_kept)] = true;
        n_amounts += weights[ranking_index(ranking, n_kept)].n_series;
    }
    for (uint32_t frame = 1; frame < n_frames; frame++) {
        const struct stack_frame *known = stack_tree_frame(&frames->whole, frame);
        uint32_t above = frames->kept_as[known->parent];
        if (known->parent && !is_kept[known->parent])
            frames->kept_as[frame] = above;
        else if (weights[frame].n_series)
            frames->kept_as[frame] = stack_tree_child(&frames->kept, above,
                                                      is_kept[frame] ? known->label : folded_label);
    }
    return ranking->len - n_kept;
}

/* Returns how much of the series is folded. */
static uint64_t add_amounts(const struct frames *frames, const struct series *series,
                            uint32_t folded_label, json_t *list)
{
    g_autofree uint64_t *own = g_new0(uint64_t, frames->kept.frames->len);
    for (guint i = 0; i < series->amounts->len; i++)
        own[frames->kept_as[frame_of(frames, series, i)]] += amount_of(series, i);
    uint64_t folded = 0;
    for (uint32_t frame = 1, last = 0; frame < frames->kept.frames->len; frame++) {
        if (!own[frame])
            continue;
        PAGE_APPEND(list, frame - last, own[frame]);
        last = frame;
        folded += stack_tree_frame(&frames->kept, frame)->label == folded_label ? own[frame] : 0;
    }
    return folded;
}

static void add_all_amounts(const struct frames *frames, uint32_t folded_label, guint n_folded)
{
    struct page *page = frames->page;
    json_t *all = page_list(page->data, "series");
    uint64_t folded = 0;
    uint64_t total = 0;
    for (guint number = 0; number < page->series->len; number++) {
        const struct series *series = page_series(page, number);
        if (!series->amounts) {
            json_array_append_new(all, json_null());
            continue;
        }
        uint64_t amount = add_amounts(frames, series, folded_label, page_list(all, NULL));
        if (number % page->metrics->len == METRIC_INSTRUCTIONS) {
            folded += amount;
            total += series->total;
        }
    }
    if (n_folded)
        report_note(page->report,
                    "The %s smallest calling contexts, with %s instructions (%s), are shown as "
                    "[small calls], so a function's figures on the page are lower bounds. "
                    "limit=all keeps them.",
                    text_count(n_folded).text, text_count(folded).text,
                    text_percent(folded, MAX(total, 1)).text);
}

static uint32_t add_pseudo_function(struct page *page, const char *name)
{
    json_t *functions = json_object_get(page->data, "functions");
    json_array_append_new(functions, json_pack("[s n n]", name));
    return (uint32_t)json_array_size(functions) - 1;
}

void page_add_frames(struct page *page)
{
    const struct report *report = page->report;
    struct frames frames = { page };
    stack_tree_init(&frames.whole);
    stack_tree_init(&frames.kept);
    frames.frame_of_node[NEW] =
        stack_tree_add(&frames.whole, &report->selection, page->pairing.group_of[NEW]);
    if (report->base)
        frames.frame_of_node[OLD] =
            stack_tree_add(&frames.whole, &report->base->selection, page->pairing.group_of[OLD]);
    frames.kept_as = g_new0(uint32_t, frames.whole.frames->len);
    uint32_t gap_label = add_pseudo_function(page, GAP_NAME);
    uint32_t folded_label = add_pseudo_function(page, "[small calls]");
    add_all_amounts(&frames, folded_label, choose(&frames, folded_label));

    json_t *list = page_list(page->data, "frames");
    for (uint32_t frame = 1; frame < frames.kept.frames->len; frame++) {
        const struct stack_frame *kept = stack_tree_frame(&frames.kept, frame);
        PAGE_APPEND(list, frame - kept->parent, kept->label == GAP_LABEL ? gap_label : kept->label);
    }
    g_free(frames.kept_as);
    g_free(frames.frame_of_node[OLD]);
    g_free(frames.frame_of_node[NEW]);
    stack_tree_clear(&frames.kept);
    stack_tree_clear(&frames.whole);
}
