#include "shell/base/grid.h"

#include "shell/base/text.h"

#include <string.h>

enum {
    MAX_COLUMNS = 64,
    /* One long name must not push the next column off the screen for every row. */
    MAX_PADDED_WIDTH = 48,
};

struct grid {
    GPtrArray *cells;
    guint n_columns;
    bool has_headings;
    bool is_left[MAX_COLUMNS];
    long widths[MAX_COLUMNS];
};

struct grid *grid_new(const char *headings)
{
    struct grid *grid = g_new0(struct grid, 1);
    grid->cells = g_ptr_array_new_with_free_func(g_free);
    grid->has_headings = headings[strspn(headings, "<|")] != '\0';
    g_auto(GStrv) names = g_strsplit(headings, "|", MAX_COLUMNS);
    for (char **name = names; *name; name++) {
        grid->is_left[grid->n_columns++] = **name == '<';
        g_ptr_array_add(grid->cells, g_strdup(*name + (**name == '<')));
    }
    return grid;
}

static void grid_free(struct grid *grid)
{
    g_ptr_array_unref(grid->cells);
    g_free(grid);
}

void grid_add(struct grid *grid, ...)
{
    va_list texts;
    va_start(texts, grid);
    for (const char *text = NULL; (text = va_arg(texts, const char *));) {
        char *cell = text_printable(text);
        long *width = &grid->widths[grid->cells->len % grid->n_columns];
        *width = MAX(*width, MIN(g_utf8_strlen(cell, -1), MAX_PADDED_WIDTH));
        g_ptr_array_add(grid->cells, cell);
    }
    va_end(texts);
}

static void print_row(const struct grid *grid, char *const *cells, FILE *out)
{
    g_autoptr(GString) line = g_string_new("");
    for (guint column = 0; column < grid->n_columns; column++) {
        if (!grid->widths[column])
            continue;
        int padding = (int)MAX(grid->widths[column] - g_utf8_strlen(cells[column], -1), 0);
        g_string_append_printf(line, "%*s%s%*s  ", grid->is_left[column] ? 0 : padding, "",
                               cells[column], grid->is_left[column] ? padding : 0, "");
    }
    fputs(g_strchomp(line->str), out);
}

void grid_finish(struct grid *grid, FILE *out, bool use_colour)
{
    char *const *cells = (char *const *)grid->cells->pdata;
    for (guint column = 0; column < grid->n_columns; column++)
        if (grid->widths[column])
            grid->widths[column] = MAX(grid->widths[column], g_utf8_strlen(cells[column], -1));
    bool has_rows = grid->cells->len > grid->n_columns;
    guint start = grid->has_headings ? 0 : grid->n_columns;
    for (guint first = start; has_rows && first < grid->cells->len; first += grid->n_columns) {
        bool is_styled = use_colour && !first;
        fputs(is_styled ? "\033[1m" : "", out);
        print_row(grid, cells + first, out);
        fputs(is_styled ? "\033[0m\n" : "\n", out);
    }
    grid_free(grid);
}

void grid_finish_markdown(struct grid *grid, FILE *out)
{
    for (guint first = 0; grid->cells->len > grid->n_columns && first < grid->cells->len;
         first += grid->n_columns) {
        for (guint column = 0; column < grid->n_columns; column++) {
            g_autofree char *cell = text_markdown(grid->cells->pdata[first + column]);
            fprintf(out, "| %s ", cell);
        }
        for (guint column = 0; !first && column < grid->n_columns; column++)
            fprintf(out, "%s|%s", column ? "" : "|\n", grid->is_left[column] ? "---" : "--:");
        fputs(first + grid->n_columns < grid->cells->len ? "|\n" : "|\n\n", out);
    }
    grid_free(grid);
}
