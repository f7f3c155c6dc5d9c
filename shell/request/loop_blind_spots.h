/* An optimiser can make a counter of what a loop carries, or keep its scratch in registers, and the
 * run then shows no dependence. Assignments in the loop's own text tell of most such variables.
 * These are the others: what callees, macros and pointers change. */
#pragma once

#include "shell/request/loop_text.h"

struct blind_spot {
    /* Interned; NULL if there is none. */
    const char *name;
    int at;
};

/* `seen` has the interned names of what the run or the loop's assignments have accounted for. */
struct blind_spot loop_find_blind_spot(const struct loop_text *text, GHashTable *seen);
