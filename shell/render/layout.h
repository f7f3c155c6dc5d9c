/* A document as the pieces that people read, in order, which all their renderers share. */
#pragma once

#include "shell/render/grid.h"
#include "shell/render/render.h"

enum piece_kind {
    /* An empty one is a gap. */
    PIECE_LINE,
    PIECE_BOLD_LINE,
    PIECE_NOTE,
    /* Lines whose spaces matter, each with its newline: a stack, or a chart. */
    PIECE_PICTURE,
    PIECE_GRID,
};

/* All texts are printable, and their names still marked. */
struct piece {
    enum piece_kind kind;
    char *text;
    /* It has a column and a row at least. */
    GArray *grid;
    /* Whose grid that is. */
    const struct table *table;
};

#define NOTE_START "Note: "

/* Of struct piece. `names` gets all that they have. */
GArray *layout_document(const struct document *document, const struct style *style,
                        struct short_names *names);
