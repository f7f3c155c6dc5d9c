#include "shell/report/listing.h"

#include <string.h>
#include <sys/stat.h>

enum {
    TAB_WIDTH = 8,
    MAX_SOURCE_BYTES = 256 << 20,
};

static void clear_line(void *item)
{
    struct listed_line *line = item;
    g_clear_pointer(&line->calls, g_array_unref);
    g_clear_pointer(&line->jumps, g_array_unref);
}

GArray *listing_new(void)
{
    GArray *listing = g_array_new(FALSE, FALSE, sizeof(struct listed_line));
    g_array_set_clear_func(listing, clear_line);
    return listing;
}

void listing_add_cost(GArray *listing, const struct source_frame *frame,
                      const struct instruction_cost *cost)
{
    bool has_line = frame->file && frame->line > 0;
    struct listed_line entry = { has_line ? frame->file : NULL, has_line ? frame->line : 0, *cost };
    g_array_append_val(listing, entry);
}

static GArray *array_of(const void *item, guint item_bytes)
{
    return g_array_append_vals(g_array_new(FALSE, FALSE, item_bytes), item, 1);
}

void listing_add_call(GArray *listing, const struct source_frame *frame, const struct code *site,
                      const struct call *call)
{
    listing_add_cost(listing, frame, &(struct instruction_cost){ *site });
    listing_at(listing, listing->len - 1)->calls = array_of(call, sizeof *call);
}

void listing_add_jump(GArray *listing, const struct source_frame *frame,
                      const struct listed_jump *jump)
{
    listing_add_cost(listing, frame, &(struct instruction_cost){ jump->jump.from });
    listing_at(listing, listing->len - 1)->jumps = array_of(jump, sizeof *jump);
}

static int compare_lines(const void *first, const void *second)
{
    const struct listed_line *a = first;
    const struct listed_line *b = second;
    if (!a->file != !b->file)
        return a->file ? -1 : 1;
    return a->file != b->file ? strcmp(a->file, b->file) : a->line - b->line;
}

static int compare_instructions(const void *first, const void *second)
{
    const struct listed_line *a = first;
    const struct listed_line *b = second;
    if (a->cost.code.function != b->cost.code.function)
        return a->cost.code.function < b->cost.code.function ? -1 : 1;
    return code_compare(&a->cost.code, &b->cost.code);
}

static void move_items(GArray **to, GArray **from)
{
    if (!*to)
        *to = g_steal_pointer(from);
    else if (*from)
        g_array_append_vals(*to, (*from)->data, (*from)->len);
}

void listing_merge(GArray *listing, bool by_instruction)
{
    GCompareFunc compare = by_instruction ? compare_instructions : compare_lines;
    g_array_sort(listing, compare);
    guint n_kept = 0;
    for (guint i = 0; i < listing->len; i++) {
        struct listed_line next = *listing_at(listing, i);
        listing_at(listing, i)->calls = listing_at(listing, i)->jumps = NULL;
        if (!n_kept || compare(listing_at(listing, n_kept - 1), &next) != 0) {
            *listing_at(listing, n_kept++) = next;
            continue;
        }
        struct listed_line *kept = listing_at(listing, n_kept - 1);
        kept->cost.self += next.cost.self;
        extra_amounts_add(&kept->cost.extras, &next.cost.extras);
        move_items(&kept->calls, &next.calls);
        move_items(&kept->jumps, &next.jumps);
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
