/* Tables as text for a terminal. Where a line would be too wide, its names lose their outer scopes;
 * then its table loses what it can do without; and what is still too wide goes on below. */
#include "shell/base/text.h"
#include "shell/base/arrays.h"
#include "shell/render/layout.h"
#include "shell/render/wrap.h"

#include <string.h>

enum {
    /* One long name must not push the next column off the screen for every row. */
    MAX_PADDED_WIDTH = 48,
    MIN_PADDED_WIDTH = 8,
    /* Further metrics give way until each text has this much. */
    MIN_TEXT_WIDTH = 20,
    GAP = 2,
    MIN_WIDTH = 20,
    NO_WIDTH = G_MAXINT / 4,
    /* A column is given up if more than one row in so many is broken. */
    ROWS_PER_BREAK = 10,
};

struct page {
    const struct style *style;
    struct short_names *names;
    long width;
};

/* Where a grid's column stands. */
struct slot {
    const struct grid_column *column;
    long widest;
    long width;
    long start;
};

static void print(const struct page *page, const GString *lines, bool is_bold)
{
    if (is_bold && page->style->use_colour)
        fprintf(page->style->out, "\033[1m%.*s\033[0m\n", (int)lines->len - 1, lines->str);
    else
        fputs(lines->str, page->style->out);
}

static void print_line(const struct page *page, const char *text, long indent, bool is_bold)
{
    g_autofree char *usual = shown_names_expand(page->names, text, SHOWN_GLUED);
    g_autoptr(GString) lines = g_string_new("");
    indent += (long)strspn(text, " ");
    if (wrap_append(lines, usual, page->width, indent) > 1) {
        g_autofree char *tight = shown_names_expand(page->names, text, SHOWN_GLUED | SHOWN_TIGHT);
        if (text_width(tight) <= page->width)
            wrap_append(g_string_truncate(lines, 0), tight, page->width, indent);
    }
    print(page, lines, is_bold);
}

/* The text in that form, or in its last; for the caller to free. */
static char *expand(const struct page *page, const char *text, guint form, unsigned flags)
{
    for (; form && strstr(text, SHOWN_OR); form--)
        text = strstr(text, SHOWN_OR) + strlen(SHOWN_OR);
    const char *end = strstr(text, SHOWN_OR);
    g_autofree char *chosen = end ? g_strndup(text, (size_t)(end - text)) : NULL;
    return shown_names_expand(page->names, chosen ? chosen : text, flags);
}

static guint count_forms(const GArray *slots, guint row)
{
    guint n_forms = 1;
    FOR_EACH_ITEM (const struct slot, slot, slots)
        for (const char *next = slot->column->texts->pdata[row]; (next = strstr(next, SHOWN_OR));
             next++)
            n_forms++;
    return n_forms;
}

static long total_width(const GArray *slots)
{
    long total = -GAP;
    FOR_EACH_ITEM (const struct slot, slot, slots)
        total += slot->width + GAP;
    return total;
}

/* The widest columns of text give way first. */
static void place_slots(const struct page *page, GArray *slots)
{
    for (long most = MAX_PADDED_WIDTH; most >= MIN_PADDED_WIDTH; most--) {
        FOR_EACH_ITEM (struct slot, slot, slots)
            slot->width = slot->column->is_left ? MIN(slot->widest, most) : slot->widest;
        if (total_width(slots) <= page->width)
            break;
    }
    long start = 0;
    FOR_EACH_ITEM (struct slot, slot, slots) {
        slot->start = start;
        start += slot->width + GAP;
    }
}

/* Returns the indent for any further lines. The last text moves left into the padding of another
 * if it fits only so. */
static long join_row(const struct page *page, const GArray *slots, guint row, guint form,
                     unsigned flags, GString *line)
{
    long used = 0;
    long indent = 0;
    long widest = 0;
    for (guint i = 0; i < slots->len; i++) {
        const struct slot *slot = &g_array_index(slots, struct slot, i);
        g_autofree char *text = expand(page, slot->column->texts->pdata[row], form, flags);
        long width = text_width(text);
        bool follows_text = i && slot[-1].column->is_left && used > slot[-1].start;
        if (!*text)
            continue;
        long start = slot->start + (slot->column->is_left ? 0 : slot->width - width);
        long earliest = used ? used + GAP : 0;
        if (follows_text && i + 1 == slots->len && earliest + width <= page->width)
            start = MIN(start, page->width - width);
        start = MAX(start, earliest);
        g_string_append_printf(line, "%*s%s", (int)(start - used), "", text);
        used = start + width;
        if (slot->column->is_left && width > widest) {
            widest = width;
            indent = start + (long)strspn(text, " ");
        }
    }
    return indent < page->width ? indent + GAP : GAP;
}

/* In the first way that takes the fewest lines; returns how many. */
static guint write_row(const struct page *page, const GArray *slots, guint row, GString *out)
{
    g_autoptr(GString) line = g_string_new("");
    g_autoptr(GString) lines = g_string_new("");
    size_t start = out->len;
    guint n_fewest = G_MAXUINT;
    for (guint way = 0; n_fewest > 1 && way < 2 * count_forms(slots, row); way++) {
        unsigned flags = SHOWN_GLUED | (way % 2 ? SHOWN_TIGHT : 0);
        long indent = join_row(page, slots, row, way / 2, flags, g_string_truncate(line, 0));
        guint n_lines = wrap_append(g_string_truncate(lines, 0), line->str, page->width, indent);
        if (n_lines < n_fewest)
            g_string_append(g_string_truncate(out, start), lines->str);
        n_fewest = MIN(n_fewest, n_lines);
    }
    return n_fewest;
}

/* Adds its heading to `missing`. */
static bool give_up_column(GArray *slots, GString *missing)
{
    for (guint i = 0; i < slots->len; i++) {
        const struct grid_column *column = g_array_index(slots, struct slot, i).column;
        if (!column->is_dispensable)
            continue;
        const char *heading = column->texts->pdata[0];
        g_string_append_printf(missing, "%s%s", missing->len ? ", " : "",
                               *heading ? heading : "percentages");
        return g_array_remove_index(slots, i);
    }
    return false;
}

static long width_without_dispensable(const GArray *slots)
{
    long total = -GAP;
    FOR_EACH_ITEM (const struct slot, slot, slots)
        if (!slot->column->is_dispensable)
            total +=
                GAP + (slot->column->is_left ? MIN(slot->widest, MIN_TEXT_WIDTH) : slot->widest);
    return total;
}

/* From the last on. Returns their headings with commas, for the caller to free; or NULL. */
static char *give_up_metrics(const struct page *page, GArray *slots)
{
    char *headings = NULL;
    for (guint i = slots->len; i-- > 0 && width_without_dispensable(slots) > page->width;) {
        const struct grid_column *column = g_array_index(slots, struct slot, i).column;
        if (!column->is_further_metric)
            continue;
        g_autofree char *later = headings;
        headings = g_strconcat(column->texts->pdata[0], later ? ", " : NULL, later, NULL);
        g_array_remove_index(slots, i);
    }
    return headings;
}

static void print_grid(const struct page *page, const GArray *grid)
{
    guint n_rows = g_array_index(grid, struct grid_column, 0).texts->len;
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(struct slot));
    FOR_EACH_ITEM (const struct grid_column, column, grid) {
        struct slot slot = { column };
        for (guint row = 0; row < n_rows; row++) {
            g_autofree char *text = expand(page, column->texts->pdata[row], 0, 0);
            slot.widest = MAX(slot.widest, text_width(text));
        }
        g_array_append_val(slots, slot);
    }
    g_autofree char *metrics = give_up_metrics(page, slots);
    g_autoptr(GString) missing = g_string_new(metrics);
    g_autoptr(GString) heading = g_string_new("");
    g_autoptr(GString) body = g_string_new("");
    guint n_broken = 0;
    do {
        place_slots(page, slots);
        write_row(page, slots, 0, g_string_truncate(heading, 0));
        g_string_truncate(body, 0);
        n_broken = 0;
        for (guint row = 1; row < n_rows; row++)
            n_broken += write_row(page, slots, row, body) > 1;
    } while (n_broken * ROWS_PER_BREAK > n_rows && give_up_column(slots, missing));
    if (heading->len > 1)
        print(page, heading, true);
    print(page, body, false);
    g_autofree char *remark = missing->len
                                  ? g_strdup_printf("(no room for %s; %snames=full makes room)",
                                                    missing->str, metrics ? "show= or " : "")
                                  : NULL;
    if (remark)
        print_line(page, remark, GAP, false);
}

void render_text(const struct document *document, const struct style *style)
{
    g_autoptr(owned_short_names) names = shown_names_new(document->profile, style->shortens_names);
    g_autoptr(GArray) pieces = layout_document(document, style, names);
    struct page page = { style, names,
                         style->width ? CLAMP(style->width, MIN_WIDTH, NO_WIDTH) : NO_WIDTH };
    FOR_EACH_ITEM (const struct piece, piece, pieces) {
        if (piece->kind == PIECE_GRID) {
            print_grid(&page, piece->grid);
        } else if (piece->kind == PIECE_PICTURE) {
            g_auto(GStrv) lines = g_strsplit(piece->text, "\n", -1);
            for (char **line = lines; line[1]; line++)
                print_line(&page, *line, GAP, false);
        } else {
            print_line(&page, piece->text, piece->kind == PIECE_NOTE ? strlen(NOTE_START) : GAP,
                       piece->kind == PIECE_BOLD_LINE);
        }
    }
}
