/* The end of the program's output, with the session's notices among it. */
#pragma once

#include "shell/screen/desk.h"

#include <stdio.h>

struct transcript_line {
    bool is_notice;
    char text[];
};

struct transcript {
    GQueue lines;
    /* The bytes of a line that is not complete. The last line shows them. */
    GString *partial;
    /* Those that are no longer kept. */
    uint64_t n_dropped_lines;
    bool has_output;
    uint64_t n_changes;
};

void transcript_init(struct transcript *transcript);
void transcript_clear(struct transcript *transcript);
void transcript_add(struct transcript *transcript, const struct news *news);

/* For the caller to free. */
char *transcript_printable(const struct transcript_line *line);
struct sheet *transcript_sheet(const struct transcript *transcript);
/* Its last lines, for when the screen is gone. */
void transcript_print(const struct transcript *transcript, guint max_lines, FILE *out);
