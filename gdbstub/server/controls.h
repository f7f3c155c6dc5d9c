/* The commands that the tool carries out itself, with no host program. */
#pragma once

#include "gdbstub/words.h"

#include <stdbool.h>

struct control {
    const char *name;
    const char *arguments;
    size_t min_arguments;
    size_t max_arguments;
    /* `arguments` ends with NULL. Replies, and returns whether it succeeded. */
    bool (*run)(char **arguments);
};

/* Ends with a zeroed row. */
extern const struct control controls[];
