#include "shell/screen/panes.h"

#include "shell/base/text.h"
#include "shell/screen/filters.h"
#include "shell/screen/flame.h"
#include "shell/screen/keys.h"
#include "shell/screen/rows.h"

#include <string.h>

enum {
    ROW_PROGRAM,
    ROW_TABS,
    ROW_COMMAND,
    ROW_BODY,
    /* The output gets one row in so many. */
    ROWS_PER_OUTPUT_ROW = 7,
    MAX_MESSAGE_ROWS = 3,
};

struct hint {
    gunichar key;
    const char *label;
    const char *meaning;
};

/* Returns the column at which it starts. */
static int paint_badge(int row, int end, const char *text, enum look look)
{
    g_autofree char *padded = g_strdup_printf(" %s ", text);
    int start = MAX(end - (int)text_width(padded), 0);
    paint_text(row, start, end, padded, look);
    return start;
}

static void paint_program(const struct screen *screen, int width)
{
    const struct standing *standing = &screen->standing;
    paint_fill(ROW_PROGRAM, 0, width, " ", LOOK_BAR);
    enum look look = !standing->is_connected                   ? LOOK_BAR
                     : g_str_equal(standing->state, "running") ? LOOK_RUNNING
                                                               : LOOK_STOPPED;
    int end = paint_badge(ROW_PROGRAM, width, standing->state, look);
    g_autofree char *collection = g_strconcat("collection ", standing->collection, NULL);
    g_autofree char *pid = standing->n_others ? g_strdup_printf("pid %d, and %u that it started",
                                                                standing->pid, standing->n_others)
                                              : g_strdup_printf("pid %d", standing->pid);
    if (screen->supply.is_frozen)
        end = paint_badge(ROW_PROGRAM, end, "screen frozen", LOOK_STOPPED);
    if (standing->collection)
        end = paint_badge(ROW_PROGRAM, end, collection, LOOK_STOPPED);
    if (standing->pid)
        end = paint_badge(ROW_PROGRAM, end, pid, LOOK_BAR);
    paint_fitted(ROW_PROGRAM, paint_text(ROW_PROGRAM, 0, end, " livegrind  ", LOOK_BAR), end,
                 standing->subject, LOOK_BAR);
}

/* Where they do not fit, only the current one has its name. */
static void paint_tabs(const struct screen *screen, int width)
{
    int needed = 0;
    for (enum page_kind tab = 0; tab < N_TABS; tab++)
        needed += (int)strlen(" 1 ") + (int)strlen(page_tab_name(tab));
    int column = 0;
    for (enum page_kind tab = 0; tab < N_TABS; tab++) {
        bool is_current = screen_page(screen)->kind == tab;
        char key[] = { ' ', (char)('1' + tab), '\0' };
        int start = column;
        column = paint_text(ROW_TABS, column, width, key, LOOK_KEY);
        if (needed <= width || is_current)
            column = paint_text(ROW_TABS, column + 1, width, page_tab_name(tab), LOOK_PLAIN);
        if (is_current)
            paint_over(ROW_TABS, start + (needed + N_TABS > width),
                       column + (needed + N_TABS <= width), LOOK_SELECTED);
        column += needed + N_TABS <= width;
        HOTSPOT_ADD(screen->spots, ROW_TABS, start, column, HOTSPOT_KEY, (guint)key[1]);
    }
}

/* It is the command of the figures below it, also while others are on their way. */
static void paint_command(const struct screen *screen, int width)
{
    const struct page *page = screen_page(screen);
    const struct sheet *sheet = page->viewport.sheet;
    g_auto(GStrv) words = page_command(page);
    g_autofree char *asked = words ? text_join_quoted(words) : NULL;
    g_autofree char *printable = text_printable(asked         ? asked
                                                : page->title ? page->title
                                                              : "The program's output");
    const char *command = sheet && sheet->command ? sheet->command : printable;
    gint64 awaited_us = screen->supply.awaited_us;
    int end = width;
    if (awaited_us && g_get_monotonic_time() - awaited_us >= PATIENCE_US)
        end = paint_badge(ROW_COMMAND, end, "working; Ctrl-C stops", LOOK_STOPPED);
    else if (awaited_us || screen->n_orders)
        end = paint_badge(ROW_COMMAND, end, "working", LOOK_FAINT);
    int column = paint_text(ROW_COMMAND, 0, end, words ? ":" : "", LOOK_KEY);
    column = paint_fitted(ROW_COMMAND, column, end, command, LOOK_BOLD) + 2;
    HOTSPOT_ADD(screen->spots, ROW_COMMAND, 0, column, HOTSPOT_KEY, ':');
    g_autofree char *missing = sheet && sheet->missing && page->kind != PAGE_FLAME
                                   ? g_strconcat("no room for ", sheet->missing, NULL)
                                   : NULL;
    if (missing && end == width)
        paint_fitted(ROW_COMMAND, MAX(column, end - (int)text_width(missing)), end, missing,
                     LOOK_FAINT);
}

/* The last always has its place. */
static void paint_hints(const struct screen *screen, int row, int width)
{
    const struct standing *standing = &screen->standing;
    bool is_running = g_str_equal(standing->state, "running");
    const struct hint usual[] = {
        { '?', "?", "keys" },
        { PRESS_ENTER, "Enter", "deeper" },
        { screen->pages->len > 1 ? PRESS_BACKSPACE : 0, "Bksp", "back" },
        { standing->is_connected ? 'p' : 0, "p", is_running ? "pause" : "go on" },
        { standing->is_connected ? 'M' : 0, "M", "mark" },
        { 'r', "r", "range" },
        { '/', "/", "search" },
        { 'm', "m", "metric" },
        { 'o', "o", "own code" },
        { 'i', "i", "inlined" },
        { 's', "s", "sort" },
        { ':', ":", "command" },
        { 't', "t", "thread" },
        { 'e', "e", "event" },
        { 'q', "q", "quit" },
    };
    char menu_key[] = { (char)screen->menu.key, '\0' };
    const struct hint in_menu[] = { { screen->menu.key, menu_key, "next" },
                                    { PRESS_UP, "Up", "previous" },
                                    { PRESS_ENTER, "Enter", "close" },
                                    { PRESS_ESCAPE, "Esc", "undo" } };
    const struct hint *hint = screen->menu.key ? in_menu : usual;
    const struct hint *last =
        screen->menu.key ? &in_menu[G_N_ELEMENTS(in_menu) - 1] : &usual[G_N_ELEMENTS(usual) - 1];
    int reserved = (int)(strlen(last->label) + strlen(last->meaning)) + 3;
    for (int column = 0; hint <= last; hint++) {
        int end = column + (int)(strlen(hint->label) + strlen(hint->meaning)) + 1;
        if (!hint->key || (hint < last && end + reserved > width))
            continue;
        paint_text(row, paint_text(row, column, width, hint->label, LOOK_KEY) + 1, width,
                   hint->meaning, LOOK_PLAIN);
        HOTSPOT_ADD(screen->spots, row, column, end, HOTSPOT_KEY, hint->key);
        column = end + 2;
    }
}

/* A long one covers the rows above. */
static void paint_message(const struct screen *screen, int last_row, int width)
{
    g_autoptr(owned_sheet) sheet = sheet_of_text(screen->message, LINE_TEXT, width);
    int n_rows = MIN((int)sheet->lines->len, MAX_MESSAGE_ROWS);
    for (int i = 0; i < n_rows; i++) {
        int row = last_row + 1 - n_rows + i;
        paint_fill(row, 0, width, " ", LOOK_PLAIN);
        paint_text(row, 0, width, sheet_line(sheet, (guint)i)->text, screen->message_look);
    }
}

/* These two take their rows from the end of the area. */
static void paint_output(const struct screen *screen, struct area *area)
{
    const struct transcript *transcript = &screen->transcript;
    int n_rows = paint_size().height / ROWS_PER_OUTPUT_ROW;
    if (!transcript->has_output || screen->hides_pane || screen_page(screen)->kind == PAGE_OUTPUT ||
        screen_page(screen)->kind == PAGE_TEXT || n_rows < 2)
        return;
    n_rows = MIN(n_rows, (int)transcript->lines.length);
    area->height -= n_rows + 1;
    int top = area->top + area->height;
    paint_fill(top, 0, area->width, "─", LOOK_FAINT);
    paint_text(top, 2, area->width, " output: 9 shows all, O hides this ", LOOK_FAINT);
    const GList *each = transcript->lines.tail;
    for (int row = top + n_rows; row > top; row--, each = each->prev) {
        const struct transcript_line *line = each->data;
        g_autofree char *text = transcript_printable(line);
        paint_fitted(row, 0, area->width, text, line->is_notice ? LOOK_BOLD : LOOK_PLAIN);
        HOTSPOT_ADD(area->spots, row, 0, area->width, HOTSPOT_KEY, '1' + PAGE_OUTPUT);
    }
}

static void paint_notes(const struct sheet *sheet, struct area *area)
{
    if (!sheet || !sheet->notes->len)
        return;
    int row = area->top + --area->height;
    const char *first = sheet->notes->pdata[0];
    g_autofree char *more = sheet->notes->len > 1
                                ? g_strdup_printf("! shows all %u", sheet->notes->len)
                                : g_strdup("! shows all");
    bool fits = sheet->notes->len == 1 && text_width(first) <= area->width;
    paint_fitted(row, 0, fits ? area->width : paint_badge(row, area->width, more, LOOK_KEY), first,
                 LOOK_NOTE);
    HOTSPOT_ADD(area->spots, row, 0, area->width, HOTSPOT_KEY, '!');
}

void panes_paint(struct screen *screen)
{
    struct size size = paint_size();
    struct page *page = screen_page(screen);
    struct area area = { ROW_BODY, size.height - ROW_BODY - 1, size.width, screen->spots,
                         screen->search.pattern->str };
    g_array_set_size(screen->spots, 0);
    paint_begin();
    paint_program(screen, size.width);
    paint_tabs(screen, size.width);
    paint_command(screen, size.width);
    paint_output(screen, &area);
    paint_notes(page->viewport.sheet, &area);
    screen->body_height = area.height = MAX(area.height, 1);
    if (page->viewport.sheet)
        (page->kind == PAGE_FLAME ? flame_paint : rows_paint)(&page->viewport, &area);
    if (screen->menu.key)
        filters_paint_menu(screen, &area);
    int last_row = size.height - 1;
    bool is_typing = screen->editor.prompt != 0;
    if (screen->message)
        paint_message(screen, last_row - is_typing, size.width);
    else if (!is_typing)
        paint_hints(screen, last_row, size.width);
    int column = is_typing ? editor_paint(&screen->editor, last_row, size.width) : 0;
    paint_end(is_typing ? last_row : -1, column);
}
