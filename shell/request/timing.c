#include "shell/request/timing.h"

#include "core/record/slice_list.h"
#include "shell/query/cutting.h"
#include "shell/query/one_occurrence.h"

#include <math.h>
#include <string.h>

static void list_cuts(const struct report *report, GArray *clocks)
{
    const struct request *request = report->request;
    for (size_t i = 0; i < request->n_ranges; i++)
        time_add_cuts(report->profile, request->ranges[i], clocks);
    time_add_cuts(report->profile, request->options[OPTION_AT], clocks);
    time_add_last_cut(report->profile, request->options[OPTION_LAST], clocks);
}

static bool is_kept_for_occurrence(const struct metric *metric, GError **error)
{
    return (metric->source != SOURCE_ACCESSES && metric->source != SOURCE_MISSES &&
            metric->source != SOURCE_LEAKS && metric->source != SOURCE_OWNERS) ||
           fail(error, "%s are not kept for a single occurrence", metric->title);
}

static void describe_occurrence(struct report *report, const struct wanted_occurrence *wanted,
                                guint number)
{
    const struct profile *profile = report->profile;
    if (wanted->is_mean) {
        report_note(report,
                    "The mean is of %s occurrence%s, and is rounded. Its live bytes are those that "
                    "outlasted them all.",
                    text_count(wanted->n_occurrences).text, text_plural(wanted->n_occurrences));
        return;
    }
    g_autofree char *thread = wanted->thread == ALL_THREADS
                                  ? g_strdup("")
                                  : g_strdup_printf(" in thread %u", wanted->thread);
    report_note(report, "The slowest of %s is the %s that ran%s from instruction %s to %s%s.",
                text_count(wanted->n_occurrences).text,
                shown_event(profile->event_names->pdata[wanted->event]), thread,
                text_count(profile_moment(profile, 2 * number)->clock).text,
                text_count(profile_moment(profile, 2 * number + 1)->clock).text,
                profile_is_merged(profile) ? " of its own process" : "");
}

/* With fewer than two ranges, the older of two sides is the mean. */
static bool arrange_occurrences(struct report *report, GError **error)
{
    const struct request *request = report->request;
    if (!request->options[OPTION_EVENT])
        return fail(error, "occurrence= needs event=; 'events' lists them");
    bool is_kept = is_kept_for_occurrence(request->metric, error);
    for (size_t i = 0; is_kept && i < request->shown.n_items; i++)
        is_kept = is_kept_for_occurrence(request->shown.items[i], error);
    bool has_two_ranges = request->n_ranges == 2;
    guint n_wanted = report->has_two_sides || has_two_ranges ? 2 : 1;
    struct wanted_occurrence wanted[MAX_OCCURRENCES];
    for (guint i = 0; i < n_wanted; i++)
        wanted[i] = (struct wanted_occurrence){ request_filter(request, has_two_ranges ? i : 0),
                                                request_is(request, OPTION_OCCURRENCE, "mean") ||
                                                    (i + 1 < n_wanted && !has_two_ranges) };
    if (!is_kept || !one_occurrence_arrange(report->profile, wanted, n_wanted, error))
        return false;
    for (guint i = 0; i < n_wanted; i++)
        describe_occurrence(report, &wanted[i], i);
    if (profile_recorded_time(report->profile).rows[ROWS_SPOT_METERS]->len)
        report_note(report, "By line, a single occurrence has only its instructions.");
    return true;
}

bool report_cut_time(struct report *report, const GArray *more_clocks, GError **error)
{
    if (report->request->options[OPTION_LAST] && report->request->n_ranges)
        return fail(error, "last= is a range itself, so it cannot go with %s",
                    report->request->ranges[0]);
    g_autoptr(GArray) clocks = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    if (more_clocks)
        g_array_append_vals(clocks, more_clocks->data, more_clocks->len);
    list_cuts(report, clocks);
    cutting_apply(report->profile, (const void *)clocks->data, clocks->len);
    if (request_has_last_call(report->request))
        last_call_arrange(report->profile);
    return !report->request->options[OPTION_OCCURRENCE] || arrange_occurrences(report, error);
}

static double percent_of(uint64_t part, uint64_t whole)
{
    return whole ? 100 * (double)MIN(part, whole) / (double)whole : 0;
}

static const char *rounded_up(uint64_t part, uint64_t whole)
{
    double percent = percent_of(part, whole);
    g_autofree char *text =
        percent < 0.1 ? g_strdup("under 0.1%") : g_strdup_printf("%.1f%%", ceil(percent * 10) / 10);
    return g_intern_string(text);
}

static void note_estimates(struct report *report, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    const struct moment *from = profile_moment(profile, selection->from);
    const struct moment *to = profile_moment(profile, selection->to);
    if (!from->is_cut && !to->is_cut)
        return;
    uint64_t length = to->clock - from->clock;
    uint64_t by_context = to->n_estimated - from->n_estimated;
    uint64_t by_line = to->n_estimated_lines - from->n_estimated_lines;
    g_autoptr(GString) parts = g_string_new("");
    if (by_context)
        g_string_printf(parts, "callers, calls and threads for %s", rounded_up(by_context, length));
    if (by_line)
        g_string_append_printf(parts, "%slines for %s", by_context ? " and " : "",
                               rounded_up(by_line, length));
    if (parts->len && report->shows_costs)
        report_note(report,
                    "Slices keep less detail than marks: %s of these instructions are estimated. "
                    "The total and each compiled function's self cost are exact.",
                    parts->str);
    if (profile->rows[ROWS_STACK_DEPTHS]->len)
        report_note(report,
                    "The depths of stacks are the most between the marks around this range.");
    if (to->n_other_estimates != from->n_other_estimates)
        report_note(report, "Slices keep less detail than marks: the figures of the analyses of "
                            "--with are partly estimates here.");
    else if (profile->rows[ROWS_SPOT_METERS]->len || profile->rows[ROWS_JUMPS]->len)
        report_note(report, "Slices keep less detail than marks: by line, all but the instructions "
                            "are estimates.");
}

static void note_distant_share(struct report *report, const struct profile *profile,
                               const char *word, guint moment)
{
    double share = 0;
    double used =
        percent_of(profile_moment(profile, moment)->clock, profile_last_moment(profile)->clock);
    if (!word || !time_is_share(profile, word, &share) ||
        fabs(used - 100 * share) <= 100.0 / MIN_SLICES || !profile_last_moment(profile)->clock)
        return;
    report_note(report, "The nearest bound to %s is at %.1f%%: %s.", word, used,
                profile_recorded_time(profile).rows[ROWS_SLICES]->len
                    ? "this run has few slices there"
                    : "this profile has no slices, only its marks");
}

static void note_bounds(struct report *report, const struct selection *selection, const char *range)
{
    const struct profile *profile = selection->profile;
    const char *const *options = report->request->options;
    g_auto(GStrv) ends = g_strsplit(range ? range : "..", "..", 2);
    note_distant_share(report, profile, ends[0], selection->from);
    note_distant_share(report, profile, options[OPTION_AT] ? options[OPTION_AT] : ends[1],
                       selection->to);
    double shares[2] = { 0 };
    if (profile_moment(profile, selection->from)->clock !=
        profile_moment(profile, selection->to)->clock)
        return;
    if (options[OPTION_LAST])
        report_note(report, "No slice ran mostly in the last %s.", options[OPTION_LAST]);
    else if (ends[1] && time_is_share(profile, ends[0], &shares[0]) &&
             time_is_share(profile, ends[1], &shares[1]) && shares[0] < shares[1])
        report_note(report, "%s is less than a slice, so both its ends moved to one bound.", range);
}

static bool has_title_with(const struct report *report, const char *text)
{
    for (guint i = 0; i < report->tables->len; i++) {
        const struct table *table = report->tables->pdata[i];
        if (table->title && strstr(table->title, text))
            return true;
    }
    return false;
}

void report_note_time(struct report *report, const struct selection *selection, const char *range,
                      const char *key)
{
    static const struct column columns[] = {
        { "from_time", NULL, COLUMN_COUNT },
        { "to_time", NULL, COLUMN_COUNT },
        { "estimated_instructions", NULL, COLUMN_COUNT, .if_zero = ZERO_ABSENT },
        { 0 },
    };
    const char *const *options = report->request->options;
    if (!range && !options[OPTION_LAST] && !options[OPTION_AT] && !options[OPTION_OCCURRENCE])
        return;
    const struct moment *from = profile_moment(selection->profile, selection->from);
    const struct moment *to = profile_moment(selection->profile, selection->to);
    TABLE_ROW(REPORT_TABLE(report, key, columns, SHAPE_RECORD), 0, { from->clock }, { to->clock },
              { from->is_cut || to->is_cut ? to->n_estimated - from->n_estimated : 0 });
    if (options[OPTION_OCCURRENCE])
        return;
    if (range && g_str_has_prefix(range, LAST_CALL) && from->call.n_earlier)
        report_note(
            report,
            "The call had run %s instructions before 'finish', which this lacks. To have it "
            "all, stop at its entry.",
            text_count(from->call.n_earlier).text);
    if (range && g_str_has_prefix(range, LAST_CALL) && from->call.n_recovered)
        report_note(report,
                    "Of the %s instructions that the call had run before 'finish', this has the "
                    "functions and allocations. Their lines are estimated, and it lacks their "
                    "events, accesses and peak.",
                    text_count(from->call.n_recovered).text);
    g_autofree char *bounds = report_bounds(report, selection, range);
    if (*bounds && !has_title_with(report, bounds) && request_is_for_people(report->request))
        report_note(report, "In %s, this is %s%s.", selection->profile->path,
                    range ? range : "the latest stretch", bounds);
    note_bounds(report, selection, range);
    note_estimates(report, selection);
}
