/* `summary` and `status`. */
#include "shell/base/secrets.h"
#include "shell/profile/slices.h"
#include "shell/query/phases.h"
#include "shell/report/contention.h"
#include "shell/report/ending.h"
#include "shell/report/function_table.h"
#include "shell/report/leaders.h"
#include "shell/report/leaks.h"
#include "shell/report/machine.h"
#include "shell/report/owners.h"
#include "shell/report/regions.h"
#include "shell/report/resident.h"
#include "shell/report/waiting.h"

enum {
    MAX_COMMAND_WIDTH = 200,
};

static void show_process(struct report *report)
{
    static const struct column columns[] = {
        { "command", "command", COLUMN_WORDS, .max_width = MAX_COMMAND_WIDTH },
        { "pid", "pid", COLUMN_NUMBER },
        { "parent_pid", NULL, COLUMN_NUMBER },
        { "cpu", NULL, COLUMN_TEXT },
        { "engine", NULL, COLUMN_TEXT },
        { "state", "state", COLUMN_TEXT },
        { "processes", "processes", COLUMN_COUNT },
        { "exit_status", NULL, COLUMN_NUMBER },
        ENDING_SIGNAL_COLUMNS,
        { 0 },
    };
    const struct profile *profile = report->profile;
    bool is_merged = profile_is_merged(profile);
    struct ending ending = { profile->end, profile->exit_status };
    double elapsed_s = (double)profile_moment(profile, profile_now(profile))->elapsed_us / 1e6;
    g_autofree char *end =
        profile->end
            ? ending_describe(ending, profile->exec_path)
            : g_strdup_printf("had not ended when it was last saved, %.1f s in", elapsed_s);
    struct table *table = REPORT_TABLE(
        report, "", columns, SHAPE_RECORD,
        .sentence = is_merged ? "{processes} processes, merged; the first ran {command}"
                              : "{command} (pid {pid}) {state}");
    g_autofree char *masked =
        request_is_passed_on(report->request) ? secrets_join_masked(profile->command) : NULL;
    TABLE_ROW(table, 0, { .words = profile->command, .shown = masked }, { profile->pid },
              { profile->parent_pid }, cell_text(profile->cpu), cell_text(profile->engine),
              { .text = is_merged ? "merged" : ending_state_names[profile->end], .shown = end },
              cell_if(is_merged, (struct cell){ profile->processes->len }),
              cell_if(!is_merged && profile->end == END_EXIT,
                      (struct cell){ (uint64_t)profile->exit_status }));
    ending_add_signal(table, ending);
}

static void note_process(struct report *report)
{
    const struct profile *profile = report->profile;
    if (profile->engine_cause && *profile->engine_cause)
        report_note(report,
                    "This ran on the %s engine, which is slower, because %s. No count differs; "
                    "--engine=%s leaves this note out.",
                    profile->engine, profile->engine_cause, profile->engine);
    if (profile->origin == ORIGIN_FORK)
        report_note(report,
                    "This is a child of process %u. Its costs start at the fork, and its "
                    "heap with the blocks that it inherited.",
                    profile->parent_pid);
    ending_note_exec(report);
    uint64_t n_forks = selection_tally(&report->selection, TALLY_FORKS);
    if (n_forks && !profile_is_merged(profile))
        report_note(report,
                    "It forked %s time%s. A child that did more than exec has its own profile.",
                    text_count(n_forks).text, text_plural(n_forks));
    uint64_t n_dropped = selection_tally(&report->selection, TALLY_DROPPED_MARKS);
    if (n_dropped)
        report_note(report, "%s marks past the limit were dropped.", text_count(n_dropped).text);
}

static void show_totals(struct report *report, const struct costs *costs,
                        const struct heap_usage *usage)
{
    const struct selection *selection = &report->selection;
    show_process(report);
    uint64_t n_uncollected = profile_moment(report->profile, selection->to)->clock -
                             profile_moment(report->profile, selection->from)->clock -
                             costs->n_instructions;
    if (n_uncollected && !selection->limits_lanes && !selection->limits_nodes)
        report_note(report, "Another %s instructions ran while collection was off.",
                    text_count(n_uncollected).text);
    totals_add_costs(report, NULL, costs);
    report_value(report, "calls", COLUMN_COUNT, (struct cell){ costs->n_calls });
    report_heading(report, "%s instructions, %s calls", text_count(costs->n_instructions).text,
                   text_count(costs->n_calls).text);
    totals_add_heap(report, usage);
    report_add(report,
               totals_marks(&(struct selection){
                   .profile = report->profile, .from = 1, .to = profile_now(report->profile) }));
}

/* As briefly as still leads to that bound. */
static void append_share(GString *text, const struct profile *profile, uint64_t clock)
{
    double percent = 100 * (double)clock / (double)profile_last_moment(profile)->clock;
    bool is_whole = slices_nearest_bound(profile, (int)(percent + 0.5) / 100.0) == clock;
    g_string_append_printf(text, "%.*f%%", is_whole ? 0 : 1, percent);
}

/* They are of the whole run and all its work, so a summary of less has none. */
static void show_phases(struct report *report, uint64_t total)
{
    static const struct column columns[] = {
        { "range", "phase", COLUMN_TEXT },    { "from_time", NULL, COLUMN_COUNT },
        { "to_time", NULL, COLUMN_COUNT },    { "instructions", "instructions", COLUMN_COST },
        { "", "mostly in", COLUMN_FUNCTION }, { 0 },
    };
    const struct selection *selection = &report->selection;
    const struct profile *profile = report->profile;
    if (selection->limits_lanes || selection->limits_nodes || selection->from ||
        selection->to != profile_now(profile))
        return;
    g_autoptr(GArray) phases = phases_find(profile);
    struct table *table = REPORT_TABLE(report, "phases", columns, .has_gap = true, .total = total);
    FOR_EACH_ITEM (const struct phase, phase, phases) {
        g_autoptr(GString) range = g_string_new("");
        append_share(range, profile, phase->from_clock);
        append_share(g_string_append(range, ".."), profile, phase->to_clock);
        TABLE_ROW(table, table->rows->len, cell_text(range->str), { phase->from_clock },
                  { phase->to_clock }, { phase->n_instructions },
                  cell_of(profile, phase->function));
    }
}

static bool report_status(struct report *report, GError **error)
{
    (void)error;
    g_auto(owned_costs) costs = { 0 };
    g_auto(owned_heap_usage) usage = { 0 };
    costs_init(&costs, &report->selection);
    heap_usage_init(&usage, &report->selection);
    show_totals(report, &costs, &usage);
    report_note_heap_omissions(report);
    g_autoptr(GString) names = g_string_new("start");
    FOR_EACH_ITEM (const struct moment, moment, report->profile->moments)
        if (moment->mark)
            g_string_append_printf(names, ", %s", moment->mark);
    report_paragraph(report, "Marks: %s, now", names->str);
    return true;
}

static bool report_summary(struct report *report, GError **error)
{
    (void)error;
    g_auto(owned_costs) costs = { 0 };
    g_auto(owned_heap_usage) usage = { 0 };
    totals_init_costs(report, &costs);
    report_heap_usage(report, &usage);
    show_totals(report, &costs, &usage);
    resident_add(report, report->profile->has_pages_as_heap);
    waiting_summarize(report);
    regions_summarize(report);
    machine_summarize(report, costs.n_instructions);
    contention_summarize(report);
    note_process(report);
    /* Scripts have `top`. */
    if (request_is_for_people(report->request))
        leaders_summarize(report, &costs);
    show_phases(report, costs.n_instructions);
    owners_summarize(report, &usage);
    if (report->profile->answers.leaks)
        leaks_summarize(report);
    return true;
}

const struct command status_command = { "status",
                                        COMMAND_CONTROL,
                                        "",
                                        "the program's state, totals and marks",
                                        .syntax = { TAKES_FORMAT },
                                        .report = report_status };

const struct command summary_command = {
    "summary",
    COMMAND_REPORT,
    "[RANGE]",
    "totals, your costliest functions and lines, and the heap's peak",
    .syntax = { TAKES_COSTS, 0, 0, 1, function_columns },
    .shows_functions = true,
    .selects_view = true,
    .report = report_summary
};
