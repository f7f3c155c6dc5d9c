#include "shell/export/export.h"

#include "shell/base/output.h"
#include "shell/export/dot.h"
#include "shell/query/metrics.h"

#include <string.h>

const struct exporter exporters[] = {
    { "html", export_html, OPTION_BIT(OPTION_METRIC) | OPTION_BIT(OPTION_LIMIT) },
    { "callgrind", export_callgrind,
      OPTION_BIT(OPTION_METRIC) | OPTION_BIT(OPTION_SHOW) | OPTION_BIT(OPTION_BY) |
          OPTION_BIT(OPTION_SPLIT) },
    { "massif", export_massif, .needs_time = true },
    { "dhat", export_dhat },
    { "pprof", export_pprof, OPTION_BIT(OPTION_METRIC) },
    { "folded", export_folded, OPTION_BIT(OPTION_METRIC) },
    { "trace", export_trace, OPTION_BIT(OPTION_METRIC) | OPTION_BIT(OPTION_SHOW),
      .needs_time = true },
    { "dot", export_dot,
      OPTION_BIT(OPTION_METRIC) | OPTION_BIT(OPTION_LIMIT) | OPTION_BIT(OPTION_DEPS) },
    { 0 },
};

static const struct exporter *find_exporter(const char *format, GError **error)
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

static int write_export(FILE *out, void *context)
{
    const struct job *job = context;
    job->exporter->write(job->report, out);
    return 0;
}

bool export_to_file(struct report *report, const char *format, const char *name, GError **error)
{
    const struct exporter *exporter = find_exporter(format, error);
    if (!exporter || (exporter->needs_time && !report_require_time(report, error)))
        return false;
    g_autofree char *path = request_path(report->request, name);
    for (const struct report *each = report; each; each = each->base)
        if (output_is_same_file(path, each->profile->path))
            return fail(error, "cannot write %s: that is the profile itself", path);
    if (!output_write(path, write_export, &(struct job){ exporter, report }, error))
        return false;
    if (report->json)
        json_object_set_new(report->json, "file", json_text(path));
    else
        text_line(report->out, "wrote %s (%s format)", path, format);
    return true;
}

/* The marks that Callgrind's requests and options leave where it would zero its counts. */
static bool is_zeroing(const char *mark)
{
    return strcmp(mark, "zero") == 0 || g_str_has_prefix(mark, "zero#") ||
           g_str_has_prefix(mark, "zero-before-");
}

/* As Callgrind names its dumps: NAME.1, NAME.2 and so on, and NAME itself for the last. */
static bool export_parts(struct report *report, const char *format, const char *name,
                         GError **error)
{
    struct selection *part = &report->selection;
    guint end = part->to;
    guint n_parts = 0;
    for (part->to = part->from + 1; part->to < end; part->to++) {
        const char *mark = profile_moment(report->profile, part->to)->mark;
        if (!mark)
            continue;
        g_autofree char *numbered =
            is_zeroing(mark) ? NULL : g_strdup_printf("%s.%u", name, ++n_parts);
        if (numbered && !export_to_file(report, format, numbered, error))
            return false;
        g_ptr_array_set_size(report->notes, 0);
        report_note_remarks(report);
        part->from = part->to;
    }
    part->to = end;
    return export_to_file(report, format, name, error);
}

bool report_export(struct report *report, GError **error)
{
    const struct request *request = report->request;
    const struct exporter *exporter = find_exporter(request->arguments[0], error);
    const enum option of_some_formats[] = { OPTION_METRIC, OPTION_LIMIT, OPTION_DEPS,
                                            OPTION_SHOW,   OPTION_BY,    OPTION_SPLIT };
    for (size_t i = 0; exporter && i < G_N_ELEMENTS(of_some_formats); i++) {
        enum option option = of_some_formats[i];
        if (request->options[option] && !(exporter->options & OPTION_BIT(option)))
            return fail(error, "the %s format takes no %s=", exporter->format,
                        request_options[option].name);
    }
    if (exporter && request->options[OPTION_SPLIT])
        return export_parts(report, exporter->format, request->arguments[1], error);
    return exporter && (!request->options[OPTION_DEPS] || dot_deps_check(report, error)) &&
           export_to_file(report, exporter->format, request->arguments[1], error);
}
