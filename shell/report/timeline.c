/* `timeline`: marks, events and the heap's peak, in order. */
#include "shell/query/occurrences.h"
#include "shell/query/period_totals.h"
#include "shell/report/totals.h"

enum {
    DEFAULT_POINTS = 60
};

static const struct column columns[] = {
    { "time", "time", COLUMN_COUNT },     { "live_bytes", "heap B", COLUMN_COUNT },
    { "thread", "thread", COLUMN_COUNT }, { "instructions", "instructions", COLUMN_COUNT },
    { "costs.*", "+*", COLUMN_COUNT },    { "kind", "", COLUMN_TEXT },
    { "name", "what", COLUMN_TEXT },      { 0 },
};

struct entry {
    uint64_t clock;
    const char *kind;
    const char *name;
    /* NULL unless it is an event's. */
    const struct event_point *point;
    uint64_t live_bytes;
    /* For a mark after the first: the amounts since the one before. */
    const struct extra_amounts *amounts;
};

static void add_mark(GArray *entries, const struct profile *profile, guint index,
                     const struct extra_amounts *amounts)
{
    const struct moment *moment = profile_moment(profile, index);
    guint n_points = moment->n_rows[ROWS_CURVE];
    struct entry entry = {
        moment->clock, "mark", selection_moment_name(profile, index),
        .live_bytes = n_points ? profile_curve_point(profile, n_points - 1)->live_bytes : 0, amounts
    };
    if (entry.name)
        g_array_append_val(entries, entry);
}

static int compare_times(const void *first, const void *second)
{
    const struct entry *a = first;
    const struct entry *b = second;
    return (a->clock > b->clock) - (a->clock < b->clock);
}

/* Every mark, and the first `limit` of the events' points; `n_points` gets how many there are. */
static GArray *list_entries(const struct selection *selection, const struct extra_amounts *periods,
                            guint limit, guint *n_points)
{
    const struct profile *profile = selection->profile;
    guint peak_moment = heap_usage_peak_moment(selection);
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    add_mark(entries, profile, selection->from, NULL);
    guint next = selection_first_row(selection, ROWS_EVENT_POINTS);
    for (guint index = selection->from + 1; index <= selection->to; index++) {
        const struct moment *moment = profile_moment(profile, index);
        for (; next < moment->n_rows[ROWS_EVENT_POINTS]; next++) {
            const struct event_point *point = profile_event_point(profile, next);
            struct entry entry = { point->clock, point->is_end ? "end" : "begin",
                                   profile->event_names->pdata[point->event], point };
            if (occurrences_selects(selection, point) && (*n_points)++ < limit)
                g_array_append_val(entries, entry);
        }
        struct entry peak = { moment->peak_clock, "peak", "heap", NULL,
                              (uint64_t)moment->peak.bytes };
        if (index == peak_moment && peak.live_bytes)
            g_array_append_val(entries, peak);
        add_mark(entries, profile, index, &periods[index - selection->from]);
    }
    /* GLib's sort is stable, so things of one moment keep their order. */
    g_array_sort(entries, compare_times);
    return entries;
}

static bool is_whole_occurrence(const struct event_point *first, const struct event_point *second)
{
    return first && second && !first->is_end && second->is_end && first->event == second->event &&
           first->thread == second->thread;
}

static void add_entries(struct table *table, const GArray *entries)
{
    bool ends_whole = false;
    for (guint i = 0; i < entries->len; i++) {
        const struct entry *entry = &g_array_index(entries, struct entry, i);
        const struct event_point *point = entry->point;
        struct cell thread = { .state = CELL_ABSENT, .shown = point ? "all" : NULL };
        if (point && point->thread != ALL_THREADS)
            thread = (struct cell){ point->thread };
        struct cell length =
            cell_if(point && point->is_end, (struct cell){ point ? point->n_instructions : 0 });
        /* To people, an event with nothing inside it is one row. */
        bool is_whole = i + 1 < entries->len && is_whole_occurrence(point, entry[1].point);
        struct short_text whole_length = text_count(is_whole ? entry[1].point->n_instructions : 0);
        length.shown = is_whole ? whole_length.text : NULL;
        struct row *row = TABLE_ROW(table, i, { entry->clock },
                                    cell_if(!point, (struct cell){ entry->live_bytes }), thread,
                                    length, cell_amounts(entry->amounts),
                                    { .text = entry->kind, .shown = is_whole ? "event" : NULL },
                                    cell_text(point ? shown_event(entry->name) : entry->name));
        row->audience = ends_whole ? FOR_SCRIPTS : FOR_ALL;
        ends_whole = is_whole;
    }
}

static bool report_timeline(struct report *report, GError **error)
{
    if (!report_require_time(report, error))
        return false;
    guint limit = report_limit(report, G_MAXUINT, DEFAULT_POINTS);
    guint n_points = 0;
    report_note_heap_omissions(report);
    struct metric_list extras = extras_choose(report, false);
    g_autofree struct extra_amounts *periods = period_totals(&report->selection, &extras);
    g_autoptr(GArray) entries = list_entries(&report->selection, periods, limit, &n_points);
    report_heading(report, "Time is in instructions, and the heap is %s",
                   report->request->options[OPTION_OCCURRENCE] ? "what the occurrence left"
                                                               : "the whole process's");
    totals_add_curve(report, NULL);
    add_entries(REPORT_TABLE(report, "timeline", columns, .has_gap = true, .metrics = &extras,
                             .n_omitted = n_points - MIN(limit, n_points), "event point",
                             .is_main = true),
                entries);
    report_note_dropped_points(report);
    return true;
}

const struct command timeline_command = {
    "timeline",
    COMMAND_REPORT,
    "[RANGE]",
    "marks, events and the heap, in order",
    "Other costs stand at each mark, and are those since the mark before.",
    "timeline a..b event=import",
    .syntax = { TAKES_LANES | TAKES_LIMIT | TAKES_METRICS, 0, 0, 1 },
    .report = report_timeline
};
