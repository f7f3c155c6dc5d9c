/* `livegrind diff`: compares a saved profile with another or with a baseline, and checks the
 * limits. */
#include "shell/base/output.h"
#include "shell/base/secrets.h"
#include "shell/command/commands.h"
#include "shell/report/ending.h"
#include "shell/report/export.h"
#include "shell/report/junit.h"
#include "shell/request/selecting.h"
#include "shell/request/timing.h"
#include "shell/subcommands/subcommands.h"

#include <string.h>
#include <unistd.h>

static const char usage[] = "OLD NEW [RANGE [RANGE]] [--fail-above=LIMIT...]";

struct diff_arguments {
    const char *paths[N_SIDES];
    GArray *gates;
    char *page;
    char *format;
    /* What the command `diff` takes too. */
    GPtrArray *words;
    struct request request;
    /* NULL unless OLD is one. */
    const struct baseline *baseline;
    GArray *verdicts;
    /* Where the report goes. */
    FILE *out;
};

static bool parse(struct diff_arguments *parsed, char **words, GError **error)
{
    g_ptr_array_add(parsed->words, "diff");
    size_t n_paths = 0;
    for (char *value = NULL; *words; words++) {
        if (**words != '-' && n_paths < N_SIDES)
            parsed->paths[n_paths++] = *words;
        else if (subcommand_take_value(&words, "--fail-above", &value))
            g_array_append_vals(parsed->gates, &(struct gate){ .text = value }, 1);
        else if (subcommand_take_value(&words, "--format", &value) ||
                 subcommand_take_value(&words, "format", &value))
            parsed->format = value;
        else if (!subcommand_take_value(&words, "--html", &parsed->page))
            g_ptr_array_add(parsed->words, *words);
        else if (!*parsed->page)
            return fail(error, "--html needs a file name");
    }
    if (parsed->format && !g_str_equal(parsed->format, "junit")) {
        g_autofree char *option = g_strconcat("format=", parsed->format, NULL);
        g_ptr_array_add(parsed->words, (void *)g_intern_string(option));
    }
    g_ptr_array_add(parsed->words, NULL);
    return true;
}

static bool has_word(const GPtrArray *words, const char *wanted)
{
    for (guint i = 0; i < words->len && words->pdata[i]; i++) {
        const char *word = words->pdata[i];
        if (g_str_equal(word + (g_str_has_prefix(word, "--") ? 2 : 0), wanted))
            return true;
    }
    return false;
}

static bool is_filter(const char *word)
{
    static const char *const starts[] = { "under=",   "event=", "thread=",     "hide=",   "keep=",
                                          "inlined=", "last=",  "occurrence=", "regions=" };
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(word, starts[i]))
            return true;
    return !strchr(word, '=') && request_is_range(word);
}

/* NEW is read as the baseline's run was. */
static bool take_baselines_options(struct diff_arguments *parsed, GError **error)
{
    GPtrArray *options = parsed->baseline->options;
    if (parsed->page)
        return fail(error, "--html needs two profiles, and %s is a baseline", parsed->paths[OLD]);
    if (!has_word(options, "inlined=on"))
        g_ptr_array_add(options, "inlined=off");
    if (!has_word(options, "regions=on"))
        g_ptr_array_add(options, "regions=off");
    for (char **word = (char **)parsed->words->pdata + 1; *word; word++) {
        const char *option = *word + (g_str_has_prefix(*word, "--") ? 2 : 0);
        if (is_filter(option) && !has_word(options, option))
            return fail(error,
                        "the baseline %s was not made with %s; give that to 'export baseline'",
                        parsed->paths[OLD], option);
    }
    for (guint i = 0; i < options->len; i++) {
        if (!is_filter(options->pdata[i]))
            return fail(error, "%s: '%s' is no option of a baseline", parsed->paths[OLD],
                        (const char *)options->pdata[i]);
        if (!has_word(parsed->words, options->pdata[i]))
            g_ptr_array_insert(parsed->words, 1, options->pdata[i]);
    }
    return true;
}

/* Once the profiles are open, as they may describe the metrics. */
static bool parse_request(struct diff_arguments *parsed, GError **error)
{
    FOR_EACH_ITEM (struct gate, gate, parsed->gates)
        if (!gate_parse(gate, gate->text, error))
            return false;
    return (!parsed->baseline || take_baselines_options(parsed, error)) &&
           request_parse(&parsed->request, (char **)parsed->words->pdata, &diff_command.syntax,
                         usage, error) &&
           (!parsed->request.options[OPTION_PROCESS] ||
            fail(error, "two runs share no process=; give the files of those processes")) &&
           (parsed->paths[NEW] || fail(error, "usage: livegrind diff %s", usage));
}

static void note_differences(struct report *report, bool is_baseline)
{
    const struct profile *old = report->base->profile;
    const struct profile *new = report->profile;
    g_autofree char *old_command = secrets_join_masked(old->command);
    g_autofree char *new_command = secrets_join_masked(new->command);
    if (!is_baseline && strcmp(old_command, new_command) != 0)
        report_note(report, "The commands differ, so functions are matched by name: %s, then %s.",
                    old_command, new_command);
    if (strcmp(old->cpu, new->cpu) != 0)
        report_note(report, "The CPUs differ: %s, then %s.", old->cpu, new->cpu);
    if (old->has_pages_as_heap != new->has_pages_as_heap)
        report_note(report, "Only one run had --pages-as-heap, so the heaps are not comparable.");
    g_autofree char *endings = ending_difference(old, new);
    if (endings)
        report_note(report, "The runs ended differently: %s.", endings);
    if (old->processes->len != new->processes->len)
        report_note(report, "The numbers of processes differ: %u, then %u.",
                    MAX(old->processes->len, 1), MAX(new->processes->len, 1));
    if (!is_baseline)
        report_note_remarks(report->base);
    report_note_remarks(report);
    if (!is_baseline)
        ending_note_exec(report->base);
    ending_note_exec(report);
}

/* One range is for both sides. */
static struct filter filter_of(const struct request *request, enum side side)
{
    return request_filter(request, request->n_ranges == N_SIDES ? side : 0);
}

static bool ends_at_mark(const struct report *report, enum side side)
{
    const char *range = filter_of(report->request, side).range;
    return range && !g_str_has_suffix(range, "..") && !g_str_has_suffix(range, "..now") &&
           !(strstr(range, "..") &&
             time_is_share(report->profile, strstr(range, "..") + 2, &(double){ 0 }));
}

static bool check_complete(const struct report *report, enum side side, GError **error)
{
    const struct profile *profile = report->profile;
    bool has_ended = profile->end != END_NONE;
    for (guint i = 0; i < profile->processes->len; i++)
        has_ended &= profile_process(profile, i)->end != END_NONE;
    return has_ended || ends_at_mark(report, side) ||
           fail(error, "%s %s; a range that ends at a mark can be checked", profile->path,
                profile->damage ? "is damaged" : "is of a run that had not ended");
}

static bool check_not_wrapper(const struct profile *profile, GError **error)
{
    const struct mere_wrapper *wrapper = &profile->gaps.wrapper;
    if (wrapper->work == WORK_NOT_PROFILED)
        return fail(error,
                    "%s is of the wrapper %s, and what it ran was not profiled: %s; run that "
                    "directly or with exec, or use --trace-children=yes and 'livegrind merge'",
                    profile->path, wrapper->name, wrapper->programs);
    return wrapper->work == WORK_IN_THIS_FILE ||
           fail(error,
                "%s is of the wrapper %s, and what it ran is in other files: %s; 'livegrind "
                "merge' adds them up",
                profile->path, wrapper->name, wrapper->programs);
}

static bool check_same_ending(const struct report *report, GError **error)
{
    if (ends_at_mark(report->base, OLD) && ends_at_mark(report, NEW))
        return true;
    g_autofree char *endings = ending_difference(report->base->profile, report->profile);
    return !endings || fail(error, "the runs ended differently: %s", endings);
}

/* What the tool gave up for lack of memory, before the end of the range. */
static bool check_counted(const struct report *report, const struct gate *gate, GError **error)
{
    const struct selection *selection = &report->selection;
    const uint64_t *tallies = profile_moment(report->profile, selection->to)->tallies;
    enum metric_source source = gate->metric->source;
    bool needs_heap = source >= SOURCE_HEAP && source <= SOURCE_MISSES;
    bool needs_stacks = selection->limits_nodes ||
                        (gate->scope == GATE_FUNCTION && gate->metric != metric_get(METRIC_CALLS));
    const char *lost = NULL;
    if (tallies[TALLY_COUNTING_GIVEN_UP])
        lost = "all counting";
    else if (tallies[TALLY_HEAP_GIVEN_UP] && needs_heap)
        lost = "the heap";
    else if (tallies[TALLY_CONTEXTS_GIVEN_UP] && needs_stacks)
        lost = "the callers of calls";
    else if (tallies[TALLY_ANALYSES_GIVEN_UP] && metric_analysis(gate->metric))
        lost = "the analyses of --with";
    return !lost || fail(error, "%s ran short of memory and gave up %s, which %s needs",
                         report->profile->path, lost, gate->text);
}

/* A run that was cut short costs less, as does a wrapper. They would pass any limit. */
static bool check_measured(const struct report *report, const GArray *gates, GError **error)
{
    bool is_good = true;
    const struct report *sides[] = { report->base, report };
    for (enum side side = OLD; is_good && side < N_SIDES; side++) {
        is_good = check_complete(sides[side], side, error) &&
                  check_not_wrapper(sides[side]->profile, error);
        for (guint i = 0; is_good && i < gates->len; i++)
            is_good = check_counted(sides[side], &g_array_index(gates, struct gate, i), error);
    }
    if (is_good && check_same_ending(report, error))
        return true;
    g_prefix_error(error, "cannot check the limits: ");
    return false;
}

/* Both sides get one view: inlined functions, if a name needs them on either. */
static bool select_sides(const struct diff_arguments *parsed, struct report *report,
                         struct view_options view, const char *function, GError **error)
{
    struct report *sides[] = { report->base, report };
    bool is_inlined = false;
    bool is_compiled = false;
    for (enum side side = OLD; function && !(view.given & GIVEN_INLINED) && side < N_SIDES;
         side++) {
        const struct profile *profile = sides[side]->profile;
        g_autofree bool *compiled =
            names_match(profile->recorded ? profile->recorded : profile, function, NULL);
        is_compiled |= compiled != NULL;
        is_inlined |= selection_is_only_inlined(profile, function);
    }
    view.expands_inlined |= is_inlined && !is_compiled;
    for (int turn = 0; turn < 2; turn++) {
        for (enum side side = OLD; side < N_SIDES; side++) {
            struct filter filter = filter_of(report->request, side);
            filter.view = view;
            filter.shows_functions = true;
            if (side == OLD && parsed->baseline)
                filter = (struct filter){ 0 };
            if (!report_select_by(sides[side], &filter, error)) {
                g_prefix_error(error, "%s: ", sides[side]->profile->path);
                return false;
            }
        }
        if (parsed->baseline ||
            report->selection.expands_inlined == report->base->selection.expands_inlined)
            break;
        view.expands_inlined = true;
    }
    return true;
}

static void start_comparison(struct comparison *comparison, const struct diff_arguments *parsed,
                             const struct report *report)
{
    comparison_init(comparison, &report->base->selection, &report->selection);
    comparison->baseline = parsed->baseline;
}

/* A limit means the same in every format, so it has a script's view. */
static int judge(const struct diff_arguments *parsed, struct report *report, GError **error)
{
    const GArray *gates = parsed->gates;
    FOR_EACH_ITEM (const struct gate, gate, gates) {
        if (!select_sides(parsed, report, request_view(report->request, false),
                          gate->scope == GATE_FUNCTION ? gate->name : NULL, error) ||
            ((void *)gate == gates->data && !check_measured(report, gates, error)))
            return STATUS_FAILED;
        struct comparison comparison;
        start_comparison(&comparison, parsed, report);
        bool is_judged = gate_judge(gate, report, &comparison, parsed->verdicts, error);
        comparison_clear(&comparison);
        if (!is_judged) {
            g_prefix_error(error, "--fail-above=%s: ", gate->text);
            return STATUS_USAGE;
        }
    }
    return STATUS_OK;
}

/* People's line that says where it went is no part of the report. */
static bool write_page(struct report *report, const char *name, GError **error)
{
    struct request request = *report->request;
    request.options[OPTION_LIMIT] = NULL;
    struct report page = *report;
    page.request = &request;
    if (!export_to_file(&page, "html", name, error))
        return false;
    g_autofree char *path = request_path(&request, name);
    report_value(report, "file", COLUMN_TEXT, cell_text(path));
    report->has_taken_stdout = output_is_stream(path, STDOUT_FILENO);
    if (request_is_for_people(&request) && !output_is_stream(path, STDERR_FILENO))
        text_line(stderr, "wrote %s (html format)", path);
    return true;
}

static bool check_baselines_metrics(const struct diff_arguments *parsed,
                                    const struct report *report, GError **error)
{
    struct comparison sides = { { &report->base->selection, &report->selection },
                                .baseline = parsed->baseline };
    struct metric_list metrics = parsed->request.shown;
    metric_list_add(&metrics, parsed->request.metric);
    for (size_t i = 0; i < metrics.n_items; i++)
        if (!comparison_require(&sides, metrics.items[i], true, error))
            return false;
    return true;
}

static int compare(const struct diff_arguments *parsed, struct report *report, GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new();
    const struct profile *profiles[] = { report->base->profile, report->profile };
    for (enum side side = OLD; side < N_SIDES; side++) {
        if (side == OLD && parsed->baseline
                ? !check_baselines_metrics(parsed, report, error)
                : !request_check_metrics(report->request, profiles[side], error))
            return STATUS_FAILED;
        if (profiles[side]->damage) {
            complain("warning: %s", profiles[side]->damage);
            g_ptr_array_add(warnings, profiles[side]->damage);
        }
    }
    note_differences(report, parsed->baseline != NULL);
    int status = judge(parsed, report, error);
    if (status)
        return status;
    if ((parsed->page && !write_page(report, parsed->page, error)) ||
        (parsed->gates->len && !select_sides(parsed, report, report->request->view, NULL, error)))
        return STATUS_FAILED;
    struct comparison comparison;
    start_comparison(&comparison, parsed, report);
    report_heading(report, "From %s to %s", parsed->paths[OLD], parsed->paths[NEW]);
    status = gates_show(report, &comparison, parsed->verdicts) ? STATUS_EXCEEDED : STATUS_OK;
    diff_show(report, &comparison);
    report->shows_costs = true;
    if (!parsed->baseline)
        report_note_time(report, &report->base->selection, filter_of(report->request, OLD).range,
                         "old_range");
    report_note_time(report, &report->selection, filter_of(report->request, NEW).range, "range");
    report_note_marks(report);
    report_render(report, warnings, parsed->out,
                  parsed->out == stdout && text_wants_colour(STDOUT_FILENO));
    comparison_clear(&comparison);
    return status;
}

static int diff_profiles(const struct diff_arguments *parsed, struct profile *const *profiles,
                         GError **error)
{
    struct report sides[N_SIDES];
    report_init(&sides[OLD], profiles[OLD], &parsed->request);
    sides[NEW] = sides[OLD];
    sides[NEW].base = &sides[OLD];
    sides[NEW].profile = profiles[NEW];
    bool is_cut = (parsed->baseline || report_cut_time(&sides[OLD], NULL, error)) &&
                  report_cut_time(&sides[NEW], NULL, error);
    int status = is_cut && select_sides(parsed, &sides[NEW], parsed->request.view, NULL, error)
                     ? compare(parsed, &sides[NEW], error)
                     : STATUS_FAILED;
    for (enum side side = OLD; side < N_SIDES; side++)
        selection_clear(&sides[side].selection);
    report_clear(&sides[NEW]);
    return status;
}

static int diff_files(struct diff_arguments *parsed, struct binaries *binaries, GError **error)
{
    g_autoptr(GError) unreadable = NULL;
    g_autoptr(owned_profile) old = NULL;
    g_autoptr(owned_profile) new = NULL;
    g_autoptr(owned_baseline) baseline = NULL;
    if (parsed->paths[NEW] && baseline_is_in(parsed->paths[NEW]))
        fail(&unreadable, "%s is a baseline, which can only be OLD", parsed->paths[NEW]);
    bool is_baseline = parsed->paths[NEW] && baseline_is_in(parsed->paths[OLD]);
    if (parsed->paths[NEW] && !unreadable && !is_baseline)
        old = profile_open(parsed->paths[OLD], binaries, &unreadable);
    if (parsed->paths[NEW] && !unreadable)
        new = profile_open(parsed->paths[NEW], binaries, &unreadable);
    if (is_baseline && !unreadable)
        parsed->baseline = baseline = baseline_open(parsed->paths[OLD], binaries, &unreadable);
    if (!parse_request(parsed, error))
        return STATUS_USAGE;
    if (!unreadable)
        return diff_profiles(
            parsed, (struct profile *[]){ baseline ? baseline->profile : old, new }, error);
    g_propagate_error(error, g_steal_pointer(&unreadable));
    return STATUS_FAILED;
}

int subcommand_diff(char **arguments, GError **error)
{
    g_autoptr(GArray) gates = g_array_new(FALSE, FALSE, sizeof(struct gate));
    g_autoptr(GArray) verdicts = g_array_new(FALSE, FALSE, sizeof(struct verdict));
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    struct diff_arguments parsed = {
        .gates = gates, .words = words, .verdicts = verdicts, .out = stdout
    };
    if (!parse(&parsed, arguments, error))
        return STATUS_USAGE;

    char *text = NULL;
    size_t text_bytes = 0;
    bool is_junit = g_strcmp0(parsed.format, "junit") == 0;
    if (is_junit && !(parsed.out = open_memstream(&text, &text_bytes)))
        g_error("out of memory");
    struct binaries *binaries = binaries_new();
    int status = diff_files(&parsed, binaries, error);
    if (is_junit) {
        fclose(parsed.out);
        junit_write(gates, verdicts, text, *error, stdout);
        free(text);
    }
    binaries_free(binaries);
    return status;
}
