#include "shell/screen/paint.h"

#include "shell/base/text.h"

#include <curses.h>
#include <langinfo.h>
#include <unistd.h>
#include <wchar.h>

enum {
    USUAL = -1,
    MANY_COLOURS = 256
};

static const struct palette {
    attr_t without_colour;
    attr_t with_colour;
    short foreground;
    short background;
    /* In place of the background, where there are many; or 0. */
    short finer;
} palette[N_LOOKS] = {
    [LOOK_PLAIN] = { A_NORMAL, A_NORMAL, USUAL, USUAL },
    [LOOK_BOLD] = { A_BOLD, A_BOLD, USUAL, USUAL },
    [LOOK_FAINT] = { A_DIM, A_DIM, USUAL, USUAL },
    [LOOK_BAR] = { A_REVERSE, A_REVERSE | A_BOLD, USUAL, USUAL },
    [LOOK_KEY] = { A_BOLD, A_BOLD, COLOR_CYAN, USUAL },
    [LOOK_HEADING] = { A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_GREEN },
    [LOOK_SORTED] = { A_UNDERLINE | A_BOLD, A_UNDERLINE, COLOR_BLACK, COLOR_YELLOW },
    [LOOK_SELECTED] = { A_REVERSE, A_NORMAL, COLOR_BLACK, COLOR_CYAN },
    [LOOK_MATCH] = { A_UNDERLINE | A_BOLD, A_NORMAL, COLOR_WHITE, COLOR_MAGENTA },
    [LOOK_HOT] = { A_BOLD, A_BOLD, COLOR_RED, USUAL },
    [LOOK_WARM] = { A_NORMAL, A_NORMAL, COLOR_GREEN, USUAL },
    [LOOK_NOTE] = { A_NORMAL, A_NORMAL, COLOR_YELLOW, USUAL },
    [LOOK_PROBLEM] = { A_BOLD, A_BOLD, COLOR_RED, USUAL },
    [LOOK_RUNNING] = { A_REVERSE, A_NORMAL, COLOR_BLACK, COLOR_GREEN },
    [LOOK_STOPPED] = { A_REVERSE, A_NORMAL, COLOR_BLACK, COLOR_YELLOW },
    [LOOK_FLAME] = { A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_YELLOW, 214 },
    { A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_RED, 209 },
    { A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_YELLOW, 221 },
    { A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_RED, 208 },
    { A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_YELLOW, 216 },
    { A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_RED, 179 },
};

static struct {
    bool has_colour;
    bool has_unicode;
} paint;

void paint_start(void)
{
    paint.has_unicode = g_str_equal(nl_langinfo(CODESET), "UTF-8");
    paint.has_colour = text_wants_colour(STDOUT_FILENO) && has_colors() && start_color() == OK &&
                       use_default_colors() == OK;
    for (short look = 1; paint.has_colour && look < N_LOOKS; look++) {
        const struct palette *its = &palette[look];
        bool is_fine = its->finer && COLORS >= MANY_COLOURS;
        init_pair(look, its->foreground, (short)(is_fine ? its->finer : its->background));
    }
}

struct size paint_size(void)
{
    return (struct size){ COLS, LINES };
}

bool paint_has_unicode(void)
{
    return paint.has_unicode;
}

void paint_begin(void)
{
    werase(stdscr);
}

void paint_end(int row, int column)
{
    curs_set(row >= 0);
    wmove(stdscr, MAX(row, 0), column);
    wrefresh(stdscr);
}

static attr_t attributes_of(enum look look)
{
    return paint.has_colour ? palette[look].with_colour : palette[look].without_colour;
}

static short pair_of(enum look look)
{
    return (short)(paint.has_colour ? look : 0);
}

static int width_of(gunichar character)
{
    return character < 0x80                   ? 1
           : g_unichar_iszerowidth(character) ? 0
           : g_unichar_iswide(character)      ? 2
                                              : 1;
}

static wchar_t plain_form(gunichar character)
{
    static const wchar_t drawn[] = L"▁▂▃▄▅▆▇█│┤└┬─▏▸▾·";
    static const wchar_t plain[] = L"__..::##|+++-|+--";
    const wchar_t *found = wcschr(drawn, (wchar_t)character);
    return found ? plain[found - drawn] : L'?';
}

int paint_text(int row, int start, int end, const char *text, enum look look)
{
    if (wmove(stdscr, row, start) != OK)
        return start;
    wattr_set(stdscr, attributes_of(look), pair_of(look), NULL);
    int column = start;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        int width = width_of(character);
        if (column + width > MIN(end, COLS))
            break;
        /* Those that turn the direction of writing are among the formats. */
        bool is_safe = wcwidth((wchar_t)character) == width &&
                       (width || (column > start && g_unichar_type(character) != G_UNICODE_FORMAT));
        wchar_t shown = is_safe ? (wchar_t)character : plain_form(character);
        for (int i = 0; i < (is_safe ? 1 : width); i++)
            waddnwstr(stdscr, &shown, 1);
        column += width;
    }
    return column;
}

int paint_fitted(int row, int start, int end, const char *text, enum look look)
{
    const char *ellipsis = paint.has_unicode ? "…" : "..";
    int cut = end - (int)text_width(ellipsis);
    if (text_width(text) <= end - start || cut <= start)
        return paint_text(row, start, end, text, look);
    return paint_text(row, paint_text(row, start, cut, text, look), end, ellipsis, look);
}

void paint_fill(int row, int start, int end, const char *character, enum look look)
{
    for (int column = start; column < MIN(end, COLS); column++)
        paint_text(row, column, end, character, look);
}

void paint_over(int row, int start, int end, enum look look)
{
    if (start < end && wmove(stdscr, row, start) == OK)
        wchgat(stdscr, end - start, attributes_of(look), pair_of(look), NULL);
}

const char *paint_skip(const char *text, int n_columns)
{
    for (; *text && n_columns > 0; text = g_utf8_next_char(text))
        n_columns -= width_of(g_utf8_get_char(text));
    return text;
}
