#include "shell/report/listing.h"

#include <string.h>
#include <sys/stat.h>

enum {
    CONTEXT_LINES = 2,
    /* A shorter stretch with no cost is shown rather than skipped. */
    MIN_SKIPPED_LINES = 4,
    TAB_WIDTH = 8,
    MAX_SOURCE_BYTES = 256 << 20,
};

static struct listed_line *line_at(const GArray *listing, guint index)
{
    return &g_array_index(listing, struct listed_line, index);
}

static void clear_line(void *line)
{
    g_clear_pointer(&((struct listed_line *)line)->calls, g_array_unref);
}

GArray *listing_new(void)
{
    GArray *listing = g_array_new(FALSE, FALSE, sizeof(struct listed_line));
    g_array_set_clear_func(listing, clear_line);
    return listing;
}

void listing_add_cost(GArray *listing, const char *file, int line, uint64_t self)
{
    struct listed_line entry = { line > 0 ? file : NULL, file && line > 0 ? line : 0, self, NULL };
    g_array_append_val(listing, entry);
}

void listing_add_call(GArray *listing, const struct call *call)
{
    listing_add_cost(listing, call->file, call->line, 0);
    line_at(listing, listing->len - 1)->calls =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *call), call, 1);
}

static int compare_lines(const void *first, const void *second)
{
    const struct listed_line *a = first;
    const struct listed_line *b = second;
    if (!a->file != !b->file)
        return a->file ? -1 : 1;
    return a->file != b->file ? strcmp(a->file, b->file) : a->line - b->line;
}

static void merge_lines(GArray *listing)
{
    g_array_sort(listing, compare_lines);
    guint n_kept = 0;
    for (guint i = 0; i < listing->len; i++) {
        struct listed_line next = *line_at(listing, i);
        line_at(listing, i)->calls = NULL;
        if (!n_kept || compare_lines(line_at(listing, n_kept - 1), &next) != 0) {
            *line_at(listing, n_kept++) = next;
            continue;
        }
        struct listed_line *kept = line_at(listing, n_kept - 1);
        kept->self += next.self;
        if (!kept->calls)
            kept->calls = g_steal_pointer(&next.calls);
        else if (next.calls)
            g_array_append_vals(kept->calls, next.calls->data, next.calls->len);
        clear_line(&next);
    }
    g_array_set_size(listing, n_kept);
}

char **listing_read_source(struct report *report, const char *path)
{
    struct stat status;
    g_autofree char *text = NULL;
    if (!path)
        return g_new0(char *, 1);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_SOURCE_BYTES ||
        !g_file_get_contents(path, &text, NULL, NULL)) {
        report_note(report, "The source file %s cannot be read.", path);
        return g_new0(char *, 1);
    }
    if (status.st_mtime > (time_t)report->profile->start_time_s)
        report_note(report,
                    "%s was modified after the run began, so its text may not match the "
                    "line numbers.",
                    path);
    if (g_str_has_suffix(text, "\n"))
        text[strlen(text) - 1] = '\0';
    char **lines = g_strsplit(text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0), "\n", -1);
    for (char **line = lines; *line; line++)
        g_strchomp(*line);
    return lines;
}

char *listing_expand_tabs(const char *text)
{
    GString *expanded = g_string_new("");
    for (; *text; text++)
        if (*text == '\t')
            g_string_append_printf(expanded, "%*s", TAB_WIDTH - (int)(expanded->len % TAB_WIDTH),
                                   "");
        else
            g_string_append_c(expanded, *text);
    return g_string_free(expanded, FALSE);
}

/* One file's part of a listing. */
struct page {
    struct report *report;
    struct grid *grid;
    char **source;
    int n_source_lines;
    uint64_t total;
    bool with_self;
};

static const char *text_of(const struct page *page, int line)
{
    return line > 0 && line <= page->n_source_lines ? page->source[line - 1] : NULL;
}

static void add_line(const struct page *page, int line, uint64_t self)
{
    g_autofree char *number = line ? g_strdup_printf("%d", line) : g_strdup("-");
    const char *text = text_of(page, line);
    g_autofree char *expanded = listing_expand_tabs(text   ? text
                                                    : line ? ""
                                                           : "(no line information)");
    grid_add(page->grid, self ? text_count(self).text : "",
             self ? text_percent(self, page->total).text : "", number, expanded, NULL);
}

static void add_calls(const struct page *page, const struct listed_line *line)
{
    const char *text = text_of(page, line->line);
    g_autofree char *expanded = listing_expand_tabs(text ? text : "");
    for (guint i = 0; line->calls && i < line->calls->len; i++) {
        const struct call *call = &g_array_index(line->calls, struct call, i);
        g_autofree char *description = g_strdup_printf(
            "%*s  -> %s: %s call%s, %s inclusive (%s)", (int)strspn(expanded, " "), "",
            names_function(page->report->profile, call->callee), text_count(call->count).text,
            text_plural(call->count), text_count(call->inclusive).text,
            text_percent(call->inclusive, MAX(page->total, 1)).text);
        grid_add(page->grid, "", "", "", description, NULL);
    }
}

/* Lines in [first, end) that have no cost. */
static void add_plain_lines(const struct page *page, int first, int end)
{
    for (int line = MAX(first, 1); line < end && line <= page->n_source_lines; line++)
        add_line(page, line, 0);
}

static void print_page(struct page *page, const struct listed_line *lines, guint n_lines)
{
    page->grid = grid_new("self||line|<source");
    int done = 0;
    for (const struct listed_line *line = lines; line < lines + n_lines; line++) {
        if (done && line->line - done <= 2 * CONTEXT_LINES + MIN_SKIPPED_LINES) {
            add_plain_lines(page, done + 1, line->line);
        } else {
            if (done && page->n_source_lines) {
                add_plain_lines(page, done + 1, done + 1 + CONTEXT_LINES);
                grid_add(page->grid, "", "", "...", "", NULL);
            }
            add_plain_lines(page, line->line - CONTEXT_LINES, line->line);
        }
        add_line(page, line->line, line->self);
        add_calls(page, line);
        done = MIN(line->line, G_MAXINT - CONTEXT_LINES - 1);
    }
    if (done)
        add_plain_lines(page, done + 1, done + 1 + CONTEXT_LINES);
    fputc('\n', page->report->out);
    if (lines->file)
        text_line(page->report->out, "%s", lines->file);
    grid_finish(page->grid, page->report->out, page->report->use_colour);
}

static json_t *line_json(const struct page *page, const struct listed_line *line)
{
    json_t *calls = json_array();
    for (guint i = 0; line->calls && i < line->calls->len; i++) {
        const struct call *call = &g_array_index(line->calls, struct call, i);
        json_array_append_new(
            calls,
            json_pack("{so so so}", "callee",
                      json_text(names_function(page->report->profile, call->callee)), "count",
                      json_count(call->count), "inclusive", json_count(call->inclusive)));
    }
    return json_pack("{so so so so so}", "file", json_text(line->file), "line",
                     json_line(line->line), "self",
                     page->with_self ? json_count(line->self) : json_null(), "text",
                     json_text(text_of(page, line->line)), "calls", calls);
}

void listing_show(struct report *report, GArray *listing, uint64_t total, bool with_self)
{
    merge_lines(listing);
    json_t *list = report->json ? report_json_list(report, "lines") : NULL;
    for (guint first = 0, end = 0; first < listing->len; first = end) {
        const char *file = line_at(listing, first)->file;
        while (end < listing->len && line_at(listing, end)->file == file)
            end++;
        g_auto(GStrv) source = listing_read_source(report, file);
        struct page page = { report, NULL, source, (int)g_strv_length(source), total, with_self };
        for (guint i = first; list && i < end; i++)
            json_array_append_new(list, line_json(&page, line_at(listing, i)));
        if (!list)
            print_page(&page, line_at(listing, first), end - first);
    }
}
