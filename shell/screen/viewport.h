/* The user's place in a sheet: the selected line, what is folded, and what is scrolled into sight.
 * It carries over to the next sheet of the same page. */
#pragma once

#include "shell/screen/sheet.h"

struct viewport {
    /* NULL until the first has come. */
    struct sheet *sheet;
    /* The lines that are not folded away; and a flag for each line, that its children are not. */
    GArray *visible;
    bool *is_open;
    /* The selected line. Where none can be selected, the first in sight. */
    guint at;
    /* The first in sight, as a place in `visible` or in a flame graph as a depth; below 0 until it
     * is painted. Then the columns of text that are left of sight. */
    int top;
    int shift;
    /* Once the user has chosen a line, the selection follows its key. */
    bool is_pinned;
    bool has_lost_pin;
    uint64_t key;
    /* By key, the lines that the user has opened or closed. */
    GHashTable *folds;
    bool is_bottom_up;
    /* Where to start in the first sheet, or NULL and 0. */
    char *wanted_function;
    int wanted_number;
};

void viewport_init(struct viewport *viewport);
void viewport_clear(struct viewport *viewport);
/* It takes a reference of its own. */
void viewport_set_sheet(struct viewport *viewport, struct sheet *sheet);

/* NULL if nothing is selected. */
const struct line *viewport_line(const struct viewport *viewport);
/* Opens what hides the line. */
void viewport_select(struct viewport *viewport, guint index);
/* By so many visible lines, as far as there are any. */
void viewport_move(struct viewport *viewport, int n_lines, int height);
void viewport_fold(struct viewport *viewport, bool is_open);
/* Brings the selection into sight. */
void viewport_scroll(struct viewport *viewport, int height);
int viewport_lines_below(const struct viewport *viewport);

/* Where the text has the pattern, or NULL. A pattern with no capitals fits any case. */
const char *viewport_find_in(const char *text, const char *pattern);
bool viewport_is_on(const struct viewport *viewport, const char *pattern);
/* Selects the first line with the pattern, from `start` on in steps of 1 or -1 to the sheet's end.
 */
bool viewport_search(struct viewport *viewport, const char *pattern, int start, int step);
/* The next less costly line; after the last, the costliest. */
void viewport_next_by_cost(struct viewport *viewport);

static inline guint viewport_visible_line(const struct viewport *viewport, int place)
{
    return g_array_index(viewport->visible, guint, place);
}
