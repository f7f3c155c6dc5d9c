#include "shell/request/dep_study.h"

#include "shell/profile/locals.h"
#include "shell/query/merged_verdicts.h"

bool deps_require(const struct report *report, GError **error)
{
    bool is_merged = profile_is_merged(report->profile);
    if (!profile_has_deps(report->profile) && is_merged)
        return fail(error, "%s is merged, and has no dependences; merge runs that had --with=deps",
                    report->profile->path);
    if (!profile_has_deps(report->profile))
        return fail(
            error, "no dependences were recorded; use --with=deps, or 'enable deps' while it runs");
    if (is_merged && report->selection.thread != ALL_THREADS)
        return fail(error, "merged verdicts are of all threads; choose a process with process=PID");
    if (selection_is_cut(&report->selection))
        return fail(error, "dependences are kept only between marks, not for each slice of time");
    const char *const *options = report->request->options;
    return (!options[OPTION_UNDER] && !options[OPTION_EVENT]) ||
           fail(error,
                "dependences are kept by range and thread, so under= and event= do not apply");
}

void deps_survey(struct report *report, struct dep_survey *survey)
{
    dep_survey_init(survey, &report->selection);
    const struct moment *from = profile_moment(report->profile, report->selection.from);
    const struct moment *to = profile_moment(report->profile, report->selection.to);
    uint64_t n_missed = to->deps.n_missed - from->deps.n_missed;
    uint64_t n_covered = to->deps.n_switched_on - from->deps.n_switched_on - n_missed;
    if (n_missed)
        report_note(report,
                    "The analysis reached its memory limit of %s (--deps-memory) and stopped at "
                    "instruction %s. Later dependences are missing.",
                    text_rounded_bytes(to->deps.limit_bytes).text,
                    text_count(to->deps.stop_clock).text);
    if (n_covered != to->clock - from->clock)
        report_note(report, "Dependences were recorded during %s of these %s instructions.",
                    text_count(n_covered).text, text_count(to->clock - from->clock).text);
    if (survey->n_threads > 1)
        report_note(report,
                    "Each of the %s threads was analysed on its own, so dependences between "
                    "threads are not shown. thread= picks one.",
                    text_count(survey->n_threads).text);
}

GArray *deps_find(const struct dep_survey *survey, const char *wanted, GError **error)
{
    g_autofree bool *is_meant = selection_is_only_inlined(survey->profile, wanted)
                                    ? view_find_hosts(survey->profile, wanted)
                                    : names_match(survey->profile, wanted, error);
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    bool has_run = false;
    for (uint32_t id = 0; is_meant && id < survey->profile->functions->len; id++) {
        if (!is_meant[id] || !survey->figures[SUBJECT_FUNCTION][id].values[DEP_SERIAL])
            continue;
        has_run = true;
        if (survey->has_lines[id] && source_entry(survey->profile, id).line > 0)
            g_array_append_val(functions, id);
    }
    if (is_meant && !has_run)
        fail(error, "%s did not run while dependences were recorded, or was ignored", wanted);
    else if (is_meant && !functions->len)
        fail(error, "%s has no line information that deps can use; build it with -O0 -g", wanted);
    return functions->len ? g_steal_pointer(&functions) : NULL;
}

static void add_loops(GArray *advice, struct dep_sources *sources, uint32_t function,
                      const GArray *dependences)
{
    g_autoptr(GArray) loops = merged_verdicts_of(sources->survey, function, dependences);
    FOR_EACH_ITEM (const struct loop_verdict, loop, loops)
        loop_advice_add(advice, sources, loop);
}

void dep_study_init(struct dep_study *study, struct dep_sources *sources, const struct costs *costs,
                    uint32_t function)
{
    const struct dep_survey *survey = sources->survey;
    struct source_frame entry = source_entry(survey->profile, function);
    *study = (struct dep_study){
        function,
        entry.file,
        entry.line,
        locals_are_optimised(survey->profile, function),
        survey->figures[SUBJECT_FUNCTION][function],
        dependences_of_function(survey, function, false),
        loop_advice_array(),
        independence_find(survey, costs, function),
        serial_pair_array(),
    };
    add_loops(study->loops, sources, function, study->dependences);
    serial_pairs_add(study->serial_pairs, sources, costs, function,
                     study->figures.values[DEP_SERIAL] / MIN_PAIR_SHARE);
}

void dep_study_clear(struct dep_study *study)
{
    g_array_unref(study->dependences);
    g_array_unref(study->loops);
    g_array_unref(study->pairs);
    g_array_unref(study->serial_pairs);
}

GArray *deps_studies(struct report *report, const struct dep_survey *survey, const char *wanted,
                     GError **error)
{
    g_autoptr(GArray) functions = deps_find(survey, wanted, error);
    if (!functions)
        return NULL;
    if (selection_is_only_inlined(survey->profile, wanted))
        report_note(report, "%s ran only inlined, so this is about the functions that hold it.",
                    wanted);
    GArray *studies = g_array_new(FALSE, FALSE, sizeof(struct dep_study));
    g_array_set_clear_func(studies, (GDestroyNotify)dep_study_clear);
    struct costs costs;
    report_costs(report, &costs);
    g_auto(owned_dep_sources) sources;
    dep_sources_init(&sources, report, survey);
    FOR_EACH_ITEM (const uint32_t, function, functions) {
        struct dep_study study;
        dep_study_init(&study, &sources, &costs, *function);
        if (study.is_optimised)
            report_note(report,
                        "%s was optimised. Registers are not tracked between its lines, so its "
                        "calls and its critical path look more parallel than they are. Build its "
                        "file with -O0 for those; the verdicts on loops hold.",
                        shown_function(survey->profile, study.function));
        g_array_append_val(studies, study);
    }
    costs_clear(&costs);
    return studies;
}

static bool is_own(const struct dep_survey *survey, uint32_t function)
{
    struct source_frame entry = source_entry(survey->profile, function);
    return entry.file &&
           dep_code_is_own(survey, &profile_function(survey->profile, function)->entry, &entry);
}

static bool is_worth_studying(const struct dep_survey *survey, uint32_t function)
{
    return is_own(survey, function) && !locals_are_optimised(survey->profile, function);
}

GArray *deps_rank(const struct dep_survey *survey)
{
    GArray *ranking = ranking_new();
    for (uint32_t id = 0; id < survey->profile->functions->len; id++) {
        const uint64_t *figures = survey->figures[SUBJECT_FUNCTION][id].values;
        if (survey->has_lines[id] && figures[DEP_SERIAL])
            ranking_add(ranking, (struct rank){ is_worth_studying(survey, id),
                                                (int64_t)(figures[DEP_SERIAL] - figures[DEP_PATH]),
                                                names_function(survey->profile, id), id });
    }
    ranking_sort(ranking);
    return ranking;
}

static int compare_costs(const void *first, const void *second)
{
    const struct loop_advice *a = first;
    const struct loop_advice *b = second;
    return COMPARE(b->figures.values[DEP_SERIAL], a->figures.values[DEP_SERIAL]);
}

static int compare_savings(const void *first, const void *second)
{
    const struct loop_advice *a = first;
    const struct loop_advice *b = second;
    return COMPARE(b->saving, a->saving);
}

GArray *deps_all_loops(struct dep_sources *sources, const GArray *ranking)
{
    GArray *loops = loop_advice_array();
    FOR_EACH_ITEM (const struct rank, rank, ranking) {
        if (!(verdicts_are_guesses(sources->survey->profile) ? is_worth_studying : is_own)(
                sources->survey, rank->index))
            continue;
        g_autoptr(GArray) dependences =
            dependences_of_function(sources->survey, rank->index, false);
        add_loops(loops, sources, rank->index, dependences);
    }
    g_array_sort(loops, compare_costs);
    return loops;
}

GArray *deps_choose_loops(const GArray *loops, bool is_serial)
{
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(struct loop_advice));
    FOR_EACH_ITEM (const struct loop_advice, loop, loops)
        if (is_serial ? loop->verdict == VERDICT_SERIAL ||
                            (loop->verdict == VERDICT_UNKNOWN &&
                             loop->figures.values[DEP_ITERATIONS] > loop->figures.values[DEP_RUNS])
                      : loop->verdict < VERDICT_SERIAL)
            g_array_append_vals(chosen, loop, 1);
    if (is_serial)
        g_array_sort(chosen, compare_savings);
    return chosen;
}

GArray *deps_serial_pairs(struct dep_sources *sources, const struct costs *costs,
                          const GArray *ranking, uint64_t min_instructions)
{
    const struct dep_survey *survey = sources->survey;
    GArray *pairs = serial_pair_array();
    FOR_EACH_ITEM (const struct rank, rank, ranking)
        if (survey->figures[SUBJECT_FUNCTION][rank->index].values[DEP_SERIAL] / 2 >=
                min_instructions &&
            is_own(survey, rank->index))
            serial_pairs_add(pairs, sources, costs, rank->index, min_instructions);
    serial_pairs_sort(pairs);
    return pairs;
}

double deps_parallelism(const struct dep_figures *figures)
{
    return (double)figures->values[DEP_SERIAL] / (double)MAX(figures->values[DEP_PATH], 1);
}
