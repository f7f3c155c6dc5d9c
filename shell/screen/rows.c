#include "shell/screen/rows.h"

#include "shell/base/arrays.h"
#include "shell/base/text.h"
#include "shell/screen/fitting.h"
#include "shell/screen/paint.h"

enum {
    /* Indentation leaves a name so much. */
    MIN_NAME_WIDTH = 22,
    MARK_WIDTH = 2,
};

/* How a line's text is placed. */
struct setting {
    int shift;
    /* In a tree: the depth that has no indentation, the columns for each further one, and the most
     * of those. */
    int first_depth;
    int step;
    int max_indent;
    /* NULL outside a tree. */
    const char *mark;
};

static enum look look_of_text(const struct line *line)
{
    static const enum look looks[] = {
        [LINE_TEXT] = LOOK_PLAIN,      [LINE_BOLD] = LOOK_BOLD,       [LINE_FAINT] = LOOK_FAINT,
        [LINE_PROBLEM] = LOOK_PROBLEM, [LINE_HEADING] = LOOK_HEADING, [LINE_ROW] = LOOK_PLAIN
    };
    return looks[line->kind];
}

static enum look look_of_figures(const struct line *line)
{
    return line->heat == HEAT_HOT    ? LOOK_HOT
           : line->heat == HEAT_WARM ? LOOK_WARM
                                     : look_of_text(line);
}

/* Returns the column of the name. A row that is too deep or too shallow to be indented says its
 * depth. */
static int paint_indent(const struct line *line, const struct setting *setting, int row, int start,
                        int end)
{
    int indent = (line->depth - setting->first_depth) * setting->step;
    int column = start + CLAMP(indent, 0, setting->max_indent);
    g_autofree char *depth = g_strdup_printf("[%d] ", line->depth);
    if (column != start + indent)
        column = paint_text(row, MAX(column - (int)strlen(depth), start), end, depth, LOOK_FAINT);
    return paint_text(row, column, end, setting->mark, LOOK_KEY);
}

static void paint_match(const char *text, const struct area *area, int row, int start, int end)
{
    const char *match = viewport_find_in(text, area->pattern);
    g_autofree char *before = match ? g_strndup(text, (size_t)(match - text)) : NULL;
    int column = match ? start + (int)text_width(before) : end;
    paint_over(row, column, MIN(column + (int)text_width(area->pattern), end), LOOK_MATCH);
}

static void paint_sorts(const struct sheet *sheet, guint index, const struct area *area, int row)
{
    for (guint i = 0; i < sheet->sorts->len; i++) {
        const struct sort_spot *sort = &g_array_index(sheet->sorts, struct sort_spot, i);
        if (sort->line != index)
            continue;
        HOTSPOT_ADD(area->spots, row, sort->start, sort->end, HOTSPOT_SORT, i);
        if (sort->is_current)
            paint_over(row, sort->start, sort->end, LOOK_SORTED);
    }
}

static void paint_line(const struct sheet *sheet, guint index, const struct setting *setting,
                       const struct area *area, int row, bool is_selected)
{
    const struct line *line = sheet_line(sheet, index);
    enum look look = look_of_text(line);
    paint_fill(row, 0, area->width, " ", line->kind == LINE_HEADING ? look : LOOK_PLAIN);
    int start =
        paint_text(row, 0, area->width, line->lead ? line->lead : "", look_of_figures(line));
    int end = line->text_width ? MIN(start + line->text_width, area->width) : area->width;
    if (line->is_selectable)
        HOTSPOT_ADD(area->spots, row, 0, area->width, HOTSPOT_LINE, index);
    if (setting->mark) {
        start = paint_indent(line, setting, row, start, end);
        HOTSPOT_ADD(area->spots, row, start - MARK_WIDTH, start, HOTSPOT_FOLD, index);
    }
    bool is_tight = line->tight && !setting->shift && text_width(line->text) > end - start;
    const char *text = paint_skip(is_tight ? line->tight : line->text,
                                  line->kind == LINE_HEADING ? 0 : setting->shift);
    paint_fitted(row, start, end, text,
                 !line->is_remark                ? look
                 : look_of_figures(line) == look ? LOOK_FAINT
                                                 : look_of_figures(line));
    if (line->text_width)
        paint_text(row, end + COLUMN_GAP, area->width, line->tail,
                   line->kind == LINE_HEADING ? look : LOOK_FAINT);
    if (is_selected)
        paint_over(row, 0, area->width, LOOK_SELECTED);
    if (line->kind == LINE_HEADING)
        paint_sorts(sheet, index, area, row);
    else if (!is_selected)
        paint_match(text, area, row, start, end);
}

/* Deep in a tree, the indentation that the rows in sight share is left out, and then whatever
 * would keep the selected one from being read. */
static struct setting choose_indentation(const struct viewport *viewport, const struct area *area,
                                         int end)
{
    struct setting setting = { viewport->shift };
    const struct line *selected = viewport_line(viewport);
    if (!viewport->sheet->is_tree || !selected)
        return setting;
    int least = selected->depth;
    int most = least;
    for (int place = viewport->top; place < end; place++) {
        const struct line *line =
            sheet_line(viewport->sheet, viewport_visible_line(viewport, place));
        least = line->is_selectable ? MIN(least, line->depth) : least;
        most = MAX(most, line->depth);
    }
    int room = MAX(area->width - (int)text_width(selected->lead) - MARK_WIDTH - MIN_NAME_WIDTH, 0);
    setting.step = 2 * most <= room / 2 ? 2 : 1;
    setting.max_indent = room;
    setting.first_depth = MAX(CLAMP(most - room, 0, least), selected->depth + 1 - room);
    return setting;
}

static const char *mark_of(const struct viewport *viewport, guint index)
{
    const struct line *line = sheet_line(viewport->sheet, index);
    if (!viewport->sheet->is_tree || !line->is_selectable)
        return NULL;
    bool has_more = line->n_children || (line->has_cost_below && viewport->sheet->n_omitted);
    return viewport->is_open[index] ? "▾ " : has_more ? "▸ " : "  ";
}

void rows_paint(struct viewport *viewport, const struct area *area)
{
    viewport_scroll(viewport, area->height);
    int end = MIN(viewport->top + area->height, (int)viewport->visible->len);
    struct setting setting = choose_indentation(viewport, area, end);
    for (int place = viewport->top; place < end; place++) {
        guint index = viewport_visible_line(viewport, place);
        const struct line *line = sheet_line(viewport->sheet, index);
        bool is_selected = line == viewport_line(viewport);
        /* A heading stays while its table is in sight. */
        if (place == viewport->top && line->heading != NO_LINE && !is_selected &&
            viewport_line(viewport))
            index = line->heading;
        setting.mark = mark_of(viewport, index);
        paint_line(viewport->sheet, index, &setting, area, area->top + place - viewport->top,
                   is_selected);
    }
}

void rows_paint_alone(const struct sheet *sheet, guint index, const struct area *area)
{
    paint_line(sheet, index, &(struct setting){ 0 }, area, area->top, false);
}
