/* `export html`: the page that the build makes of shell/web/, followed by its data. */
#include "shell/export/html/page.h"

#include "shell/base/secrets.h"
#include "shell/export/export.h"
#include "shell/export/html/files.h"

__asm__(".pushsection .rodata\n"
        ".globl page_template\n"
        ".hidden page_template\n"
        "page_template: .incbin \"obj/made/page.html\"\n"
        ".byte 0\n"
        ".popsection");
extern const char page_template[];

json_t *page_list(json_t *parent, const char *key)
{
    json_t *list = json_array();
    if (key)
        json_object_set_new(parent, key, list);
    else
        json_array_append_new(parent, list);
    return list;
}

static void add_heading(struct page *page)
{
    static const char *const span_names[] = { "sum", "highest", "last" };
    const struct report *report = page->report;
    const struct profile *profile = report->profile;
    g_autofree char *command = secrets_join_masked(profile->command);
    g_autofree char *filters = report_filters(report);
    json_object_update_new(page->data,
                           json_pack("{ss so so so ss sb}", "version", PACKAGE_VERSION, "command",
                                     json_text(command), "filters", json_text(filters), "processes",
                                     json_count(profile->processes->len), "metric",
                                     report->request->metric->name, "shortensNames",
                                     report->request->view.shortens_names));
    json_t *list = page_list(page->data, "metrics");
    for (guint i = 0; i < page->metrics->len; i++) {
        const struct metric *metric = page->metrics->pdata[i];
        PAGE_PUSH(list, "{sb ss ss ss sb sb ss}", "isOfCode", metric_is_weighed(metric), "name",
                  metric->name, "key", metric->key, "title", metric->title, "isBytes",
                  metric->is_bytes, "isOfBlocks", metric_is_of_blocks(metric), "span",
                  span_names[metric->span]);
    }
}

static void add_notes(struct page *page)
{
    struct report *report = page->report;
    json_t *notes = page_list(page->data, "notes");
    FOR_EACH_SIDE (side, report)
        if (page_side(report, side)->profile->damage)
            json_array_append_new(notes, json_text(page_side(report, side)->profile->damage));
    for (guint i = 0; i < report->notes->len; i++)
        json_array_append_new(notes, json_text(report->notes->pdata[i]));
}

/* With no `<` in it, no text can end the element that holds the data. */
static int write_escaped(const char *bytes, size_t size_bytes, void *out)
{
    for (size_t i = 0; i < size_bytes; i++)
        if (bytes[i] == '<')
            fputs("\\u003c", out);
        else
            fputc_unlocked(bytes[i], out);
    return 0;
}

void export_html(struct report *report, const struct command *const *reports, FILE *out)
{
    g_autoptr(GPtrArray) metrics = report_recorded_metrics(report);
    struct page page = { report, metrics, .texts = page_texts_new(report->profile),
                         .data = json_pack("{s{} s[] s[]}", "columns", "tables", "views") };
    page.files = page_files_new(report, page_list(page.data, "files"));
    for (; *reports; reports++)
        json_object_set_new(json_object_get(page.data, "columns"), (*reports)->name,
                            page_columns((*reports)->syntax.columns));
    add_heading(&page);
    page_add_periods(&page);
    page_add_occurrences(&page);
    g_autoptr(GPtrArray) view_notes = page_add_views(&page);
    page_add_slices(&page);
    page_add_contention(&page);
    page_add_deps(&page);
    page_add_teams(&page);
    add_notes(&page);
    for (guint i = 0; i < view_notes->len; i++)
        report_note(report, "%s", (const char *)view_notes->pdata[i]);
    json_object_set_new(page.data, "texts", page_texts_finish(page.texts));

    fputs(page_template, out);
    fputs("<script id=\"data\" type=\"application/json\">", out);
    json_dump_callback(page.data, write_escaped, out, JSON_COMPACT);
    fputs("</script>\n", out);
    json_decref(page.data);
    page_files_free(page.files);
    FOR_EACH_SIDE (side, report)
        g_array_unref(page.bounds[side]);
}
