/* `events`: how often each happened, and what it cost. */
#include "shell/query/event_functions.h"
#include "shell/query/event_lengths.h"
#include "shell/query/lane_totals.h"
#include "shell/report/histogram.h"
#include "shell/report/totals.h"
#include "shell/request/selecting.h"

enum {
    DEFAULT_ROWS = 50
};

static const struct column event_columns[] = {
    { "count", "count", COLUMN_COUNT, "count" },
    { "ended", NULL, COLUMN_COUNT },
    { NULL, "open", COLUMN_COUNT, .if_zero = ZERO_BLANK },
    { "instructions", "instructions", COLUMN_COST, "instructions" },
    { "mean", "mean", COLUMN_COUNT, "mean" },
    { "min", "min", COLUMN_COUNT, "min" },
    { "p50", "p50", COLUMN_COUNT, "p50" },
    { "p90", "p90", COLUMN_COUNT, "p90", .is_dispensable = true },
    { "p99", "p99", COLUMN_COUNT, "p99" },
    { "max", "max", COLUMN_COUNT, "max" },
    { "allocated_bytes", "allocated B", COLUMN_COUNT, "allocated" },
    { "allocations", NULL, COLUMN_COUNT },
    { "costs.*", "*", COLUMN_COUNT },
    { "name", "event", COLUMN_TEXT },
    { "signature", NULL, COLUMN_TEXT },
    { "partial", NULL, COLUMN_FLAG, .if_zero = ZERO_ABSENT },
    { 0 },
};

struct event_sum {
    /* Counted once, however the event nests in itself. */
    struct lane_totals totals;
    struct event_lengths lengths;
};

/* `sums` has one more than the events, for damaged labels. Returns all instructions. */
static uint64_t sum_events(const struct selection *selection, const struct metric_list *extras,
                           struct event_sum *sums)
{
    const struct profile *profile = selection->profile;
    guint n_events = profile->event_names->len;
    g_autofree struct lane_totals *by_lane = lane_totals_list(selection, extras);
    uint64_t total = 0;
    for (guint id = 0; id < profile->lanes->len; id++) {
        const struct lane *lane = profile_lane(profile, id);
        total += by_lane[id].n_instructions;
        for (uint32_t i = 0; i < lane->n_labels; i++)
            lane_totals_add(&sums[MIN(profile_label(profile, lane, i), n_events)].totals,
                            &by_lane[id]);
    }
    return total;
}

static struct cell percentile(const struct event_lengths *lengths, unsigned percent)
{
    return cell_or_null(lengths->buckets,
                        lengths->buckets ? event_lengths_percentile(lengths, percent) : 0);
}

static void note_percentiles(struct report *report, const struct event_lengths *lengths)
{
    if (report->request->options[OPTION_OCCURRENCE])
        return;
    if (lengths->buckets && lengths->sum.min_instructions != lengths->sum.max_instructions)
        report_note(report, "p50, p90 and p99 are within 3.2%% of the true ones.");
    else if (!lengths->buckets && lengths->sum.n_ended)
        report_note(report, "Some events have no percentiles: %s.",
                    selection_is_cut(&report->selection)
                        ? "the slices had no room for them, and a range between marks has"
                        : "they are from a version of livegrind that kept none");
}

static void add_row(struct table *table, struct report *report, const struct event_sum *sum,
                    const char *event, bool is_signature, bool is_partial)
{
    const struct event_row *lengths = &sum->lengths.sum;
    const struct lane_totals *totals = &sum->totals;
    bool has_amounts =
        totals->n_instructions | totals->n_allocations | lengths->n_begun | lengths->n_ended ||
        (report->request->sorts_by_metric && extra_amount(&totals->extras, 0));
    if (!has_amounts && (!is_partial || report->selection.has_event))
        return;
    g_autofree char *name = is_signature ? names_without_signature(event) : g_strdup(event);
    g_autofree char *label = g_strconcat(is_signature ? event : shown_event(event),
                                         is_partial ? " (partial)" : "", NULL);
    TABLE_ROW(
        table, table->rows->len, { lengths->n_begun }, { lengths->n_ended },
        { lengths->n_begun - MIN(lengths->n_ended, lengths->n_begun) }, { totals->n_instructions },
        cell_mean(lengths->sum_instructions, lengths->n_ended),
        cell_or_null(lengths->n_ended, lengths->min_instructions), percentile(&sum->lengths, 50),
        percentile(&sum->lengths, 90), percentile(&sum->lengths, 99),
        cell_or_null(lengths->n_ended, lengths->max_instructions), { totals->allocated_bytes },
        { totals->n_allocations }, cell_amounts(&totals->extras), { .text = name, .shown = label },
        cell_if(is_signature, cell_text(event)), { is_partial });
    note_percentiles(report, &sum->lengths);
}

static void add_histogram(struct report *report, const char *event)
{
    struct event_lengths lengths = event_lengths_of_named(&report->selection);
    if (lengths.buckets)
        histogram_add(report, event, &lengths);
    event_lengths_clear(&lengths);
}

static bool report_events(struct report *report, GError **error)
{
    struct filter filter = request_filter(report->request, 0);
    if (report->request->n_arguments) {
        if (filter.event)
            return fail(error, "give the event once, as an argument or with event=");
        filter.event = report->request->arguments[0];
        if (!report_select_by(report, &filter, error))
            return false;
    }
    report_note_heap_omissions(report);
    struct metric_list extras = extras_choose(report, false);
    const GPtrArray *names = report->profile->event_names;
    g_autofree struct event_sum *sums = g_new0(struct event_sum, names->len + 1);
    uint64_t total = sum_events(&report->selection, &extras, sums);
    g_autoptr(GArray) lengths = event_lengths_list(&report->selection);
    for (guint event = 0; event < names->len; event++)
        sums[event].lengths = g_array_index(lengths, struct event_lengths, event);
    struct table *table = TABLE_NEW("events", event_columns, .total = total, .metrics = &extras,
                                    .noun = "event", .is_main = true);
    struct event_functions functions;
    event_functions_init(&functions, &report->selection);
    for (guint event = 0; event < names->len; event++)
        add_row(table, report, &sums[event], names->pdata[event], functions.is_signature[event],
                functions.is_partial[event]);
    for (guint i = 0; i < functions.unseen->len; i++)
        add_row(table, report, &(struct event_sum){ 0 }, functions.unseen->pdata[i], false, true);
    if (functions.opaque_file)
        report_note(report,
                    "%s has no debug information for an event's function, so inlined uses would be "
                    "missed without a sign. Build it with -g to find out.",
                    functions.opaque_file);
    event_functions_clear(&functions);
    report_heading(report, "%s instructions%s", text_count(total).text,
                   table->rows->len ? "" : ", and no events");
    report_rank(report, report_add(report, table), "instructions", DEFAULT_ROWS);
    if (filter.event)
        add_histogram(report, filter.event);

    report_note_dropped_events(report);
    uint64_t n_unmatched = selection_tally(&report->selection, TALLY_UNMATCHED_EVENT_ENDS);
    if (n_unmatched)
        report_note(report, "%s LIVEGRIND_EVENT_END had no begin in the same thread.",
                    text_count(n_unmatched).text);
    if (filter.thread || report->selection.limits_nodes || (filter.event && table->rows->len > 1))
        report_note(report,
                    "Mean, min and max are of whole occurrences that began in the selection.");
    return true;
}

const struct command events_command = {
    "events",
    COMMAND_REPORT,
    "[EVENT] [RANGE]",
    "how often each event happened, and its cost",
    "Mean, min, the percentiles and max are of the occurrences that have ended.\nWith EVENT, it "
    "adds a histogram of their lengths.",
    "events sort=p99\nevents handle_request",
    .syntax = { TAKES_COSTS, 0, 1, 1, event_columns },
    .report = report_events,
    .completions = { "EVENT" }
};
