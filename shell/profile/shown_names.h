/* Functions' names inside the texts of a report. Each is set between marks, so that the renderer,
 * which knows all the others and the width, can choose its form. The marks are among the
 * characters that Unicode reserves for such private use. */
#pragma once

#include "shell/profile/short_names.h"
#include "shell/profile/source.h"

#include <string.h>

/* Interned. For a cell, a title or a note, alone or among other words; not for an error or a file.
 */
const char *shown_function(const struct profile *profile, uint32_t function);
const char *shown_frame(const struct source_frame *frame);
/* `symbol` is as for short_names_add. */
const char *shown_symbol(const char *name, const char *symbol);

static inline const char *shown_name(const char *name)
{
    return shown_symbol(name, NULL);
}

/* An event's name is a function's, or else any text of the user's, which stays as it is. */
const char *shown_event(const char *name);

/* A set for the names of one report. `profile` may be NULL. */
struct short_names *shown_names_new(const struct profile *profile, bool shortens);
/* Adds those that the text has. */
void shown_names_collect(struct short_names *names, const char *text);
bool shown_names_are_in(const char *text);

/* Stands for a space, as inside a name, where no line should be broken. */
#define SHOWN_GLUE "\uFDD3"

enum {
    SHOWN_TIGHT = 1,
    SHOWN_GLUED = 2,
};

/* The text with each name as the set has it, or whole if that is NULL; for the caller to free. */
char *shown_names_expand(struct short_names *names, const char *text, unsigned flags);
/* The first name in the text and its symbol, both for the caller to free. Returns what follows it,
 * or NULL if there is none. */
const char *shown_names_next(const char *text, char **name, char **symbol);
