#include "shell/request/metrics.h"

#include <string.h>

void report_note_metric(struct report *report, const struct metric *metric)
{
    if (metric->source == SOURCE_COSTS) {
        struct costs costs;
        report_costs(report, &costs);
        costs_clear(&costs);
    }
    if (metric->source == SOURCE_HEAP)
        report_note_heap(report);
    if (metric->source == SOURCE_LEAKS)
        report_note_scan(report);
    if (metric->source == SOURCE_OWNERS)
        report_note(report, "Bytes kept alive are from the last scan for owners, and stand where "
                            "the topmost block that keeps them was allocated.");
    if (metric->source == SOURCE_ACCESSES || metric->source == SOURCE_MISSES)
        report_note_accesses(report);
    if (metric->source == SOURCE_METERS || metric->source == SOURCE_MISSES)
        report_note_metered(report, metric->source == SOURCE_MISSES ? "cache" : metric->analysis);
}

GPtrArray *report_recorded_metrics(struct report *report)
{
    GPtrArray *recorded = g_ptr_array_new();
    FOR_EACH_METRIC (metric) {
        if (!metric_is_recorded(metric, report->profile))
            continue;
        report_note_metric(report, metric);
        g_ptr_array_add(recorded, (void *)metric);
    }
    return recorded;
}

void report_note_metered(struct report *report, const char *analysis)
{
    static const char *const subjects[][2] = {
        { "cache", "The caches were simulated" },
        { "branches", "Branches were simulated" },
        { "syscalls", "System calls were counted" },
        { "jumps", "Jumps were counted" },
    };
    g_autofree char *plain_subject = g_strdup_printf("The analysis %s was on", analysis);
    const char *subject = plain_subject;
    for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++)
        if (strcmp(analysis, subjects[i][0]) == 0)
            subject = subjects[i][1];
    const struct selection *range = &report->selection;
    uint64_t n_covered = profile_coverage(report->profile, analysis, range->from, range->to);
    uint64_t n_all = profile_moment(report->profile, range->to)->clock -
                     profile_moment(report->profile, range->from)->clock;
    if (*analysis && n_covered != n_all)
        report_note(report, "%s during %s of these %s instructions.", subject,
                    text_count(n_covered).text, text_count(n_all).text);
    uint64_t n_cut = selection_tally(&report->selection, TALLY_CUT_BLOCKS);
    if (n_cut && strcmp(analysis, "cache") == 0)
        report_note(report,
                    "The program faulted %s time%s. The last few accesses before a fault are not "
                    "simulated.",
                    text_count(n_cut).text, text_plural(n_cut));
}

static bool is_shown_unasked(const struct metric *metric, bool is_for_people, bool shows_main)
{
    if (metric == metric_get(METRIC_INSTRUCTIONS))
        return is_for_people && shows_main;
    return is_for_people ? metric->is_headline : metric_is_weighed(metric);
}

static struct metric_list choose(struct report *report, bool is_for_people, bool shows_main)
{
    const struct request *request = report->request;
    struct metric_list wanted = { 0 };
    if (!shows_main && request->has_metric)
        metric_list_add(&wanted, request->metric);
    for (size_t i = 0; i < request->shown.n_items; i++)
        metric_list_add(&wanted, request->shown.items[i]);
    FOR_EACH_METRIC (metric)
        if ((request->shows_all || (!request->options[OPTION_SHOW] &&
                                    is_shown_unasked(metric, is_for_people, shows_main))) &&
            metric_is_recorded(metric, report->profile))
            metric_list_add(&wanted, metric);

    struct metric_list extras = { 0 };
    for (size_t i = 0; i < wanted.n_items; i++) {
        if (wanted.items[i] != request->metric || !is_for_people || !shows_main)
            metric_list_add(&extras, wanted.items[i]);
        if (wanted.items[i]->source != SOURCE_COSTS)
            report_note_metric(report, wanted.items[i]);
    }
    return extras;
}

struct metric_list extras_choose(struct report *report, bool shows_main)
{
    report->lacks_main_metric = !shows_main;
    return choose(report, request_is_for_people(report->request), shows_main);
}

struct metric_list extras_choose_for_viewer(struct report *report)
{
    return choose(report, true, false);
}
