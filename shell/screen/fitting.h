/* Which columns of a grid a screen has room for, and how wide each is. One column of text, the
 * main one, takes what the others leave. */
#pragma once

#include "shell/render/layout.h"

struct fitted_column {
    const struct grid_column *column;
    /* The heading and the rows, with their names in the usual form. */
    GPtrArray *texts;
    int width;
    /* That of its first rows. */
    int leading_width;
};

typedef struct fitting {
    GArray *columns;
    /* The number of the main one; or of all, if there is no text. */
    guint main;
    /* The headings of those that had to go, with commas. */
    GString *missing;
} owned_fitting;

/* The main text is to get `extra_width` more than it needs. */
void fitting_init(struct fitting *fitting, const struct piece *piece, struct short_names *names,
                  int width, int extra_width);
void fitting_clear(struct fitting *fitting);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(owned_fitting, fitting_clear)

enum {
    COLUMN_GAP = 2
};

/* The columns [first, end) of one row, each padded and followed by a gap; for the caller to free.
 */
char *fitting_join(const struct fitting *fitting, guint row, guint first, guint end);
/* A text with its names in the form that the flags ask for; for the caller to free. */
char *fitting_expand(struct short_names *names, const char *text, unsigned flags);
