/* The page's events: when they occurred, and in each view what they cost. */
#include "shell/export/html/page.h"
#include "shell/query/event_functions.h"
#include "shell/query/event_lengths.h"
#include "shell/query/occurrences.h"

enum {
    MAX_OCCURRENCES = 5000,
};

void page_add_occurrences(struct page *page)
{
    const struct selection *selection = &page->report->selection;
    g_autofree const char **names = labels_of_events(selection->profile);
    g_autoptr(GArray) spans = occurrences_list(selection);
    GString *list = g_string_new("");
    for (guint i = 0; i < MIN(spans->len, MAX_OCCURRENCES); i++) {
        const struct occurrence *span = &g_array_index(spans, struct occurrence, i);
        PAGE_PACK(list, page_text_place(page->texts, names[span->event]), span->start_clock,
                  span->end_clock);
    }
    json_object_set_new(page->data, "occurrences", page_packed(page->texts, list));
    if (spans->len > MAX_OCCURRENCES)
        report_note(page->report, "The page draws the first %s of %s occurrences of events.",
                    text_count(MAX_OCCURRENCES).text, text_count(spans->len).text);
    if (spans->len)
        report_note_dropped_points(page->report);
    FOR_EACH_SIDE (side, page->report)
        report_note_dropped_events(page_side(page->report, side));
}

static void add_names(struct page_view *view)
{
    const struct comparison *comparison = &view->comparison;
    json_t *list = page_list(view->data, "events");
    for (guint event = 0; event < comparison->event_names->len; event++)
        json_array_append_new(list, json_object());
    FOR_EACH_SIDE (side, view->report) {
        const struct profile *profile = comparison->sides[side]->profile;
        g_autofree const char **names = labels_of_events(profile);
        struct event_functions functions;
        event_functions_init(&functions, comparison->sides[side]);
        for (guint event = 0; event < profile->event_names->len; event++) {
            json_t *entry = json_array_get(list, comparison->event_of[side][event]);
            json_object_set_new(entry, "name", page_text(view->page->texts, names[event]));
            if (functions.is_partial[event])
                json_object_set_new(entry, "isPartial", json_true());
        }
        event_functions_clear(&functions);
    }
}

/* By event and metric, for the caller to free. */
static uint64_t *sum_amounts(const struct period *period, guint n_metrics)
{
    const struct profile *profile = period->selection.profile;
    guint n_events = profile->event_names->len;
    uint64_t *amounts = g_new0(uint64_t, (size_t)(n_events + 1) * n_metrics);
    for (guint id = 0; id < profile->lanes->len; id++) {
        const struct lane *lane = profile_lane(profile, id);
        for (uint32_t label = 0; label < lane->n_labels; label++) {
            size_t event = MIN(profile_label(profile, lane, label), n_events);
            for (guint i = 0; i < n_metrics; i++)
                amounts[event * n_metrics + i] +=
                    period->series[i].by_lane ? period->series[i].by_lane[id] : 0;
        }
    }
    return amounts;
}

static json_t *pack_amounts(struct page_view *view, const struct period *period)
{
    guint n_metrics = view->page->metrics->len;
    g_autofree uint64_t *amounts = sum_amounts(period, n_metrics);
    GString *list = g_string_new("");
    for (size_t event = 0; event < period->selection.profile->event_names->len; event++)
        for (guint i = 0; i < n_metrics; i++)
            if (amounts[event * n_metrics + i])
                PAGE_PACK(list, view->comparison.event_of[period->side][event], i,
                          amounts[event * n_metrics + i]);
    return page_packed(view->page->texts, list);
}

static void add_lengths(struct page_view *view, const struct period *period)
{
    GString *sums = g_string_new("");
    GString *buckets = g_string_new("");
    g_autoptr(GArray) all = event_lengths_list(&period->selection);
    for (guint event = 0; event < all->len; event++) {
        const struct event_lengths *lengths = &g_array_index(all, struct event_lengths, event);
        const struct event_row *sum = &lengths->sum;
        uint32_t place = view->comparison.event_of[period->side][event];
        if (sum->n_begun | sum->n_ended)
            PAGE_PACK(sums, place, sum->n_begun, sum->n_ended, sum->sum_instructions,
                      sum->min_instructions, sum->max_instructions);
        if (!lengths->buckets)
            continue;
        FOR_EACH_ITEM (const struct length_count, each, lengths->buckets)
            PAGE_PACK(buckets, place, length_bucket_first(each->bucket),
                      length_bucket_last(each->bucket), each->count);
    }
    json_object_set_new(period->data, "eventLengths", page_packed(view->page->texts, sums));
    json_object_set_new(period->data, "eventBuckets", page_packed(view->page->texts, buckets));
}

void page_add_events(struct page_view *view)
{
    add_names(view);
    FOR_EACH_ITEM (const struct period, period, view->periods) {
        json_object_set_new(period->data, "eventAmounts", pack_amounts(view, period));
        add_lengths(view, period);
    }
}
