/* What a click means in each part of the screen, as it was last painted. */
#pragma once

#include <glib.h>

enum hotspot_kind {
    /* The value is a key; the index of a line, of a line to fold, of a sort or of a choice. */
    HOTSPOT_KEY,
    HOTSPOT_LINE,
    HOTSPOT_FOLD,
    HOTSPOT_SORT,
    HOTSPOT_CHOICE,
};

/* A later one lies over an earlier. */
struct hotspot {
    int row;
    int start;
    int end;
    enum hotspot_kind kind;
    guint value;
};

#define HOTSPOT_ADD(spots, ...) g_array_append_vals(spots, &(struct hotspot){ __VA_ARGS__ }, 1)

/* The rows that a part of the screen has, and where it notes its spots. */
struct area {
    int top;
    int height;
    int width;
    GArray *spots;
    /* What is being searched for; it may be empty. */
    const char *pattern;
};
