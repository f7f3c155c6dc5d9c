#include "shell/screen/sheet.h"

#include "shell/base/text.h"
#include "shell/render/wrap.h"

#include <string.h>

enum {
    TEXT_CHUNK_BYTES = 16384,
    MIN_WIDTH = 20,
    HANGING_INDENT = 2,
};

struct sheet *sheet_new(void)
{
    struct sheet *sheet = g_atomic_rc_box_new0(struct sheet);
    sheet->lines = g_array_new(FALSE, FALSE, sizeof(struct line));
    sheet->notes = g_ptr_array_new();
    sheet->sorts = g_array_new(FALSE, FALSE, sizeof(struct sort_spot));
    for (int kind = 0; kind < N_CHOICE_KINDS; kind++)
        sheet->choices[kind] = g_array_new(FALSE, FALSE, sizeof(struct choice));
    sheet->first = NO_LINE;
    sheet->texts = g_string_chunk_new(TEXT_CHUNK_BYTES);
    return sheet;
}

struct sheet *sheet_ref(struct sheet *sheet)
{
    return g_atomic_rc_box_acquire(sheet);
}

static void clear(void *item)
{
    struct sheet *sheet = item;
    g_array_unref(sheet->lines);
    g_ptr_array_unref(sheet->notes);
    g_array_unref(sheet->sorts);
    for (int kind = 0; kind < N_CHOICE_KINDS; kind++)
        g_array_unref(sheet->choices[kind]);
    g_string_chunk_free(sheet->texts);
}

void sheet_unref(struct sheet *sheet)
{
    g_atomic_rc_box_release_full(sheet, clear);
}

const char *sheet_keep(struct sheet *sheet, const char *text)
{
    return text ? g_string_chunk_insert(sheet->texts, text) : NULL;
}

struct line *sheet_add(struct sheet *sheet, enum line_kind kind, const char *printable)
{
    struct line line = { kind, .text = sheet_keep(sheet, printable), .key = sheet->lines->len + 1,
                         .heading = NO_LINE, .parent = NO_LINE };
    g_array_append_val(sheet->lines, line);
    return sheet_line(sheet, sheet->lines->len - 1);
}

guint sheet_add_wrapped(struct sheet *sheet, enum line_kind kind, const char *printable, int width)
{
    guint first = sheet->lines->len;
    g_autoptr(GString) wrapped = g_string_new("");
    wrap_append(wrapped, printable, MAX(width, MIN_WIDTH),
                (long)strspn(printable, " ") + HANGING_INDENT);
    g_auto(GStrv) lines = g_strsplit(wrapped->str, "\n", -1);
    for (char **line = lines; line[1]; line++)
        sheet_add(sheet, kind, *line);
    return first;
}

struct sheet *sheet_of_text(const char *text, enum line_kind kind, int width)
{
    struct sheet *sheet = sheet_new();
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++) {
        g_autofree char *printable = text_printable(*line);
        sheet_add_wrapped(sheet, kind, printable, width);
    }
    return sheet;
}

/* FNV-1a, with the terminating zero. */
uint64_t sheet_key(uint64_t key, const char *text)
{
    key ^= UINT64_C(0xcbf29ce484222325);
    do
        key = (key ^ (uint8_t)*text) * UINT64_C(0x100000001b3);
    while (*text++);
    return key;
}

double sheet_cost_of_roots(const struct sheet *sheet)
{
    double total = 0;
    for (guint i = 0; i < sheet->lines->len; i++) {
        const struct line *line = sheet_line(sheet, i);
        total += line->is_selectable && !line->depth ? (double)line->cost : 0;
    }
    return total;
}
