#include "shell/screen/viewport.h"

#include <string.h>

enum {
    /* A context with so much of the tree's cost starts open. */
    OPEN_PERCENT = 5,
    /* Lines that stay in sight around the selection. One above may lie under a heading. */
    MARGIN = 2,
    UNPLACED = -1,
};

struct fold {
    uint64_t key;
    bool is_open;
};

void viewport_init(struct viewport *viewport)
{
    *viewport = (struct viewport){ .visible = g_array_new(FALSE, FALSE, sizeof(guint)),
                                   .top = UNPLACED,
                                   .folds = g_hash_table_new_full(g_int64_hash, g_int64_equal,
                                                                  g_free, NULL) };
}

void viewport_clear(struct viewport *viewport)
{
    g_clear_pointer(&viewport->sheet, sheet_unref);
    g_array_unref(viewport->visible);
    g_free(viewport->is_open);
    g_hash_table_unref(viewport->folds);
    g_free(viewport->wanted_function);
}

/* From the bottom up, one first wants to see all direct callers. */
static bool starts_open(const struct viewport *viewport, const struct line *line, double total)
{
    if (viewport->is_bottom_up)
        return !line->depth || (line->depth > 1 && line->n_children == 1);
    return (double)line->cost * 100 >= total * OPEN_PERCENT;
}

static void list_visible(struct viewport *viewport)
{
    const struct sheet *sheet = viewport->sheet;
    double total = sheet_cost_of_roots(sheet);
    viewport->is_open = g_renew(bool, viewport->is_open, sheet->lines->len);
    g_array_set_size(viewport->visible, 0);
    for (guint i = 0; i < sheet->lines->len; i++) {
        const struct line *line = sheet_line(sheet, i);
        const struct fold *fold =
            line->n_children ? g_hash_table_lookup(viewport->folds, &line->key) : NULL;
        bool is_visible = line->parent == NO_LINE || viewport->is_open[line->parent];
        viewport->is_open[i] = is_visible && line->n_children &&
                               (fold ? fold->is_open : starts_open(viewport, line, total));
        if (is_visible)
            g_array_append_val(viewport->visible, i);
    }
}

static void set_fold(struct viewport *viewport, guint index, bool is_open)
{
    struct fold *fold = g_new(struct fold, 1);
    *fold = (struct fold){ sheet_line(viewport->sheet, index)->key, is_open };
    g_hash_table_add(viewport->folds, fold);
}

void viewport_fold(struct viewport *viewport, bool is_open)
{
    viewport_select(viewport, viewport->at);
    set_fold(viewport, viewport->at, is_open);
    list_visible(viewport);
}

void viewport_select(struct viewport *viewport, guint index)
{
    const struct line *line = sheet_line(viewport->sheet, index);
    viewport->at = index;
    viewport->key = line->key;
    viewport->is_pinned = true;
    viewport->has_lost_pin = false;
    if (line->parent == NO_LINE || viewport->is_open[line->parent])
        return;
    for (; line->parent != NO_LINE; line = sheet_line(viewport->sheet, line->parent))
        set_fold(viewport, line->parent, true);
    list_visible(viewport);
}

static bool is_wanted(const struct viewport *viewport, const struct line *line)
{
    if (viewport->is_pinned)
        return line->key == viewport->key;
    return viewport->wanted_number
               ? line->number == viewport->wanted_number
               : viewport->wanted_function &&
                     g_strcmp0(line->referent.function, viewport->wanted_function) == 0;
}

/* Of several, the costliest. */
static guint find_wanted(const struct viewport *viewport)
{
    const struct sheet *sheet = viewport->sheet;
    guint found = NO_LINE;
    for (guint i = 0; i < sheet->lines->len; i++) {
        const struct line *line = sheet_line(sheet, i);
        if (line->is_selectable && is_wanted(viewport, line) &&
            (found == NO_LINE || line->cost > sheet_line(sheet, found)->cost))
            found = i;
    }
    return found;
}

/* The last visible line that does not come after the one with that index. */
static int place_of(const struct viewport *viewport, guint index)
{
    int low = 0;
    for (int high = (int)viewport->visible->len; high - low > 1;) {
        int middle = (low + high) / 2;
        *(viewport_visible_line(viewport, middle) <= index ? &low : &high) = middle;
    }
    return low;
}

/* The nearest from that place on, in steps of 1 or -1; or -1. */
static int selectable_from(const struct viewport *viewport, int place, int step)
{
    for (; place >= 0 && place < (int)viewport->visible->len; place += step)
        if (sheet_line(viewport->sheet, viewport_visible_line(viewport, place))->is_selectable)
            return place;
    return -1;
}

static guint nearest_selectable(const struct viewport *viewport, int place, int step)
{
    place = CLAMP(place, 0, (int)viewport->visible->len - 1);
    int found = selectable_from(viewport, place, step);
    return viewport_visible_line(viewport,
                                 found >= 0 ? found : selectable_from(viewport, place, -step));
}

void viewport_set_sheet(struct viewport *viewport, struct sheet *sheet)
{
    int old_place = place_of(viewport, viewport->at);
    g_autoptr(owned_sheet) old = viewport->sheet;
    viewport->sheet = sheet_ref(sheet);
    list_visible(viewport);
    guint found = find_wanted(viewport);
    /* A line may come back as time passes, but not under another command. */
    if (found == NO_LINE && old && g_strcmp0(old->command, sheet->command) != 0)
        viewport->is_pinned = false;
    viewport->has_lost_pin = found == NO_LINE && viewport->is_pinned;
    if (sheet->first == NO_LINE)
        viewport->at = old && old->first == NO_LINE ? (guint)old_place : 0;
    else if (found != NO_LINE)
        viewport_select(viewport, found);
    else
        viewport->at = nearest_selectable(
            viewport, viewport->is_pinned ? old_place : place_of(viewport, sheet->first), 1);
    g_clear_pointer(&viewport->wanted_function, g_free);
    viewport->wanted_number = 0;
}

const struct line *viewport_line(const struct viewport *viewport)
{
    return viewport->sheet && viewport->sheet->first != NO_LINE
               ? sheet_line(viewport->sheet, viewport->at)
               : NULL;
}

void viewport_move(struct viewport *viewport, int n_lines, int height)
{
    int last_top = MAX((int)viewport->visible->len - height, 0);
    if (viewport_line(viewport))
        viewport_select(viewport,
                        nearest_selectable(viewport, place_of(viewport, viewport->at) + n_lines,
                                           n_lines < 0 ? -1 : 1));
    else
        viewport->at = (guint)CLAMP(MIN((int)viewport->at, last_top) + n_lines, 0, last_top);
}

void viewport_scroll(struct viewport *viewport, int height)
{
    int place = place_of(viewport, viewport->at);
    int last_top = MAX((int)viewport->visible->len - height, 0);
    int margin = MIN(MARGIN, (height - 1) / 2);
    int top = viewport->top;
    if (!viewport_line(viewport))
        top = place;
    else if (top == UNPLACED || place < top - height / 2 || place > top + height + height / 2)
        top = place < height - margin ? 0 : place - height / 2;
    else if (selectable_from(viewport, place - 1, -1) < 0)
        top = 0;
    else if (selectable_from(viewport, place + 1, 1) < 0)
        top = last_top;
    if (viewport_line(viewport))
        top = CLAMP(top, place + margin + 1 - height, place - margin);
    viewport->top = CLAMP(top, 0, last_top);
}

int viewport_lines_below(const struct viewport *viewport)
{
    return (int)viewport->visible->len - 1 - place_of(viewport, viewport->at);
}

const char *viewport_find_in(const char *text, const char *pattern)
{
    if (!text || !*pattern)
        return NULL;
    return strpbrk(pattern, G_CSET_A_2_Z) ? strstr(text, pattern) : strcasestr(text, pattern);
}

static bool line_has(const struct line *line, const char *pattern)
{
    return viewport_find_in(line->text, pattern) || viewport_find_in(line->tail, pattern);
}

bool viewport_is_on(const struct viewport *viewport, const char *pattern)
{
    return viewport->at < viewport->sheet->lines->len &&
           line_has(sheet_line(viewport->sheet, viewport->at), pattern);
}

bool viewport_search(struct viewport *viewport, const char *pattern, int start, int step)
{
    const struct sheet *sheet = viewport->sheet;
    for (int i = start; i >= 0 && i < (int)sheet->lines->len; i += step) {
        const struct line *line = sheet_line(sheet, (guint)i);
        if ((line->is_selectable || sheet->first == NO_LINE) && line_has(line, pattern)) {
            viewport_select(viewport, (guint)i);
            return true;
        }
    }
    return false;
}

static bool ranks_before(const struct sheet *sheet, guint first, guint second)
{
    uint64_t a = sheet_line(sheet, first)->cost;
    uint64_t b = sheet_line(sheet, second)->cost;
    return a > b || (a == b && first < second);
}

void viewport_next_by_cost(struct viewport *viewport)
{
    const struct sheet *sheet = viewport->sheet;
    guint next = NO_LINE;
    guint costliest = viewport->at;
    for (guint i = 0; i < sheet->lines->len; i++) {
        if (!sheet_line(sheet, i)->is_selectable || !sheet_line(sheet, i)->cost)
            continue;
        costliest = ranks_before(sheet, i, costliest) ? i : costliest;
        if (ranks_before(sheet, viewport->at, i) &&
            (next == NO_LINE || ranks_before(sheet, i, next)))
            next = i;
    }
    viewport_select(viewport, next == NO_LINE ? costliest : next);
}
