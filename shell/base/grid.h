/* A text table whose columns are as wide as their contents. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct grid;

/* `headings` are separated by `|`. One that starts with `<` is aligned left, the others right. */
struct grid *grid_new(const char *headings);

/* Fills the next cells, as many as there are texts before the NULL. A full row starts the next. */
void grid_add(struct grid *grid, ...) G_GNUC_NULL_TERMINATED;

/* Prints the table and frees it. A column with nothing in it is left out. */
void grid_finish(struct grid *grid, FILE *out, bool use_colour);
/* The same as a Markdown table, with a blank line after it. */
void grid_finish_markdown(struct grid *grid, FILE *out);
