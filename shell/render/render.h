/* Writes tables and notes: as JSON for scripts, and as text or Markdown for people. */
#pragma once

#include "shell/render/table.h"

#include <jansson.h>
#include <stdio.h>

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
};

struct document {
    /* Of struct table, in the order of reading. */
    const GPtrArray *tables;
    /* Of texts. Only JSON holds the warnings, which people get from the front end. */
    const GPtrArray *notes;
    const GPtrArray *warnings;
    /* If set, no function of it is selected by the short name of another. */
    const struct profile *profile;
};

struct style {
    FILE *out;
    bool use_colour;
    /* How many frames of a stack people see; see stack_lines. */
    guint depth;
    bool shortens_names;
    /* The columns that no line of text exceeds; 0 for no limit. */
    guint width;
    /* The rows of a chart, which is then as wide as a line; 0 for the usual size. */
    guint chart_height;
};

/* The first two take NULL for the notes. */
void render_text(const struct document *document, const struct style *style);
void render_markdown(const struct document *document, const struct style *style);
void render_json(const struct document *document, const struct style *style);

/* Adds what scripts get of the table to an object. */
void render_json_into(json_t *object, const struct table *table);
/* The value of a cell that has one. */
json_t *render_json_cell(enum column_type type, const struct cell *cell);
