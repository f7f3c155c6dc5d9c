#include "shell/request/notes.h"
#include "shell/query/region_doubts.h"

#include "shell/query/name_notes.h"
#include "shell/query/undecoded.h"

void report_note_overflow(struct report *report)
{
    const struct profile *profile = report->profile;
    guint id = 1;
    while (id < profile->nodes->len && profile_node(profile, id)->function != PSEUDO_OVERFLOW)
        id++;
    const uint64_t *tallies = profile_moment(profile, profile_now(profile))->tallies;
    if (id < profile->nodes->len)
        report_note(
            report,
            "The run %s, and later calls lost their callers. Their stacks are cut short, so "
            "inclusive costs and all figures with under= are lower bounds. Other figures are "
            "exact.",
            tallies[TALLY_CONTEXTS_GIVEN_UP] ? "ran short of memory" : "reached --max-contexts");
}

void report_note_dropped_events(struct report *report)
{
    if (selection_tally(&report->selection, TALLY_DROPPED_EVENTS))
        report_note(report, "There were too many events at once, or too many kinds. Some work was "
                            "not filed under its events, so their figures are lower bounds.");
}

void report_note_dropped_points(struct report *report)
{
    uint64_t n_dropped = selection_tally(&report->selection, TALLY_DROPPED_POINTS);
    if (n_dropped)
        report_note(report,
                    "Another %s begins and ends were not kept in order; 'events' counts them all.",
                    text_count(n_dropped).text);
}

void report_note_remarks(struct report *report)
{
    for (guint i = 0; i < report->profile->remarks->len; i++)
        if (!g_str_has_prefix(report->profile->remarks->pdata[i], NOTE_ON_HEAP))
            report_note(report, "%s", (const char *)report->profile->remarks->pdata[i]);
    g_autoptr(GPtrArray) undecoded = undecoded_notes(report->profile);
    for (guint i = 0; i < undecoded->len; i++)
        report_note(report, "%s", (const char *)undecoded->pdata[i]);
    for (char *const *note = name_notes(report->profile); *note; note++)
        report_note(report, "%s", *note);
    g_autoptr(GPtrArray) unmatched = frame_patterns_notes(report->selection.patterns);
    for (guint i = 0; i < unmatched->len; i++)
        report_note(report, "%s", (const char *)unmatched->pdata[i]);
}

void report_note_peaks(struct report *report)
{
    const struct profile *profile = report->profile;
    uint64_t sum = 0;
    for (guint i = 0; i < profile->processes->len; i++)
        sum += profile_process(profile, i)->figures[PROCESS_PEAK_BYTES];
    if (profile_is_merged(profile) && selection_is_cut(&report->selection))
        report_note(report,
                    "The heap's peak is only the highest that is known: of all processes at "
                    "the bound of a slice, or else of one.");
    else if (profile->processes->len > 1)
        report_note(report,
                    "The heap's peak is the highest of any one process. The peaks of all %s add up "
                    "to %s B, which they need not have held at once.",
                    text_count(profile->processes->len).text, text_count(sum).text);
}

void report_costs(struct report *report, struct costs *costs)
{
    costs_init(costs, &report->selection);
    report_note_costs(report, costs);
}

void report_note_costs(struct report *report, const struct costs *costs)
{
    report->shows_costs = true;
    report_note_overflow(report);
    if (report->selection.has_event)
        report_note_dropped_events(report);
    const bool *is_root = report->selection.is_root;
    for (uint32_t id = 0; is_root && id < report->selection.profile->functions->len; id++)
        if (is_root[id] && costs_doubts(costs, costs->metric, id) & DOUBT_INCLUSIVE)
            report_note(report, "The total is an estimate, as is the inclusive cost of %s.",
                        report->request->options[OPTION_UNDER]);
    if (report->selection.is_partial)
        report_note(report,
                    "%s is inlined and makes recursive calls, which are folded. This is only what "
                    "is known to have run under it, so all figures are lower bounds.",
                    report->request->options[OPTION_UNDER]);
    if (costs->has_lower_bounds)
        report_note(report,
                    "Some functions run both above and below %s. Their inclusive costs "
                    "here (marked >=) are lower bounds.",
                    report->request->options[OPTION_UNDER]);
}

static void note_mark(struct report *report, const struct column *column, const struct cell *cell)
{
    if (cell->state == CELL_ESTIMATE)
        report_note(report, "Figures marked ~ are estimates. A function's cost is known by caller "
                            "and by inlined function, but not by both, and recursion is folded.");
    if (cell->state == CELL_ESTIMATE && doubts_has_regrouping(&report->selection))
        report_note(report, "Where a parallel region was started in several contexts, its workers' "
                            "cost is shared out among those (~). regions=off leaves it apart.");
    bool is_bound = cell->state == CELL_AT_LEAST || (cell->state == CELL_ESTIMATE && cell->shown);
    if (is_bound && report->selection.expands_inlined &&
        g_strcmp0(column->heading, "inclusive") == 0)
        report_note(report, "An inlined function that makes recursive calls has only a lower bound "
                            "(>=) for its inclusive cost.");
}

void report_note_marks(struct report *report)
{
    if (report->selection.spares_c_library && !report->selection.expands_inlined)
        report_note(report, "Only the C library has inlined functions; inlined=on shows them.");
    for (guint i = 0; view_around(report->selection.profile) && i < report->tables->len; i++) {
        const struct table *table = report->tables->pdata[i];
        for (guint place = 0; place < table->rows->len; place++)
            for (const struct column *column = table->columns; column->type; column++)
                note_mark(report, column, table_cell(table, place, column));
    }
}

void report_heap_usage(struct report *report, struct heap_usage *usage)
{
    heap_usage_init(usage, &report->selection);
    report_note_heap(report);
}

void report_note_heap(struct report *report)
{
    const struct selection *selection = &report->selection;
    report_note_heap_omissions(report);
    bool is_of_occurrence = report->request->options[OPTION_OCCURRENCE];
    if (is_of_occurrence)
        report_note(report, "An occurrence's heap is what it allocated. What is live, and stands "
                            "for its peak too, is how much those sites had grown by its end.");
    else
        report_note_peaks(report);
    if ((selection->limits_lanes || selection->limits_nodes) && !is_of_occurrence)
        report_note(report, "The heap's peak is what the selected allocations held at the peak of "
                            "the whole process.");
    uint64_t n_unknown = selection_tally(selection, TALLY_UNKNOWN_FREES);
    if (n_unknown)
        report_note(report,
                    "%s free%s of an address that was no live block: a double or wild free, "
                    "or a block from an allocator that is not watched.",
                    text_count(n_unknown).text, text_plural(n_unknown));
    if (report->profile->has_pages_as_heap)
        report_note(report,
                    "The heap here is the pages that the program mapped (--pages-as-heap).");
    report_note_overflow(report);
}

void report_note_heap_omissions(struct report *report)
{
    const GPtrArray *remarks = report->profile->remarks;
    for (guint i = 0; i < remarks->len; i++)
        if (g_str_has_prefix(remarks->pdata[i], NOTE_ON_HEAP))
            report_note(report, "%s", (const char *)remarks->pdata[i]);
}

static void note_missed_blocks(struct report *report)
{
    report_note_heap_omissions(report);
    if (profile_moment(report->profile, report->selection.to)->tallies[TALLY_UNINDEXED_BLOCKS])
        report_note(report, "Some blocks lie above 128 GiB, or under a limit on memory above five "
                            "times that limit. Accesses and pointers to them are not seen.");
}

void report_note_lifetimes(struct report *report)
{
    if (report->request->options[OPTION_OCCURRENCE])
        report_note(report, "A single occurrence has no lifetimes and no accesses.");
    else if (selection_is_cut(&report->selection))
        report_note(report, "Slices keep less detail than marks: lifetimes, size classes and waste "
                            "are estimated here, a site's maximum is a lower bound, and most "
                            "accesses have no offsets.");
}

void report_note_accesses(struct report *report)
{
    const struct moment *from = profile_moment(report->profile, report->selection.from);
    const struct moment *to = profile_moment(report->profile, report->selection.to);
    uint64_t n_covered = to->n_with_accesses - from->n_with_accesses;
    if (n_covered != to->clock - from->clock)
        report_note(report, "Accesses were recorded during %s of these %s instructions.",
                    text_count(n_covered).text, text_count(to->clock - from->clock).text);
    note_missed_blocks(report);
}

void report_note_scan(struct report *report)
{
    const struct profile *profile = report->profile;
    if (profile->end &&
        profile->answers.scan_clock != profile_moment(profile, profile_now(profile))->clock)
        report_note(report,
                    "The leaks are from a scan after %s instructions, not from the end; "
                    "--with=leaks scans there.",
                    text_count(profile->answers.scan_clock).text);
    note_missed_blocks(report);
}
