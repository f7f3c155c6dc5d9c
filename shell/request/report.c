#include "shell/request/report.h"

#include "shell/render/stacks.h"

void report_init(struct report *report, const struct profile *profile,
                 const struct request *request)
{
    *report = (struct report){ profile, request,
                               .tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free),
                               .notes = g_ptr_array_new_with_free_func(g_free) };
}

void report_clear(struct report *report)
{
    g_ptr_array_unref(report->tables);
    g_ptr_array_unref(report->notes);
    g_free(report->file_text);
}

guint report_width(const struct report *report)
{
    /* Whoever asks for whole names or for more columns wants them on one line. */
    const struct request *request = report->request;
    bool is_limited = request->format == FORMAT_TEXT && request->view.shortens_names &&
                      !request->options[OPTION_SHOW];
    return is_limited ? text_terminal_width() : 0;
}

void report_render(const struct report *report, const GPtrArray *warnings, FILE *out,
                   bool use_colour)
{
    static void (*const renderers[])(const struct document *, const struct style *) = {
        [FORMAT_TEXT] = render_text,
        [FORMAT_JSON] = render_json,
        [FORMAT_MARKDOWN] = render_markdown,
    };
    const struct request *request = report->request;
    struct document document = { report->tables, warnings ? report->notes : NULL, warnings,
                                 report->profile };
    struct style style = { report->has_taken_stdout && out == stdout ? stderr : out, use_colour,
                           request_count(request, OPTION_DEPTH, STACK_DEPTH_UNASKED),
                           request->view.shortens_names, report_width(report) };
    if (report->file_text)
        fputs(report->file_text, out);
    else if (warnings || request_is_for_people(request))
        renderers[request->format](&document, &style);
}

void report_note(struct report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *marked = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* Exports have the notes too, so their names are settled here. */
    g_autoptr(owned_short_names) names =
        shown_names_new(report->profile, report->request->view.shortens_names);
    shown_names_collect(names, marked);
    g_autofree char *note = shown_names_expand(names, marked, 0);
    if (!g_ptr_array_find_with_equal_func(report->notes, note, g_str_equal, NULL))
        g_ptr_array_add(report->notes, g_steal_pointer(&note));
}

bool report_require_time(const struct report *report, GError **error)
{
    return !profile_is_merged(report->profile) ||
           fail(error,
                "%s is merged, and its processes share no time axis; choose one with process=PID, "
                "or use its file",
                report->profile->path);
}

char *report_bounds(const struct report *report, const struct selection *selection,
                    const char *range)
{
    const struct profile *profile = selection->profile;
    bool is_last = report->request->options[OPTION_LAST];
    g_auto(GStrv) ends = g_strsplit(range ? range : "", "..", 2);
    bool has_share = false;
    for (char **word = ends; profile && *word; word++)
        has_share |= time_is_share(profile, *word, &(double){ 0 });
    if (!profile || (!has_share && !is_last) || report->request->options[OPTION_OCCURRENCE])
        return g_strdup("");
    const struct moment *from = profile_moment(profile, selection->from);
    const struct moment *to = profile_moment(profile, selection->to);
    return g_strdup_printf(" (from %s to %s)", text_count(from->clock).text,
                           text_count(to->clock).text);
}

char *report_filters(const struct report *report)
{
    GString *line = g_string_new("");
    const struct request *request = report->request;
    g_autofree char *bounds = report_bounds(report, &report->selection, request->ranges[0]);
    if (request->n_ranges == 1)
        g_string_append_printf(line, ", in %s%s", request->ranges[0], bounds);
    if (request->options[OPTION_LAST])
        g_string_append_printf(line, ", in the last %s%s", request->options[OPTION_LAST], bounds);
    for (enum option option = OPTION_UNDER; option <= OPTION_PROCESS; option++)
        if (request->options[option])
            g_string_append_printf(line, ", %s %s", request_options[option].name,
                                   request->options[option]);
    for (const char *const *pattern = request->view.kept; *pattern; pattern++)
        g_string_append_printf(line, ", keep %s", *pattern);
    for (const char *const *pattern = request->view.hidden; *pattern; pattern++)
        g_string_append_printf(line, ", hide %s", *pattern);
    return g_string_free(line, FALSE);
}

struct table *report_add(struct report *report, struct table *table)
{
    g_ptr_array_add(report->tables, table);
    return table;
}

void report_value(struct report *report, const char *key, enum column_type type, struct cell cell)
{
    const struct column columns[] = { { key, NULL, type }, { 0 } };
    TABLE_ROW(REPORT_TABLE(report, "", columns, SHAPE_RECORD), 0, cell);
}

void report_add_line(struct report *report, bool names_filters, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *start = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bool has_gap = *format == '\n';
    g_autofree char *filters = names_filters ? report_filters(report) : NULL;
    g_autofree char *text = g_strconcat(start + has_gap, filters, NULL);
    REPORT_TABLE(report, .has_gap = has_gap, .title = *text ? text : NULL);
}

guint report_limit(const struct report *report, guint n_rows, guint default_for_people)
{
    guint limit =
        request_count(report->request, OPTION_LIMIT,
                      request_is_for_people(report->request) ? default_for_people : n_rows);
    return MIN(limit, n_rows);
}

void report_rank(const struct report *report, struct table *table, const char *default_sort,
                 guint default_for_people)
{
    const struct request *request = report->request;
    g_autofree char *of_metric = g_strconcat("costs.", request->metric->key, NULL);
    table_sort(table, request->sorts_by_metric && report->lacks_main_metric
                          ? table_column(table, of_metric)
                          : columns_find_sort(table->columns, request_sort(request, default_sort)));
    table_cut(table, report_limit(report, table->rows->len, default_for_people));
}
