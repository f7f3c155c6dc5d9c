#include "shell/render/chart.h"
#include "shell/base/text.h"

#include <string.h>

enum {
    USUAL_WIDTH = 64,
    MAX_WIDTH = 512,
    MIN_WIDTH = 8,
    USUAL_HEIGHT = 8,
    STEPS_PER_ROW = 8,
    MARGIN = 11,
};

/* The span of time, and the chart's size. */
struct axis {
    uint64_t start;
    uint64_t end;
    size_t width;
    int height;
};

static size_t column_of(const struct axis *axis, uint64_t clock)
{
    return MIN((size_t)((double)(clock - axis->start) / (double)(axis->end - axis->start) *
                        (double)axis->width),
               axis->width - 1);
}

/* Each column shows the highest value in its time, so that no spike is lost. Returns the peak. */
static uint64_t fill_columns(const struct table *curve, const struct axis *axis,
                             uint64_t heights[MAX_WIDTH])
{
    uint64_t peak = 0;
    uint64_t level = 0;
    size_t column = 0;
    for (guint i = 0; i < curve->rows->len; i++) {
        const struct cell *point = table_cell(curve, i, curve->columns);
        while (column < column_of(axis, point[0].count))
            heights[++column] = level;
        level = point[1].count;
        heights[column] = MAX(heights[column], level);
        peak = MAX(peak, level);
    }
    return peak;
}

static void draw_row(const struct axis *axis, const uint64_t heights[MAX_WIDTH], uint64_t peak,
                     int row, GString *out)
{
    static const char *const bars[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
    g_autoptr(GString) line = g_string_new("");
    bool is_top = row == axis->height - 1;
    g_string_printf(line, "%*s %s", MARGIN - 1, is_top ? text_rounded_bytes(peak).text : "",
                    is_top ? "┤" : "│");
    for (size_t column = 0; column < axis->width; column++) {
        int steps =
            (int)((double)heights[column] / (double)peak * axis->height * STEPS_PER_ROW + 0.5);
        steps = MAX(steps, heights[column] != 0) - row * STEPS_PER_ROW;
        g_string_append(line, bars[CLAMP(steps, 0, STEPS_PER_ROW)]);
    }
    g_string_append_printf(out, "%s\n", g_strchomp(line->str));
}

/* A tick for each mark, and its name if there is room. */
static void draw_axis(const struct table *marks, const struct axis *axis, GString *out)
{
    bool has_tick[MAX_WIDTH] = { false };
    g_autoptr(GString) names = g_string_new("");
    long used = 0;
    for (guint i = 0; i < marks->rows->len; i++) {
        const struct cell *mark = table_cell(marks, i, marks->columns);
        long column = (long)column_of(axis, mark[0].count);
        has_tick[column] = true;
        if (column < used)
            continue;
        g_autofree char *name = text_printable(mark[1].text);
        g_string_append_printf(names, "%*s%s ", (int)(column - used), "", name);
        used = column + text_width(name) + 1;
    }
    g_string_append_printf(out, "%*s └", MARGIN - 1, "0");
    for (size_t column = 0; column < axis->width; column++)
        g_string_append(out, has_tick[column] ? "┬" : "─");
    if (names->len)
        g_string_append_printf(out, "\n%*s %s", MARGIN, "", g_strchomp(names->str));
    struct short_text first = text_count(axis->start);
    g_string_append_printf(
        out, "\n%*s %s %*s instructions\n", MARGIN, "", first.text,
        MAX((int)axis->width - (int)strlen(first.text) - (int)strlen("  instructions"), 0),
        text_count(axis->end).text);
}

char *chart_draw(const struct table *curve, guint width, guint height)
{
    if (!curve->rows->len)
        return NULL;
    uint64_t start = table_cell(curve, 0, curve->columns)->count;
    uint64_t end = table_cell(curve, curve->rows->len - 1, curve->columns)->count;
    int widest = height ? MAX_WIDTH : USUAL_WIDTH;
    struct axis axis = {
        start, end, (size_t)(width ? CLAMP((int)width - MARGIN - 1, MIN_WIDTH, widest) : widest),
        height ? (int)height : USUAL_HEIGHT
    };
    uint64_t heights[MAX_WIDTH] = { 0 };
    uint64_t peak = start == end ? 0 : fill_columns(curve, &axis, heights);
    if (!peak)
        return NULL;
    GString *out = g_string_new("");
    for (int row = axis.height - 1; row >= 0; row--)
        draw_row(&axis, heights, peak, row, out);
    draw_axis(curve->marks, &axis, out);
    return g_string_free(out, FALSE);
}
