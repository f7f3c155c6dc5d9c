/* `export`: writes a file for another viewer, and says where it went. */
#include "shell/report/export.h"

#include "shell/base/output.h"
#include "shell/export/export.h"
#include "shell/export/program_files.h"
#include "shell/request/selecting.h"

#include <string.h>
#include <unistd.h>

enum {
    OF_EVERY_FORMAT = TAKES_FILTERS | TAKES_PATHS,
    METRIC = OPTION_BIT(OPTION_METRIC),
};

static void export_page(struct report *report, FILE *out)
{
    static const struct command *const reports[] = { &top_command,    &calls_command,
                                                     &heap_command,   &accesses_command,
                                                     &events_command, NULL };
    export_html(report, reports, out);
}

static void export_graph(struct report *report, FILE *out)
{
    (report->request->options[OPTION_DEPS] ? export_dot_deps : export_dot)(report, out);
}

const struct exporter exporters[] = {
    { "html", "a browser", export_page, METRIC | TAKES_LIMIT, NULL, true },
    { "callgrind", "KCachegrind and callgrind_annotate", export_callgrind,
      TAKES_METRICS | OPTION_BIT(OPTION_BY) | OPTION_BIT(OPTION_SPLIT), NULL, true },
    { "massif", "massif-visualizer and ms_print", export_massif, 0, report_require_time },
    { "dhat", "dh_view.html", export_dhat },
    { "pprof", "pprof and speedscope", export_pprof, METRIC, NULL, true },
    { "folded", "flamegraph.pl and speedscope", export_folded, METRIC, NULL, true },
    { "trace", "Perfetto and speedscope", export_trace, TAKES_METRICS, report_require_time },
    { "dot", "Graphviz", export_graph, METRIC | TAKES_LIMIT | OPTION_BIT(OPTION_DEPS),
      export_dot_check, true },
    { "baseline", "livegrind diff, as OLD", export_baseline, TAKES_METRICS | TAKES_LIMIT,
      export_baseline_check, true },
    { 0 },
};

static const struct exporter *exporter_find(const char *format, GError **error)
{
    g_autoptr(GString) known = g_string_new("");
    for (const struct exporter *exporter = exporters; exporter->format; exporter++) {
        if (strcmp(exporter->format, format) == 0)
            return exporter;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", exporter->format);
    }
    fail(error, "cannot export '%s'; the formats are %s", format, known->str);
    return NULL;
}

struct job {
    const struct exporter *exporter;
    struct report *report;
};

static void write_export(FILE *out, void *context)
{
    const struct job *job = context;
    job->exporter->write(job->report, out);
}

/* The page has the defaults for people, and the other formats those for scripts, in whatever
 * format the command answers. */
static bool write_in_view(const struct exporter *exporter, const struct report *report,
                          const char *path, GError **error)
{
    struct request request = *report->request;
    request.view = request_view(&request, exporter->write == export_page);
    struct report sides[2] = { 0 };
    bool is_good =
        report_select_anew(&sides[0], report, &request, exporter->shows_functions, error) &&
        (!report->base ||
         report_select_anew(&sides[1], report->base, &request, exporter->shows_functions, error));
    sides[0].base = report->base ? &sides[1] : NULL;
    is_good = is_good && output_write(path, write_export, &(struct job){ exporter, sides }, error);
    selection_clear(&sides[0].selection);
    selection_clear(&sides[1].selection);
    return is_good;
}

bool export_to_file(struct report *report, const char *format, const char *name, GError **error)
{
    const struct exporter *exporter = exporter_find(format, error);
    if (!exporter || (exporter->check && !exporter->check(report, error)))
        return false;
    g_autofree char *path = request_path(report->request, name);
    const char *directory = report->request->options[OPTION_DIRECTORY];
    for (const struct report *each = report; each; each = each->base) {
        if (output_is_same_file(path, each->profile->path) && !output_is_device(path))
            return fail(error, "will not write %s: that is the profile itself", path);
        if (!program_files_spare(each->profile, path, directory, error))
            return false;
    }
    return write_in_view(exporter, report, path, error);
}

/* Nothing else goes where the export went: not that line, not the notes, and not the JSON. */
bool report_export_as(struct report *report, const char *format, const char *name, GError **error)
{
    if (!export_to_file(report, format, name, error))
        return false;
    g_autofree char *path = request_path(report->request, name);
    bool is_stdout = output_is_stream(path, STDOUT_FILENO);
    report->has_taken_stdout |= is_stdout;
    report_value(report, "file", COLUMN_TEXT, cell_text(path));
    if (!is_stdout || !output_is_stream(path, STDERR_FILENO))
        report_paragraph(report, "wrote %s (%s format)", path, format);
    return true;
}

/* The marks that Callgrind's requests and options leave where it would zero its counts. */
static bool is_zeroing(const char *mark)
{
    return strcmp(mark, "zero") == 0 || g_str_has_prefix(mark, "zero#") ||
           g_str_has_prefix(mark, "zero-before-");
}

/* As Callgrind names its dumps: NAME.1, NAME.2 and so on, and NAME itself for the last.
 * A device gets them one after another. */
static bool export_parts(struct report *report, const char *format, const char *name,
                         GError **error)
{
    struct selection *part = &report->selection;
    guint end = part->to;
    guint n_parts = 0;
    g_autofree char *path = request_path(report->request, name);
    bool is_device = output_is_device(path);
    for (part->to = part->from + 1; part->to < end; part->to++) {
        const char *mark = profile_moment(report->profile, part->to)->mark;
        if (!mark)
            continue;
        g_autofree char *numbered =
            is_device ? g_strdup(name) : g_strdup_printf("%s.%u", name, n_parts + 1);
        n_parts += !is_zeroing(mark);
        if (!is_zeroing(mark) && !report_export_as(report, format, numbered, error))
            return false;
        g_ptr_array_set_size(report->notes, 0);
        report_note_remarks(report);
        part->from = part->to;
    }
    part->to = end;
    return report_export_as(report, format, name, error);
}

static bool report_export(struct report *report, GError **error)
{
    const struct request *request = report->request;
    const struct exporter *exporter = exporter_find(request->arguments[0], error);
    if (!exporter)
        return false;
    for (enum option option = 0; option < N_OPTIONS; option++)
        if (request->options[option] &&
            !((exporter->options | OF_EVERY_FORMAT) & OPTION_BIT(option)))
            return fail(error, "the %s format takes no %s=", exporter->format,
                        request_options[option].name);
    if (request->options[OPTION_SPLIT])
        return export_parts(report, exporter->format, request->arguments[1], error);
    return report_export_as(report, exporter->format, request->arguments[1], error);
}

static bool is_page(const struct request *request)
{
    return g_strcmp0(request->arguments[0], "html") == 0;
}

const struct command export_command = {
    "export",
    COMMAND_REPORT,
    "FORMAT FILE [RANGE]",
    "write a file for another viewer",
    .examples =
        "export html profile.html\nexport folded heap.txt metric=peak-heap\nexport dot calls.dot "
        "limit=20",
    .syntax = { TAKES_FILTERS | TAKES_PATHS | TAKES_METRICS | TAKES_LIMIT | OPTION_BIT(OPTION_BY) |
                    OPTION_BIT(OPTION_DEPS) | OPTION_BIT(OPTION_SPLIT),
                2, 2, 1, .is_for_people = is_page },
    .report = report_export,
    .completions = { "FORMAT", "FILE" },
    .shows_functions = true
};
