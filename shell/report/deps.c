/* `deps`: what could run in parallel, in one function or in the whole program. */
#include "shell/profile/locals.h"
#include "shell/report/report_list.h"
#include "shell/request/dep_tables.h"
#include "shell/request/source_text.h"

enum {
    DEFAULT_PAIRS = 10,
    DEFAULT_OPPORTUNITIES = 10,
    DEFAULT_DEPENDENCES = 40,
    DEFAULT_CHANNELS = 3,
    DEFAULT_SERIAL_PAIRS = 5,
    DEFAULT_BLOCKERS = 5,
    MAX_TRACKS = 12,
    TRACK_WIDTH = 2,
    /* A longer stretch in which no arrow ends is skipped. */
    MAX_PLAIN_LINES = 8,
};

/* The arrows from one line, which share a track. */
struct bundle {
    int from;
    int first;
    int last;
    int track;
};

static int compare_bundles(const void *first, const void *second)
{
    const struct bundle *a = first;
    const struct bundle *b = second;
    return COMPARE(a->last - a->first, b->last - b->first) ?: COMPARE(a->from, b->from);
}

/* Short ones get the tracks next to the text. Returns how many tracks there are. */
static int lay_tracks(GArray *bundles)
{
    g_array_sort(bundles, compare_bundles);
    int n_tracks = 0;
    FOR_EACH_ITEM (struct bundle, bundle, bundles) {
        unsigned taken = 0;
        for (const struct bundle *other = (void *)bundles->data; other < bundle; other++)
            if (other->first <= bundle->last && bundle->first <= other->last &&
                other->track < MAX_TRACKS)
                taken |= 1U << other->track;
        bundle->track = __builtin_ctz(~taken);
        n_tracks = MAX(n_tracks, bundle->track + 1);
    }
    return n_tracks;
}

static GArray *find_bundles(const struct dep_study *study)
{
    GArray *bundles = g_array_new(FALSE, FALSE, sizeof(struct bundle));
    struct bundle *bundle = NULL;
    FOR_EACH_ITEM (const struct dependence, dependence, study->dependences) {
        int from = dependence->from;
        if (!dependence_matters(dependence) || from == dependence->to)
            continue;
        guint place = bundles->len - (bundle && bundle->from == from);
        bundle = ARRAY_ITEM(bundles, struct bundle, place, from, from, from);
        bundle->first = MIN(bundle->first, dependence->to);
        bundle->last = MAX(bundle->last, dependence->to);
    }
    return bundles;
}

static bool has_arrow(const struct dep_study *study, int from, int to)
{
    FOR_EACH_ITEM (const struct dependence, dependence, study->dependences)
        if (dependence->from == from && dependence->to == to && dependence_matters(dependence))
            return true;
    return false;
}

static char *draw_gutter(const struct dep_study *study, const GArray *bundles, int n_tracks,
                         int line)
{
    int width = n_tracks * TRACK_WIDTH + 1;
    char *gutter = g_strnfill((gsize)width, ' ');
    int leftmost = width;
    FOR_EACH_ITEM (const struct bundle, bundle, bundles) {
        if (line < bundle->first || line > bundle->last || bundle->track >= n_tracks)
            continue;
        int at = (n_tracks - 1 - bundle->track) * TRACK_WIDTH;
        bool ends_here = line != bundle->from && has_arrow(study, bundle->from, line);
        gutter[at] = (char)(line == bundle->from ? 'o' : ends_here ? '+' : '|');
        leftmost = ends_here ? MIN(leftmost, at) : leftmost;
    }
    for (int at = leftmost; at < width; at++)
        if (gutter[at] == ' ')
            gutter[at] = at == width - 1 ? '>' : '-';
    return gutter;
}

/* `RAW 13 14*, WAR 15` */
static char *list_sources(const struct dep_study *study, int line)
{
    GString *text = g_string_new("");
    for (enum dep_kind kind = DEP_RAW; kind < N_DEP_KINDS; kind++) {
        bool is_first = true;
        FOR_EACH_ITEM (const struct dependence, dependence, study->dependences) {
            if (dependence->to != line || dependence->kind != kind ||
                !dependence_matters(dependence))
                continue;
            if (is_first)
                g_string_append_printf(text, "%s%s", text->len ? ", " : "", dep_kind_names[kind]);
            g_string_append_printf(text, " %d%s", dependence->from,
                                   dependence->is_carried ? "*" : "");
            is_first = false;
        }
    }
    return g_string_free(text, FALSE);
}

static int compare_numbers(const void *first, const void *second)
{
    return *(const int *)first - *(const int *)second;
}

/* Ascending, with repeats. */
static GArray *find_notable_lines(const struct dep_study *study)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(int));
    g_array_append_val(lines, study->line);
    FOR_EACH_ITEM (const struct dependence, dependence, study->dependences)
        g_array_append_vals(lines, (int[]){ dependence->from, dependence->to }, 2);
    FOR_EACH_ITEM (const struct call_pair, pair, study->pairs)
        g_array_append_vals(lines, (int[]){ pair->first.line, pair->second.line }, 2);
    g_array_sort(lines, compare_numbers);
    return lines;
}

/* The function's source, with its dependences as arrows beside it. */
static void show_arrows(struct report *report, const struct dep_study *study)
{
    g_autoptr(GPtrArray) source = source_text_read(report, study->file);
    g_autoptr(GArray) bundles = find_bundles(study);
    int n_tracks = lay_tracks(bundles);
    if (n_tracks > MAX_TRACKS)
        report_note(report, "There was no room for the longest arrows; 'depends on' has them all.");
    g_autoptr(GArray) lines = find_notable_lines(study);
    static const struct column columns[] = {
        { NULL, "depends on", COLUMN_TEXT },
        { NULL, "", COLUMN_TEXT },
        { NULL, "line", COLUMN_NUMBER },
        { NULL, "source", COLUMN_TEXT },
        { 0 },
    };
    struct table *table = REPORT_TABLE(report, NULL, columns, .has_gap = true);
    int next = MAX(g_array_index(lines, int, 0) - 1, 1);
    FOR_EACH_ITEM (const int, last, lines) {
        if (*last - next > MAX_PLAIN_LINES) {
            table_add_remark(table, "line", "...");
            next = *last - 1;
        }
        for (; next <= *last && next < G_MAXINT; next++) {
            g_autofree char *sources = list_sources(study, next);
            g_autofree char *gutter = draw_gutter(study, bundles, MIN(n_tracks, MAX_TRACKS), next);
            g_autofree char *text = source_text_expand_tabs(source_text_line(source, next));
            TABLE_ROW(table, 0, cell_text(sources), cell_text(n_tracks ? gutter : ""),
                      { (uint64_t)next }, cell_text(text));
        }
    }
}

/* Those that a loop carries come before others. People see minor ones only `with_minor`. */
static void show_dependences(struct report *report, const char *function, const GArray *dependences,
                             bool with_minor)
{
    with_minor |= !request_is_for_people(report->request);
    g_autoptr(GArray) ranking = ranking_new();
    for (guint i = 0; i < dependences->len; i++) {
        const struct dependence *each = dependence_at(dependences, i);
        if (with_minor || dependence_matters(each))
            ranking_add(ranking, (struct rank){ 2 * dependence_matters(each) + each->is_carried,
                                                (int64_t)each->count, .index = i });
    }
    ranking_sort(ranking);
    guint n_shown = report_limit(report, ranking->len, DEFAULT_DEPENDENCES);
    g_autofree bool *is_shown = g_new0(bool, dependences->len + 1);
    for (guint place = 0; place < n_shown; place++)
        is_shown[ranking_index(ranking, place)] = true;
    if (function)
        report_paragraph(
            report, "\n%s",
            ranking->len
                ? "Dependences (above, they run from o to >, and * marks one that a loop carries)"
                : "No line must wait for another.");
    guint max_channels = report->request->options[OPTION_LIMIT] ? G_MAXUINT : DEFAULT_CHANNELS;
    report_add(report, deps_dependence_table(report->profile, function, dependences, is_shown,
                                             max_channels, false))
        ->n_omitted = ranking->len - n_shown;
    if (ranking->len < dependences->len)
        report_paragraph(report,
                         "(%s more through parameters, loop counters and reused local variables; "
                         "limit=all shows them)",
                         text_count(dependences->len - ranking->len).text);
}

static struct advice_layout lay_out(const struct report *report, uint64_t total, guint n_rows,
                                    guint default_for_people)
{
    const struct request *request = report->request;
    return (struct advice_layout){ total, !request->arguments[0],
                                   report_limit(report, n_rows, default_for_people),
                                   request_is(request, OPTION_LIMIT, "all") ? G_MAXUINT
                                                                            : DEFAULT_BLOCKERS };
}

static struct table *show_loops(struct report *report, const char *key, const GArray *loops,
                                uint64_t total, guint default_for_people)
{
    struct advice_layout layout = lay_out(report, total, loops->len, default_for_people);
    return report_add(report, loop_table(key, loops, &layout));
}

static void show_serial_pairs(struct report *report, const GArray *pairs, uint64_t total)
{
    struct advice_layout layout = lay_out(report, total, pairs->len, DEFAULT_SERIAL_PAIRS);
    report_add(report, serial_pair_table(report->profile, pairs, &layout));
}

static void show_study(struct report *report, const struct dep_survey *survey,
                       const struct dep_study *study, uint64_t total)
{
    const struct profile *profile = report->profile;
    g_autofree char *position = source_position(study->file, study->line);
    report_heading(report, "Dependences in %s (%s)%s", shown_function(profile, study->function),
                   position, study->is_optimised ? ", which was optimised" : "");
    struct table *table = report_add(report, deps_function_table(0));
    table->sentence = "{serial} instructions in {calls} call{s}; critical path {critical_path}; "
                      "parallelism {parallelism}";
    deps_add_function(table, survey, study->function);
    if (request_is_for_people(report->request))
        show_arrows(report, study);
    show_dependences(report, shown_function(profile, study->function), study->dependences,
                     request_is(report->request, OPTION_LIMIT, "all"));
    show_loops(report, "loops", study->loops, total, G_MAXUINT)->title = "Loops";
    g_autoptr(GArray) serial = deps_choose_loops(study->loops, true);
    if (!request_is_for_people(report->request))
        show_loops(report, "serial_loops", serial, total, G_MAXUINT);
    table_cut(report_add(report, deps_pair_table(profile, study)),
              report_limit(report, study->pairs->len, DEFAULT_PAIRS));
    show_serial_pairs(report, study->serial_pairs, total);
}

static void show_advice(struct report *report, const struct dep_survey *survey,
                        const struct costs *costs, const GArray *ranking)
{
    g_auto(owned_dep_sources) sources;
    dep_sources_init(&sources, report, survey);
    g_autoptr(GArray) all = deps_all_loops(&sources, ranking);
    for (int is_serial = 0; is_serial < 2; is_serial++) {
        g_autoptr(GArray) loops = deps_choose_loops(all, is_serial);
        show_loops(report, is_serial ? "serial_loops" : "loops", loops, costs->total,
                   DEFAULT_OPPORTUNITIES)
            ->title = loop_table_titles[is_serial];
    }
    g_autoptr(GArray) pairs =
        deps_serial_pairs(&sources, costs, ranking, costs->total / MIN_PAIR_SHARE);
    show_serial_pairs(report, pairs, costs->total);
}

static void show_program(struct report *report, const struct dep_survey *survey,
                         const struct costs *costs)
{
    g_autoptr(GArray) ranking = deps_rank(survey);
    if (!ranking->len)
        report_note(report, "No function that ran has line information; build with -O0 -g.");
    /* The verdicts on loops hold for optimised code, and critical paths do not. */
    bool has_loops_first =
        ranking->len && locals_are_optimised(report->profile, ranking_index(ranking, 0));
    if (has_loops_first) {
        show_advice(report, survey, costs, ranking);
        report_paragraph(report, "\n");
    }
    report_heading(report, "What running each function's own lines in parallel could save");
    struct table *functions = report_add(report, deps_function_table(costs->total));
    guint n_shown = report_limit(report, ranking->len, DEFAULT_OPPORTUNITIES);
    functions->is_main = true;
    functions->n_omitted = ranking->len - n_shown;
    for (guint place = 0; place < n_shown; place++) {
        deps_add_function(functions, survey, ranking_index(ranking, place));
        if (locals_are_optimised(report->profile, ranking_index(ranking, place)))
            report_note(report, "Registers are not tracked between lines, so the critical path of "
                                "an optimised function looks shorter than it is, and those come "
                                "last. The verdicts on loops hold.");
    }
    if (!has_loops_first)
        show_advice(report, survey, costs, ranking);

    g_autoptr(GArray) events = dependences_of_events(survey);
    if (events->len)
        report_paragraph(report,
                         "\nEvents (one that depends on itself needs an earlier occurrence)");
    else if (report->profile->event_names->len)
        report_paragraph(report, "\nNo event depends on another, or on the code between them.");
    show_dependences(report, NULL, events, true);
}

static bool report_deps(struct report *report, GError **error)
{
    if (!deps_require(report, error))
        return false;
    g_auto(owned_dep_survey) survey;
    deps_survey(report, &survey);
    const char *wanted = report->request->arguments[0];
    g_autoptr(GArray) studies = wanted ? deps_studies(report, &survey, wanted, error) : NULL;
    struct costs costs;
    report_costs(report, &costs);
    if (!wanted)
        show_program(report, &survey, &costs);
    for (guint i = 0; studies && i < studies->len; i++) {
        if (i)
            report_paragraph(report, "\n");
        show_study(report, &survey, &g_array_index(studies, struct dep_study, i), costs.total);
    }
    costs_clear(&costs);
    return !wanted || studies;
}

const struct command deps_command = {
    "deps",
    COMMAND_REPORT,
    "[FUNCTION] [RANGE]",
    "data dependences: what could run in parallel",
    "Alone, it ranks functions and loops, and relates events. Build with -g; -O0 gives the most "
    "verdicts.",
    "deps\ndeps merge_sort limit=all\nexport dot sort.dot deps=merge_sort",
    .syntax = { OPTION_BIT(OPTION_THREAD) | OPTION_BIT(OPTION_PROCESS) | TAKES_FORMAT |
                    TAKES_LIMIT | OPTION_BIT(OPTION_NAMES),
                0, 1, 1 },
    .report = report_deps,
    .completions = { "FUNCTION" }
};
