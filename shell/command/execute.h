/* Runs one command that needs no more than a profile. */
#pragma once

#include "gdbstub/words.h"
#include "shell/command/commands.h"

struct destination {
    FILE *out;
    bool use_colour;
    /* It may be `out`; a report in JSON then has its warnings only inside. */
    FILE *warnings;
    /* If set, it gets a finished report in place of all the above, and may change its tables. */
    void (*take)(struct report *report, const GPtrArray *warnings, void *context);
    void *context;
};

/* `words` starts with the command's name and ends with NULL. `profile` may be NULL for help. */
bool execute_on_profile(const struct profile *profile, char *const *words,
                        const struct destination *destination, GError **error);

/* A command from the program's arguments; `summary` if there is none. One argument is a whole
 * line, as it is for vgdb, and is split into `storage`. NULL if it is malformed. */
char **execute_words(char **arguments, struct words *storage, GError **error);
