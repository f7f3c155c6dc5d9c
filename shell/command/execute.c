#include "shell/command/execute.h"

#include "shell/command/help.h"
#include "shell/command/runtime_notes.h"
#include "shell/merge/one_process.h"
#include "shell/profile/debuginfod.h"
#include "shell/profile/late_symbols.h"
#include "shell/request/notes.h"
#include "shell/request/selecting.h"
#include "shell/request/source_text.h"
#include "shell/request/symbol_notes.h"
#include "shell/request/timing.h"

/* What is wrong with the files, as opposed to what qualifies the numbers. */
static GPtrArray *find_warnings(const struct profile *profile)
{
    GPtrArray *warnings = g_ptr_array_new();
    if (profile->damage)
        g_ptr_array_add(warnings, profile->damage);
    for (uint32_t object = 0; object < profile->objects->len; object++)
        if (binaries_problem(profile, object))
            g_ptr_array_add(warnings, (void *)binaries_problem(profile, object));
    return warnings;
}

static bool cut_time(const struct command *command, struct report *report, GError **error)
{
    static const char *const by_range_only[] = { "accesses", "leaks", "findings", NULL };
    if (report->request->options[OPTION_OCCURRENCE] &&
        g_strv_contains(by_range_only, command->name))
        return fail(error, "what %s shows is not kept for a single occurrence", command->name);
    report->has_two_sides = g_str_equal(command->name, "diff");
    return report_cut_time(report, NULL, error);
}

static bool run_report(const struct command *command, struct report *report,
                       const struct destination *destination, GError **error)
{
    debuginfod_allow_announcing(request_is_for_people(report->request) && !destination->take);
    late_symbols_update(report->profile);
    g_autoptr(GPtrArray) warnings = find_warnings(report->profile);
    bool are_inside = destination->take || (!request_is_for_people(report->request) &&
                                            destination->warnings == destination->out);
    for (guint i = 0; i < warnings->len && !are_inside; i++)
        text_line(destination->warnings, "livegrind: warning: %s",
                  (const char *)warnings->pdata[i]);

    bool takes_function =
        command->completions[0] && g_str_equal(command->completions[0], "FUNCTION");
    const char *function =
        takes_function && command->shows_functions ? report->request->arguments[0] : NULL;
    if (!source_text_check_maps(&report->request->view, error) ||
        !request_check_metrics(report->request, report->profile, error) ||
        !cut_time(command, report, error) ||
        !report_select(report, command->shows_functions && !command->selects_view, function, error))
        return false;
    report_note_remarks(report);
    bool succeeded = command->report(report, error);
    report->shows_costs |= command->shows_functions;
    if (succeeded && !report->has_two_sides)
        report_note_time(report, &report->selection, report->request->ranges[0], "range");
    report_note_marks(report);
    report_note_symbols(report, command->shows_functions);
    if (command->shows_functions)
        runtime_notes_add(report);
    if (!destination->take)
        report_render(report, succeeded ? warnings : NULL, destination->out,
                      destination->use_colour);
    else if (succeeded)
        destination->take(report, warnings, destination->context);
    selection_clear(&report->selection);
    return succeeded;
}

/* These need a time axis or an address space, which a sum of processes lacks. */
static bool needs_one_process(const struct command *command, const struct request *request)
{
    static const char *const reports[] = { "timeline", "deps", "who", "retained", "status", NULL };
    static const char *const formats[] = { "massif", "trace", NULL };
    if (request_has_last_call(request))
        return true;
    if (g_str_equal(command->name, "export"))
        return g_strv_contains(formats, request->arguments[0]) || request->options[OPTION_DEPS];
    return g_strv_contains(reports, command->name) ||
           (g_str_equal(command->name, "dump-heap") && request->arguments[0]);
}

/* A tree's first process answers where the sum cannot, or has nothing to add. */
static void prefer_first(const struct command *command, struct report *report)
{
    const struct profile *sum = report->profile;
    if (!sum->first || g_str_equal(command->name, "processes"))
        return;
    bool is_alone = one_process_is_alone(sum);
    if (!is_alone && !needs_one_process(command, report->request))
        return;
    report->profile = sum->first;
    if (!is_alone)
        report_note(report,
                    "This is of process %u alone, the first of %u; process=PID chooses another.",
                    sum->first->pid, sum->processes->len);
}

bool execute_on_profile(const struct profile *profile, char *const *words,
                        const struct destination *destination, GError **error)
{
    const struct command *command = commands_find(words[0], error);
    if (!command)
        return false;
    if (command->kind == COMMAND_HELP)
        return help_print(words[1], destination->out, error);
    if (command->kind == COMMAND_PROMPT)
        return commands_refuse_prompt_only(command, error);
    if (!command->report)
        return fail(error, "%s needs a running program, and this is a saved profile",
                    command->name);
    g_auto(GStrv) spelt = g_strdupv((char **)words);
    commands_respell(command, spelt);
    struct request request;
    if (!request_parse(&request, spelt, &command->syntax, command->usage, error))
        return false;

    g_autoptr(owned_profile) one = NULL;
    const char *pid = request.options[OPTION_PROCESS];
    if (pid && !one_process_open(profile, pid, words, &one, error))
        return false;
    for (size_t i = 0; one && i < request.n_ranges; i++)
        request.ranges[i] = one_process_range(profile, one, request.ranges[i]);
    if (one)
        request.options[OPTION_AT] = one_process_range(profile, one, request.options[OPTION_AT]);
    struct report report;
    report_init(&report, one ? one : profile, &request);
    if (!pid)
        prefer_first(command, &report);
    bool succeeded = run_report(command, &report, destination, error);
    report_clear(&report);
    return succeeded;
}

char **execute_words(char **arguments, struct words *storage, GError **error)
{
    static char *summary[] = { "summary", NULL };
    if (arguments[0] && !arguments[1]) {
        const char *problem = words_split(arguments[0], storage);
        if (problem) {
            fail(error, "%s", problem);
            return NULL;
        }
        arguments = storage->items;
    }
    return arguments[0] ? arguments : summary;
}
