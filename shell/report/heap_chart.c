#include "shell/report/heap_chart.h"

#include "shell/base/text.h"
#include "shell/query/heap_usage.h"

#include <string.h>

enum {
    WIDTH = 64,
    HEIGHT = 8,
    STEPS_PER_ROW = 8,
    MARGIN = 11,
};

static size_t column_of(uint64_t clock, uint64_t start, uint64_t end)
{
    return MIN((size_t)((double)(clock - start) / (double)(end - start) * WIDTH), WIDTH - 1);
}

/* Each column shows the highest value in its time, so that no spike is lost. Returns the peak. */
static uint64_t fill_columns(const GArray *curve, uint64_t start, uint64_t end,
                             uint64_t heights[WIDTH])
{
    uint64_t peak = 0;
    uint64_t level = 0;
    size_t column = 0;
    for (guint i = 0; i < curve->len; i++) {
        const struct curve_point *point = &g_array_index(curve, struct curve_point, i);
        while (column < column_of(point->clock, start, end))
            heights[++column] = level;
        level = point->live_bytes;
        heights[column] = MAX(heights[column], level);
        peak = MAX(peak, level);
    }
    return peak;
}

static void print_row(const uint64_t heights[WIDTH], uint64_t peak, int row, FILE *out)
{
    static const char *const bars[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
    g_autoptr(GString) line = g_string_new("");
    bool is_top = row == HEIGHT - 1;
    g_string_printf(line, "%*s %s", MARGIN - 1, is_top ? text_rounded_bytes(peak).text : "",
                    is_top ? "┤" : "│");
    for (size_t column = 0; column < WIDTH; column++) {
        int steps = (int)((double)heights[column] / (double)peak * HEIGHT * STEPS_PER_ROW + 0.5);
        steps = MAX(steps, heights[column] != 0) - row * STEPS_PER_ROW;
        g_string_append(line, bars[CLAMP(steps, 0, STEPS_PER_ROW)]);
    }
    fprintf(out, "%s\n", g_strchomp(line->str));
}

/* A tick for each mark, and its name if there is room. */
static void print_axis(const struct selection *selection, uint64_t start, uint64_t end, FILE *out)
{
    bool has_tick[WIDTH] = { false };
    g_autoptr(GString) names = g_string_new("");
    long used = 0;
    for (guint i = selection->from; i <= selection->to; i++) {
        const struct moment *moment = profile_moment(selection->profile, i);
        if (!moment->mark)
            continue;
        long column = (long)column_of(moment->clock, start, end);
        has_tick[column] = true;
        if (column < used)
            continue;
        g_autofree char *name = text_printable(moment->mark);
        g_string_append_printf(names, "%*s%s ", (int)(column - used), "", name);
        used = column + g_utf8_strlen(name, -1) + 1;
    }
    fprintf(out, "%*s └", MARGIN - 1, "0");
    for (size_t column = 0; column < WIDTH; column++)
        fputs(has_tick[column] ? "┬" : "─", out);
    if (names->len)
        fprintf(out, "\n%*s %s", MARGIN, "", g_strchomp(names->str));
    struct figure first = text_count(start);
    fprintf(out, "\n%*s %s%*s instructions\n", MARGIN, "", first.text,
            WIDTH - (int)strlen(first.text) - (int)strlen(" instructions"), text_count(end).text);
}

void heap_chart_print(const struct selection *selection, FILE *out)
{
    uint64_t start = profile_moment(selection->profile, selection->from)->clock;
    uint64_t end = profile_moment(selection->profile, selection->to)->clock;
    if (start == end)
        return;
    g_autoptr(GArray) curve = heap_usage_curve(selection);
    uint64_t heights[WIDTH] = { 0 };
    uint64_t peak = fill_columns(curve, start, end, heights);
    if (!peak)
        return;
    fputc('\n', out);
    for (int row = HEIGHT - 1; row >= 0; row--)
        print_row(heights, peak, row, out);
    print_axis(selection, start, end, out);
}
