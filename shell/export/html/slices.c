/* The page's ranges that end between marks. Cutting a profile makes estimates of figures that were
 * exact, even in the sum of its parts. So a copy is cut, and has views of its own. */
#include "shell/profile/slices.h"
#include "shell/export/html/page.h"
#include "shell/profile/late_symbols.h"
#include "shell/request/selecting.h"
#include "shell/request/timing.h"

enum {
    MIN_PARTS = 16,
    MAX_PARTS = 48,
    /* Each part takes time and room in proportion to the profile's contexts. */
    MAX_PARTS_TIMES_CONTEXTS = 3000000,
    /* A bound is named by its share of the run, to a tenth of a percent. */
    N_NAMES = 1000,
};

static const struct moment *bound_at(const struct page *page, guint place)
{
    return profile_moment(page->report->profile, g_array_index(page->bounds[NEW], guint, place));
}

/* Times about equally far from each other and from the marks. */
static GArray *choose_cuts(const struct page *page, const struct profile *recorded)
{
    guint last = page->bounds[NEW]->len - 1;
    uint64_t n_parts =
        CLAMP(MAX_PARTS_TIMES_CONTEXTS / MAX(recorded->nodes->len, 1), MIN_PARTS, MAX_PARTS);
    uint64_t length = (bound_at(page, last)->clock - bound_at(page, 0)->clock) / n_parts;
    uint64_t least = MAX(length / 2, profile_last_moment(recorded)->clock / N_NAMES + 1);
    GArray *clocks = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GArray) slices = slices_list(recorded);
    for (guint place = 0; place < last; place++) {
        uint64_t previous = bound_at(page, place)->clock;
        uint64_t due = previous + length;
        FOR_EACH_ITEM (const struct slice, slice, slices) {
            uint64_t clock = slice->head.clock;
            if (clock < MAX(previous + least, due - MIN(due, slice_length(slice) / 2)) ||
                clock + least > bound_at(page, place + 1)->clock)
                continue;
            g_array_append_val(clocks, clock);
            previous = clock;
            due = MAX(due, clock - MIN(clock, length / 2)) + length;
        }
    }
    return clocks;
}

/* The page's own bounds, which have the same names in the copy, and the cuts between them. */
static GArray *list_bounds(const struct page *page, const struct selection *sliced)
{
    GArray *bounds = g_array_new(FALSE, FALSE, sizeof(guint));
    g_array_append_val(bounds, sliced->from);
    guint next_mark = 1;
    for (guint number = sliced->from + 1; number < sliced->to; number++) {
        const struct moment *moment = profile_moment(sliced->profile, number);
        bool is_next_mark =
            moment->mark && g_strcmp0(moment->mark, bound_at(page, next_mark)->mark) == 0;
        next_mark = MIN(next_mark + is_next_mark, page->bounds[NEW]->len - 1);
        if (is_next_mark || moment->is_cut)
            g_array_append_val(bounds, number);
    }
    return g_array_append_vals(bounds, &sliced->to, 1);
}

static void add_views(const struct page *page, struct report *report)
{
    g_autoptr(GArray) bounds = list_bounds(page, &report->selection);
    struct page sliced = *page;
    sliced.report = report;
    sliced.bounds[NEW] = bounds;
    sliced.is_sliced = true;
    sliced.n_cells = 0;
    json_object_set_new(page->data, "sliced", page_side_json(&sliced, NEW));
    g_ptr_array_unref(page_add_views(&sliced));
    if (sliced.lacks_views)
        report_note(page->report, "To keep the page small, some positions of its switches have "
                                  "only ranges between marks. limit=all gives all of them slices.");
}

void page_add_slices(struct page *page)
{
    const struct profile *profile = page->report->profile;
    const struct profile *recorded = profile->recorded ? profile->recorded : profile;
    /* The slices of two runs do not correspond. */
    if (page->report->base || profile_is_merged(recorded) ||
        page->report->request->options[OPTION_OCCURRENCE])
        return;
    g_autoptr(GArray) clocks = choose_cuts(page, recorded);
    if (!clocks->len)
        return;
    g_autoptr(owned_profile) copy = profile_copy(recorded, recorded->binaries);
    late_symbols_update(copy);
    struct report report;
    report_init(&report, copy, page->report->request);
    if (report_cut_time(&report, clocks, NULL) && report_select(&report, true, NULL, NULL))
        add_views(page, &report);
    selection_clear(&report.selection);
    report_clear(&report);
}
