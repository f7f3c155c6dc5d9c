/* Source lines with their costs and calls, and how they are shown. */
#pragma once

#include "shell/report/report.h"

struct listed_line {
    /* Interned; NULL for code with no line. */
    const char *file;
    int line;
    uint64_t self;
    /* Of struct call, or NULL. */
    GArray *calls;
};

/* Of struct listed_line. */
GArray *listing_new(void);
void listing_add_cost(GArray *listing, const char *file, int line, uint64_t self);
void listing_add_call(GArray *listing, const struct call *call);

/* The file's lines; none, with a note, if it cannot be read. */
char **listing_read_source(struct report *report, const char *path);

/* For the caller to free. */
char *listing_expand_tabs(const char *text);

/* Merges the entries for each line, and prints them or adds them to the JSON.
 * `with_self` is false where lines have no self costs. */
void listing_show(struct report *report, GArray *listing, uint64_t total, bool with_self);
