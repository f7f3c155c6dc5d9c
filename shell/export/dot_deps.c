/* The dependences between a function's lines, or between events, for Graphviz. */
#include "shell/base/arrays.h"
#include "shell/export/export.h"
#include "shell/export/labels.h"
#include "shell/request/dep_study.h"
#include "shell/request/source_text.h"

#include <string.h>

enum {
    MAX_NAMED_CHANNELS = 3
};

static bool means_events(const struct report *report)
{
    const char *wanted = report->request->options[OPTION_DEPS];
    g_autofree bool *is_function = names_match(report->profile, wanted, NULL);
    return strcmp(wanted, "events") == 0 && !is_function;
}

bool export_dot_check(const struct report *report, GError **error)
{
    if (!report->request->options[OPTION_DEPS])
        return true;
    if (!deps_require(report, error))
        return false;
    if (means_events(report))
        return report->profile->event_names->len || fail(error, "the run had no events");
    g_auto(owned_dep_survey) survey = { 0 };
    dep_survey_init(&survey, &report->selection);
    g_autoptr(GArray) functions = deps_find(&survey, report->request->options[OPTION_DEPS], error);
    return functions != NULL;
}

static void write_edge(const struct dependence *dependence, guint graph, FILE *out)
{
    static const char *const colours[N_DEP_KINDS] = { "red3", "blue3", "gray40" };
    fprintf(out, "  n%u_%d -> n%u_%d [color=%s, fontcolor=%s%s, label=\"%s %s%s\\n", graph,
            dependence->from, graph, dependence->to, colours[dependence->kind],
            colours[dependence->kind], dependence->is_carried ? ", style=dashed" : "",
            dep_kind_names[dependence->kind], text_count(dependence->count).text,
            dependence->is_carried ? ", carried" : "");
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < dependence->channels->len; i++) {
        const char *name = channel_at(dependence, i)->name;
        if (g_hash_table_add(named, (void *)name) && g_hash_table_size(named) <= MAX_NAMED_CHANNELS)
            dot_write_text(name, out);
    }
    fprintf(out, "%s\"];\n", g_hash_table_size(named) > MAX_NAMED_CHANNELS ? "..." : "");
}

static void write_events(const struct dep_survey *survey, FILE *out)
{
    g_autoptr(GArray) dependences = dependences_of_events(survey);
    guint n_events = MIN(survey->profile->event_names->len, DEP_MAX_EVENTS + 1);
    g_autofree bool *is_used = g_new0(bool, 2 * survey->profile->event_names->len + 1);
    for (guint i = 0; i < dependences->len; i++) {
        is_used[dependence_at(dependences, i)->from] = true;
        is_used[dependence_at(dependences, i)->to] = true;
        write_edge(dependence_at(dependences, i), 0, out);
    }
    for (int node = 0; node <= (int)(2 * n_events); node++) {
        if (node % 2 == 0 && !is_used[node])
            continue;
        fprintf(out, "  n0_%d [%slabel=\"", node, node % 2 ? "" : "fillcolor=white, ");
        dot_write_text(dep_event_node_name(survey->profile, node), out);
        fputs("\"];\n", out);
    }
}

static void write_line(const GPtrArray *source, GHashTable *written, guint graph, int line,
                       FILE *out)
{
    if (!g_hash_table_add(written, GINT_TO_POINTER(line)))
        return;
    const char *text = source_text_line(source, line);
    g_autofree char *label =
        g_strdup_printf("%d: %s", line, text ? text + strspn(text, " \t") : "");
    fprintf(out, "  n%u_%d [label=\"", graph, line);
    dot_write_text(label, out);
    fputs("\"];\n", out);
}

static void write_function(struct report *report, struct short_names *labels,
                           const struct dep_study *study, guint graph, FILE *out)
{
    g_autoptr(GPtrArray) source = source_text_read(report, study->file);
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    fprintf(out, "subgraph cluster%u {\n  label=\"", graph);
    dot_write_text(labels_function(labels, report->profile, study->function), out);
    fprintf(out, "parallelism %.2f%s\";\n", deps_parallelism(&study->figures),
            study->is_optimised ? "; optimised, so dependences are missing" : "");
    FOR_EACH_ITEM (const struct dependence, dependence, study->dependences) {
        if (!dependence_matters(dependence))
            continue;
        write_line(source, written, graph, dependence->from, out);
        write_line(source, written, graph, dependence->to, out);
        write_edge(dependence, graph, out);
    }
    FOR_EACH_ITEM (const struct call_pair, pair, study->pairs) {
        write_line(source, written, graph, pair->first.line, out);
        write_line(source, written, graph, pair->second.line, out);
    }
    fputs("}\n", out);
}

void export_dot_deps(struct report *report, FILE *out)
{
    g_auto(owned_dep_survey) survey = { 0 };
    deps_survey(report, &survey);
    fputs("digraph dependences {\n  graph [fontname=\"sans-serif\"];\n"
          "  node [fontname=monospace, shape=box, style=\"filled,rounded\", fillcolor=linen];\n"
          "  edge [fontname=\"sans-serif\", fontsize=10];\n",
          out);
    if (means_events(report)) {
        write_events(&survey, out);
    } else {
        g_autoptr(owned_short_names) labels = labels_new(report, false);
        g_autoptr(GArray) studies =
            deps_studies(report, &survey, report->request->options[OPTION_DEPS], NULL);
        for (guint i = 0; i < studies->len; i++)
            write_function(report, labels, &g_array_index(studies, struct dep_study, i), i, out);
    }
    fputs("}\n", out);
}
