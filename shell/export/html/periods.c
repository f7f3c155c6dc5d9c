/* The page's time: where its periods begin and end on each side, and the heap's curve. */
#include "shell/export/html/page.h"

#include "shell/query/heap_usage.h"

enum {
    MAX_PERIODS = 50,
};

static guint bound_at(const GArray *bounds, guint place)
{
    return g_array_index(bounds, guint, place);
}

static const char *mark_at(const struct profile *profile, guint moment)
{
    return profile_moment(profile, moment)->mark;
}

/* The ends of the range, and every mark between them. */
static GArray *list_marks(const struct selection *selection)
{
    GArray *bounds =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(guint)), &selection->from, 1);
    for (guint moment = selection->from + 1; moment < selection->to; moment++)
        if (mark_at(selection->profile, moment))
            g_array_append_val(bounds, moment);
    return g_array_append_vals(bounds, &selection->to, 1);
}

static bool is_new_bound(const struct page *page, const char *mark)
{
    FOR_EACH_ITEM (const guint, moment, page->bounds[NEW])
        if (g_strcmp0(mark_at(page->report->profile, *moment), mark) == 0)
            return true;
    return false;
}

/* Of too many marks, the old side keeps those that the new one has, so that ranges correspond. */
static GArray *choose_bounds(struct page *page, enum side side)
{
    const struct selection *selection = &page_side(page->report, side)->selection;
    GArray *bounds = list_marks(selection);
    guint stride = (bounds->len - 2) / MAX_PERIODS + 1;
    if (stride == 1)
        return bounds;
    if (side == NEW)
        report_note(page->report, "The page has one mark in %u; a shorter range has them all.",
                    stride);
    else
        report_note(page->report, "Of the old profile's marks, the page has the new one's.");
    guint n_kept = 1;
    for (guint place = 1; place < bounds->len; place++) {
        guint moment = bound_at(bounds, place);
        if (place == bounds->len - 1 ||
            (side == NEW ? place % stride == 0
                         : is_new_bound(page, mark_at(selection->profile, moment))))
            g_array_index(bounds, guint, n_kept++) = moment;
    }
    return g_array_set_size(bounds, n_kept);
}

/* No filter moves the period in which a metric is highest. */
static json_t *period_json(const struct page *page, const struct selection *whole)
{
    const struct moment *peak = profile_moment(whole->profile, heap_usage_peak_moment(whole));
    const struct moment *from = profile_moment(whole->profile, whole->from);
    const struct moment *to = profile_moment(whole->profile, whole->to);
    json_t *period =
        json_pack("{s{so so} s{so so so}}", "peak", "bytes", json_count((uint64_t)peak->peak.bytes),
                  "time", json_count(peak->peak_clock), "estimated", "contexts",
                  json_count(to->n_estimated - from->n_estimated), "lines",
                  json_count(to->n_estimated_lines - from->n_estimated_lines), "others",
                  json_count(to->n_other_estimates - from->n_other_estimates));
    json_t *heights = page_list(period, "heights");
    for (guint i = 0; i < page->metrics->len; i++) {
        const struct metric *metric = page->metrics->pdata[i];
        uint64_t height = 0;
        if (metric->span == SPAN_HIGHEST && metric_is_recorded(metric, whole->profile))
            height = metric_is_of_blocks(metric) ? (uint64_t)peak->peak.bytes
                                                 : metric_total(metric, whole);
        json_array_append_new(heights, json_count(height));
    }
    return period;
}

json_t *page_side_json(const struct page *page, enum side side)
{
    const struct profile *profile = page_side(page->report, side)->profile;
    const GArray *bounds = page->bounds[side];
    json_t *made = json_pack("{so so so}", "file", json_text(profile->path), "mappedBytes",
                             json_count(profile->head_bytes), "firstPeriod",
                             json_count(side == NEW ? 0 : page->bounds[NEW]->len - 1));
    json_t *list = page_list(made, "bounds");
    FOR_EACH_ITEM (const guint, number, bounds) {
        const struct moment *moment = profile_moment(profile, *number);
        PAGE_PUSH(list, "{so so sb}", "name", json_text(selection_moment_name(profile, *number)),
                  "time", json_count(moment->clock), "isSlice", moment->is_cut);
    }
    json_t *periods = page_list(made, "periods");
    struct selection whole;
    selection_init(&whole, profile, &(struct filter){ 0 }, NULL);
    for (guint place = 1; place < bounds->len; place++) {
        whole.from = bound_at(bounds, place - 1);
        whole.to = bound_at(bounds, place);
        json_array_append_new(periods, period_json(page, &whole));
    }
    selection_clear(&whole);
    return made;
}

void page_add_periods(struct page *page)
{
    json_t *sides = page_list(page->data, "sides");
    FOR_EACH_SIDE (side, page->report) {
        page->bounds[side] = choose_bounds(page, side);
        json_array_append_new(sides, page_side_json(page, side));
    }
    g_autoptr(GArray) curve = heap_usage_curve(&page->report->selection);
    GString *points = g_string_new("");
    FOR_EACH_ITEM (const struct curve_point, point, curve)
        PAGE_PACK(points, point->clock, point->live_bytes);
    json_object_set_new(page->data, "curve", page_packed(page->texts, points));
}
