/* The page's dependences: the tables of `deps` for the most promising functions, and source. */
#include "shell/export/html/files.h"
#include "shell/export/html/page.h"
#include "shell/render/render.h"
#include "shell/request/dep_tables.h"
#include "shell/request/source_text.h"

enum {
    MAX_FUNCTIONS = 100,
    MAX_PAIRS = 50,
    MAX_LOOPS = 50,
    MAX_BLOCKERS = 10,
};

/* People see those that bind. */
static struct table *dependence_table(const struct profile *profile, const char *function,
                                      const GArray *dependences)
{
    g_autofree bool *is_shown = g_new(bool, dependences->len + 1);
    for (guint i = 0; i < dependences->len; i++)
        is_shown[i] = !function || !dependence_at(dependences, i)->is_minor;
    return deps_dependence_table(profile, function, dependences, is_shown, G_MAXUINT, true);
}

static json_t *study_json(struct page *page, const struct dep_study *study, uint64_t total)
{
    struct report *report = page->report;
    const char *name = names_function(report->profile, study->function);
    struct table *dependences = dependence_table(report->profile, name, study->dependences);
    struct advice_layout layout = { total, false, study->loops->len, MAX_BLOCKERS, true };
    struct table *loops = loop_table("loops", study->loops, &layout);
    layout.n_rows = MIN(study->serial_pairs->len, MAX_PAIRS);
    struct table *serial_pairs = serial_pair_table(report->profile, study->serial_pairs, &layout);
    struct table *pairs = deps_pair_table(report->profile, study);
    dependences->title = "Dependences";
    loops->title = "Loops";
    table_cut(pairs, MIN(study->pairs->len, MAX_PAIRS));

    json_t *texts = json_object();
    json_t *made = json_pack("{so so sb}", "text", texts, "line", json_line(study->line),
                             "isOptimised", study->is_optimised);
    /* The arrows are drawn from what scripts get. */
    render_json_into(made, dependences);
    json_object_set_new(made, "tables",
                        json_pack("[o o o o]", page_table(page, loops), page_table(page, pairs),
                                  page_table(page, serial_pairs), page_table(page, dependences)));
    g_autoptr(GPtrArray) source = source_text_read(report, study->file);
    page_add_text_near(texts, source, study->line);
    FOR_EACH_ITEM (const struct dependence, dependence, study->dependences) {
        page_add_text_near(texts, source, dependence->from);
        page_add_text_near(texts, source, dependence->to);
    }
    for (guint i = 0; i < MIN(study->pairs->len, MAX_PAIRS); i++) {
        const struct call_pair *pair = &g_array_index(study->pairs, struct call_pair, i);
        page_add_text_near(texts, source, pair->first.line);
        page_add_text_near(texts, source, pair->second.line);
    }
    return made;
}

static void add_loops(struct page *page, struct dep_sources *sources, const GArray *ranking,
                      uint64_t total)
{
    g_autoptr(GArray) all = deps_all_loops(sources, ranking);
    for (int is_serial = 0; is_serial < 2; is_serial++) {
        g_autoptr(GArray) loops = deps_choose_loops(all, is_serial);
        struct advice_layout layout = { total, true, MIN(loops->len, MAX_LOOPS), MAX_BLOCKERS,
                                        true };
        page_add_table(page, loop_table_titles[is_serial], loop_table("loops", loops, &layout));
    }
}

void page_add_deps(struct page *page)
{
    struct report *report = page->report;
    g_autoptr(GError) refusal = NULL;
    if (!deps_require(report, &refusal)) {
        if (profile_has_deps(report->profile))
            report_note(report, "The page leaves out dependences: %s.", refusal->message);
        return;
    }
    g_auto(owned_dep_survey) survey = { 0 };
    deps_survey(report, &survey);
    struct costs costs;
    costs_init(&costs, &report->selection);
    g_auto(owned_dep_sources) sources = { 0 };
    dep_sources_init(&sources, report, &survey);
    json_t *deps = json_object();
    json_object_set_new(page->data, "deps", deps);
    json_t *studies = page_list(deps, "studies");
    struct table *functions = deps_function_table(0);
    g_autoptr(GArray) ranking = deps_rank(&survey);
    for (guint place = 0; place < MIN(ranking->len, MAX_FUNCTIONS); place++) {
        struct dep_study study;
        dep_study_init(&study, &sources, &costs, ranking_index(ranking, place));
        json_array_append_new(studies, study_json(page, &study, costs.total));
        deps_add_function(functions, &survey, study.function);
        dep_study_clear(&study);
    }
    json_object_set_new(deps, "functions", page_table(page, functions));
    if (ranking->len > MAX_FUNCTIONS)
        report_note(report,
                    "The page has the dependences of the %d most promising of %s functions.",
                    MAX_FUNCTIONS, text_count(ranking->len).text);
    g_autoptr(GArray) events = dependences_of_events(&survey);
    page_add_table(page, "Dependences between events",
                   dependence_table(report->profile, NULL, events));
    add_loops(page, &sources, ranking, costs.total);
    costs_clear(&costs);
}
