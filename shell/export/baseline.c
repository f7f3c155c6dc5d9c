/* `export baseline`. Nothing in it may differ between equal runs: no time, process, path or
 * address. Lines are in the order of names, and are not aligned, so that a change touches only its
 * own. */
#include "shell/export/export.h"
#include "shell/query/comparison.h"
#include "shell/request/metrics.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* For each way in which a function can be costly: how many, and with one in how many of the
     * total. */
    DEFAULT_FUNCTIONS = 25,
    MIN_SHARE = 200,
};

struct writer {
    const struct comparison *comparison;
    struct metric_list metrics;
    /* For each of those. */
    struct changes *changes;
    FILE *out;
};

bool export_baseline_check(const struct report *report, GError **error)
{
    const struct profile *profile = report->profile;
    const uint64_t *tallies = profile_moment(profile, report->selection.to)->tallies;
    if (profile->gaps.wrapper.work != WORK_IN_THIS_FILE)
        return fail(error, "%s is of the wrapper %s, without what it ran, so it is no baseline",
                    profile->path, profile->gaps.wrapper.name);
    return !(tallies[TALLY_COUNTING_GIVEN_UP] | tallies[TALLY_HEAP_GIVEN_UP] |
             tallies[TALLY_CONTEXTS_GIVEN_UP] | tallies[TALLY_ANALYSES_GIVEN_UP]) ||
           fail(error, "%s ran short of memory and gave up work, so it is no baseline",
                profile->path);
}

static bool is_asked_for(const struct request *request, const struct metric *metric)
{
    return metric == request->metric || metric_list_has(&request->shown, metric);
}

static bool has_total(const struct report *report, const struct metric *metric)
{
    return metric_is_recorded(metric, report->profile) &&
           (!g_str_equal(metric_unit(metric), "nanoseconds") ||
            is_asked_for(report->request, metric));
}

static bool has_rows(const struct report *report, const struct metric *metric)
{
    const struct request *request = report->request;
    bool is_usual = metric->source == SOURCE_HEAP || metric->is_headline ||
                    (metric->source == SOURCE_LEAKS && metric->part == LEAK_DEFINITE);
    return has_total(report, metric) &&
           (metric->source == SOURCE_COSTS || is_asked_for(request, metric) || request->shows_all ||
            (is_usual && !request->options[OPTION_SHOW]));
}

static void append_word(GString *line, const char *key, const char *value)
{
    g_autofree char *word = g_strconcat(key, value, NULL);
    g_autofree char *quoted = value ? baseline_quote(word) : NULL;
    if (quoted)
        g_string_append_printf(line, " %s", quoted);
}

static void write_options(const struct report *report, FILE *out)
{
    const struct request *request = report->request;
    g_autoptr(GString) line = g_string_new("");
    append_word(line, "", request->ranges[0]);
    append_word(line, "under=", request->options[OPTION_UNDER]);
    append_word(line, "event=", request->options[OPTION_EVENT]);
    append_word(line, "occurrence=", request->options[OPTION_OCCURRENCE]);
    append_word(line, "thread=", request->options[OPTION_THREAD]);
    append_word(line, "last=", request->options[OPTION_LAST]);
    append_word(line, "inlined=", report->selection.expands_inlined ? "on" : NULL);
    append_word(line, "regions=", request->view.regroups_regions ? "on" : NULL);
    for (const char *const *pattern = request->view.hidden; *pattern; pattern++)
        append_word(line, "hide=", *pattern);
    for (const char *const *pattern = request->view.kept; *pattern; pattern++)
        append_word(line, "keep=", *pattern);
    if (line->len)
        fprintf(out, "options%s\n", line->str);
}

static int compare_lines(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

/* Equal lines are written once, and with `counts` followed by how many they were. */
static void write_sorted(GPtrArray *lines, bool counts, FILE *out)
{
    g_ptr_array_sort(lines, compare_lines);
    for (guint first = 0, end = 0; first < lines->len; first = end) {
        while (end < lines->len && g_str_equal(lines->pdata[first], lines->pdata[end]))
            end++;
        fputs(lines->pdata[first], out);
        if (counts)
            fprintf(out, " %u", end - first);
        fputc('\n', out);
    }
}

static void write_run(const struct profile *profile, FILE *out)
{
    g_autofree char *cpu = baseline_quote(profile->cpu);
    fprintf(out, "cpu %s\n%s", cpu, profile->has_pages_as_heap ? "pages-as-heap\n" : "");
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_ITEM (const struct process_row, row, profile->processes)
        g_ptr_array_add(
            lines, g_strdup_printf("ending %s %d", baseline_endings[row->end], row->exit_status));
    if (!profile_is_merged(profile))
        fprintf(out, "ending %s %d\n", baseline_endings[profile->end], profile->exit_status);
    write_sorted(lines, true, out);
}

static void append_figure(GString *line, const struct metric *metric, struct baseline_figure figure)
{
    if (figure.inclusive)
        g_string_append_printf(line, " %s=%" PRIu64, metric->name, figure.inclusive);
    if (figure.inclusive && figure.self != figure.inclusive)
        g_string_append_printf(line, "/%" PRIu64, figure.self);
}

static void write_events(const struct writer *writer)
{
    const GPtrArray *names = writer->comparison->event_names;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (guint event = 0; event < names->len; event++) {
        GString *line = g_string_new("event");
        append_word(line, "", names->pdata[event]);
        for (size_t i = 0; i < writer->metrics.n_items; i++) {
            uint64_t amount = writer->changes[i].by_event[event].of[NEW];
            append_figure(line, writer->metrics.items[i],
                          (struct baseline_figure){ amount, amount });
        }
        g_ptr_array_add(lines, g_string_free(line, FALSE));
    }
    write_sorted(lines, false, writer->out);
}

static struct baseline_figure figure_of(const struct writer *writer, size_t place, uint32_t group)
{
    const struct changes *changes = &writer->changes[place];
    bool is_calls = writer->metrics.items[place] == metric_get(METRIC_CALLS);
    return (struct baseline_figure){ (is_calls ? changes->self : changes->inclusive)[group].of[NEW],
                                     changes->self[group].of[NEW] };
}

static void choose_costliest(const struct writer *writer, const struct change *figures,
                             uint64_t least, guint limit, bool *is_chosen)
{
    const struct pairing *pairing = &writer->comparison->pairing;
    g_autoptr(GArray) ranking = ranking_new();
    for (uint32_t group = N_PSEUDO_FUNCTIONS; group < pairing->groups->len; group++)
        if (figures[group].of[NEW] > least)
            ranking_add(ranking, (struct rank){ (int64_t)figures[group].of[NEW], 0,
                                                pairing_name(pairing, group), group });
    ranking_sort(ranking);
    for (guint place = 0; place < MIN(ranking->len, limit); place++)
        is_chosen[ranking_index(ranking, place)] = true;
}

static bool *choose_functions(const struct writer *writer, const struct request *request)
{
    bool *is_chosen = g_new0(bool, writer->comparison->pairing.groups->len + 1);
    guint limit = request_count(request, OPTION_LIMIT, DEFAULT_FUNCTIONS);
    for (size_t i = 0; i < writer->metrics.n_items; i++) {
        const struct metric *metric = writer->metrics.items[i];
        const struct changes *changes = &writer->changes[i];
        uint64_t least = request->options[OPTION_LIMIT] ? 0 : changes->total.of[NEW] / MIN_SHARE;
        if (metric == request->metric || metric == metric_find("allocated", NULL) ||
            limit == G_MAXUINT) {
            choose_costliest(writer, changes->self, least, limit, is_chosen);
            choose_costliest(writer, changes->inclusive, least, limit, is_chosen);
        }
    }
    return is_chosen;
}

static char *function_line(const struct writer *writer, uint32_t group)
{
    g_autofree char *key = pairing_portable_key(&writer->comparison->pairing, group);
    char *library = strrchr(key, '\n');
    *library++ = '\0';
    GString *line = g_string_new("function");
    append_word(line, "", key);
    append_word(line, "", *library ? "in" : NULL);
    append_word(line, "", *library ? library : NULL);
    append_word(line, "",
                writer->changes->doubts[group] & (DOUBT_SELF | DOUBT_INCLUSIVE) ? "estimated"
                                                                                : NULL);
    for (size_t i = 0; i < writer->metrics.n_items; i++)
        append_figure(line, writer->metrics.items[i], figure_of(writer, i, group));
    return g_string_free(line, FALSE);
}

static void write_functions(const struct writer *writer, const bool *is_chosen)
{
    guint n_groups = writer->comparison->pairing.groups->len;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t group = N_PSEUDO_FUNCTIONS; group < n_groups; group++)
        if (is_chosen[group])
            g_ptr_array_add(lines, function_line(writer, group));
    fputs("\n# Costs are inclusive/self, or one figure where those are equal.\n", writer->out);
    write_sorted(lines, false, writer->out);

    g_autoptr(GString) line = g_string_new("unlisted");
    for (size_t i = 0; i < writer->metrics.n_items; i++) {
        struct baseline_figure most = { 0 };
        for (uint32_t group = N_PSEUDO_FUNCTIONS; group < n_groups; group++) {
            struct baseline_figure figure = is_chosen[group] ? most : figure_of(writer, i, group);
            most = (struct baseline_figure){ MAX(most.inclusive, figure.inclusive),
                                             MAX(most.self, figure.self) };
        }
        append_figure(line, writer->metrics.items[i], most);
    }
    fprintf(writer->out, "\n# No other function has more than this.\n%s\n", line->str);
}

void export_baseline(struct report *report, FILE *out)
{
    struct comparison comparison;
    comparison_init_portable(&comparison, &report->selection);
    struct writer writer = { &comparison, .out = out };
    fputs(BASELINE_START " " BASELINE_VERSION "\n", out);
    write_run(report->profile, out);
    write_options(report, out);
    fputc('\n', out);
    g_autoptr(GString) names = g_string_new("metrics");
    FOR_EACH_METRIC (metric) {
        if (!has_total(report, metric))
            continue;
        report_note_metric(report, metric);
        fprintf(out, "total %s=%" PRIu64 "\n", metric->name,
                metric_total(metric, &report->selection));
        if (has_rows(report, metric)) {
            metric_list_add(&writer.metrics, metric);
            append_word(names, "", metric->name);
        }
    }
    fprintf(out, "\n# Events and functions have these; a figure that is left out is 0.\n%s\n",
            names->str);
    g_autofree struct changes *changes = writer.changes =
        g_new(struct changes, writer.metrics.n_items);
    for (size_t i = 0; i < writer.metrics.n_items; i++)
        changes_init(&changes[i], &comparison, writer.metrics.items[i]);
    write_events(&writer);
    g_autofree bool *is_chosen = choose_functions(&writer, report->request);
    write_functions(&writer, is_chosen);
    fputs("end\n", out);
    for (size_t i = 0; i < writer.metrics.n_items; i++)
        changes_clear(&changes[i]);
    comparison_clear(&comparison);
}
