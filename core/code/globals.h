/* The global variable at an address, from the files' symbols. Each file is read when first needed.
 */
#pragma once

#include "core/code/code_map.h"

struct global {
    const struct object *object;
    /* As linked, and as run. Data that has no symbol is taken a page at a time. */
    Addr offset;
    Addr start;
    /* Its raw symbol, or empty. It lives as long as the process. */
    const char *name;
};

/* False if the address is in no loaded file's writable data. */
bool globals_find(Addr address, struct global *found);
