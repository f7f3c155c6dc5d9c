#include "shell/request/dep_study.h"

#include "shell/profile/locals.h"

bool deps_require(const struct report *report, GError **error)
{
    if (profile_is_merged(report->profile))
        return fail(error, "%s is merged, and has no dependences; choose one with process=PID",
                    report->profile->path);
    if (!profile_has_deps(report->profile))
        return fail(
            error, "no dependences were recorded; use --with=deps, or 'enable deps' while it runs");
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

void dep_study_init(struct dep_study *study, const struct dep_survey *survey,
                    const struct costs *costs, uint32_t function)
{
    struct source_frame entry = source_entry(survey->profile, function);
    *study = (struct dep_study){
        function,
        entry.file,
        entry.line,
        locals_are_optimised(survey->profile, function),
        survey->figures[SUBJECT_FUNCTION][function],
        dependences_of_function(survey, function, false),
    };
    study->loops = loop_verdicts_of(survey, function, study->dependences);
    study->pairs = independence_find(survey, costs, function);
}

void dep_study_clear(struct dep_study *study)
{
    g_array_unref(study->dependences);
    g_array_unref(study->loops);
    g_array_unref(study->pairs);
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
    FOR_EACH_ITEM (const uint32_t, function, functions) {
        struct dep_study study;
        dep_study_init(&study, survey, &costs, *function);
        if (study.is_optimised)
            report_note(
                report,
                "%s was optimised. Registers are not tracked, so dependences are missing and "
                "it looks more parallel than it is. Build its file with -O0.",
                shown_function(survey->profile, study.function));
        g_array_append_val(studies, study);
    }
    costs_clear(&costs);
    return studies;
}

static bool is_worth_studying(const struct dep_survey *survey, uint32_t function)
{
    struct source_frame entry = source_entry(survey->profile, function);
    return entry.file &&
           own_code_has(survey->own, &profile_function(survey->profile, function)->entry, &entry) &&
           !locals_are_optimised(survey->profile, function);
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
    const struct loop_verdict *a = first;
    const struct loop_verdict *b = second;
    return COMPARE(b->figures.values[DEP_SERIAL], a->figures.values[DEP_SERIAL]);
}

GArray *deps_parallel_loops(const struct dep_survey *survey, const GArray *ranking)
{
    GArray *parallel = g_array_new(FALSE, FALSE, sizeof(struct loop_verdict));
    FOR_EACH_ITEM (const struct rank, rank, ranking) {
        if (!is_worth_studying(survey, rank->index))
            break;
        g_autoptr(GArray) dependences = dependences_of_function(survey, rank->index, false);
        g_autoptr(GArray) loops = loop_verdicts_of(survey, rank->index, dependences);
        FOR_EACH_ITEM (const struct loop_verdict, loop, loops)
            if (loop->verdict < VERDICT_SERIAL)
                g_array_append_vals(parallel, loop, 1);
    }
    g_array_sort(parallel, compare_costs);
    return parallel;
}

double deps_parallelism(const struct dep_figures *figures)
{
    return (double)figures->values[DEP_SERIAL] / (double)MAX(figures->values[DEP_PATH], 1);
}
