#include "shell/screen/flame.h"

#include "shell/base/text.h"
#include "shell/screen/paint.h"
#include "shell/screen/rows.h"

enum {
    /* The title; and below the boxes, a heading with the selected one's figures. */
    ROWS_ABOVE = 1,
    ROWS_BELOW = 2,
    /* A narrower box has no name; and no room to show that its name is cut. */
    MIN_NAMED_WIDTH = 3,
    MIN_FITTED_WIDTH = 10,
};

struct box {
    /* In cost: where its next child starts. */
    double next;
    /* Equal if it is too narrow to be seen. */
    int start;
    int end;
};

/* One for each line; for the caller to free. */
static struct box *place_boxes(const struct sheet *sheet, int width)
{
    struct box *boxes = g_new0(struct box, sheet->lines->len + 1);
    struct box *above_roots = &boxes[sheet->lines->len];
    double total = sheet_cost_of_roots(sheet);
    above_roots->end = width;
    for (guint i = 0; total > 0 && i < sheet->lines->len; i++) {
        const struct line *line = sheet_line(sheet, i);
        if (!line->is_selectable)
            continue;
        struct box *parent = line->depth ? &boxes[line->parent] : above_roots;
        struct box *box = &boxes[i];
        box->next = parent->next;
        parent->next += (double)line->cost;
        box->start = MIN((int)(box->next / total * width + 0.5), parent->end);
        box->end = MIN((int)(parent->next / total * width + 0.5), parent->end);
        /* Rounding must not blow a speck up to a column. */
        if ((double)line->cost / total * width < 0.5)
            box->end = box->start;
    }
    return boxes;
}

bool flame_lacks_boxes(const struct sheet *sheet, int width)
{
    double least = G_MAXDOUBLE;
    for (guint i = 0; i < sheet->lines->len; i++)
        if (sheet_line(sheet, i)->is_selectable)
            least = MIN(least, (double)sheet_line(sheet, i)->cost);
    return sheet->n_omitted && least * width * 2 > sheet_cost_of_roots(sheet);
}

/* In a narrow box, a function's own name says more than the start of its scope. */
static const char *label_of(const struct line *line, int width)
{
    const char *label = text_width(line->text) > width && line->tight ? line->tight : line->text;
    const char *own = label;
    int nesting = 0;
    for (const char *next = label; *next && text_width(label) > width && (nesting || *next != ' ');
         next++) {
        nesting += (strchr("<({", *next) != NULL) - (strchr(">)}", *next) != NULL);
        if (!nesting && g_str_has_prefix(next, "::") && next[2] != '<')
            own = next + 2;
    }
    return own;
}

static void paint_box(const struct viewport *viewport, guint index, const struct box *box,
                      const struct area *area, int row)
{
    const struct line *line = sheet_line(viewport->sheet, index);
    enum look look = index == viewport->at ? LOOK_SELECTED
                     : viewport_find_in(line->text, area->pattern)
                         ? LOOK_MATCH
                         : LOOK_FLAME + (enum look)(g_str_hash(line->text) % N_FLAME_LOOKS);
    paint_fill(row, box->start, box->end, " ", look);
    int start = paint_text(row, box->start, box->end, "▏", look);
    if (box->end - box->start >= MIN_NAMED_WIDTH)
        (box->end - box->start < MIN_FITTED_WIDTH ? paint_text : paint_fitted)(
            row, start, box->end, label_of(line, box->end - start), look);
    HOTSPOT_ADD(area->spots, row, box->start, box->end, HOTSPOT_LINE, index);
}

static void paint_alone(const struct sheet *sheet, guint index, const struct area *area, int row)
{
    struct area one = *area;
    one.top += row;
    rows_paint_alone(sheet, index, &one);
}

/* At first a wide box is near the top, for what it calls; and a narrow one low, for its callers. */
static int choose_first_depth(const struct viewport *viewport, const struct box *boxes, int height)
{
    int deepest = viewport_line(viewport)->depth;
    int highest = deepest - (height > 2);
    int lowest = deepest + height / 3 + 1 - height;
    for (guint i = 0; i < viewport->sheet->lines->len; i++)
        if (boxes[i].start < boxes[i].end)
            deepest = MAX(deepest, sheet_line(viewport->sheet, i)->depth);
    bool is_wide = boxes[viewport->at].end - boxes[viewport->at].start >= MIN_FITTED_WIDTH;
    int usual = is_wide ? highest - height / 4 : lowest;
    int first = CLAMP(viewport->top < 0 ? usual : viewport->top, lowest, highest);
    return MAX(MIN(first, deepest + 1 - height), 0);
}

void flame_paint(struct viewport *viewport, const struct area *area)
{
    const struct sheet *sheet = viewport->sheet;
    const struct line *selected = viewport_line(viewport);
    int height = area->height - ROWS_ABOVE - ROWS_BELOW;
    if (!selected || height < 1 || sheet_cost_of_roots(sheet) <= 0) {
        rows_paint(viewport, area);
        return;
    }
    g_autofree struct box *boxes = place_boxes(sheet, area->width);
    viewport->top = choose_first_depth(viewport, boxes, height);
    for (guint i = 0; i < sheet->lines->len; i++) {
        int row = sheet_line(sheet, i)->depth - viewport->top;
        if (boxes[i].start < boxes[i].end && row >= 0 && row < height)
            paint_box(viewport, i, &boxes[i], area, area->top + ROWS_ABOVE + row);
    }
    paint_alone(sheet, 0, area, 0);
    paint_alone(sheet, selected->heading, area, area->height - 2);
    paint_alone(sheet, viewport->at, area, area->height - 1);
}

static guint find_neighbour(const struct sheet *sheet, const struct box *boxes, guint from,
                            int step)
{
    for (int i = (int)from + step; i >= 0 && i < (int)sheet->lines->len; i += step)
        if (boxes[i].start < boxes[i].end &&
            sheet_line(sheet, (guint)i)->depth == sheet_line(sheet, from)->depth)
            return (guint)i;
    return from;
}

void flame_move(struct viewport *viewport, int n_down, int n_right, int width)
{
    const struct sheet *sheet = viewport->sheet;
    g_autofree struct box *boxes = place_boxes(sheet, width);
    guint at = n_right ? find_neighbour(sheet, boxes, viewport->at, n_right) : viewport->at;
    for (;
         n_down > 0 && sheet_line(sheet, at)->n_children && boxes[at + 1].start < boxes[at + 1].end;
         n_down--)
        at++;
    for (; n_down < 0 && sheet_line(sheet, at)->depth; n_down++)
        at = sheet_line(sheet, at)->parent;
    viewport_select(viewport, at);
}
