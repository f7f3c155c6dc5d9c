/* The pointers into the heap from outside of it, by the variable that holds them.
 *
 * Any word that looks like a pointer is one. Stacks and registers are full of stale ones and of
 * cursors, so they own only what no global or thread-local variable reaches, and a frame only what
 * its callers do not. A global that points far into a block, or at an odd place, is mostly a cursor
 * or a mere number, so it owns only what the others do not reach. */
#pragma once

#include "core/base/memory_format.h"
#include "core/base/pool.h"
#include "core/valgrind/api.h"

/* See `enum root_kind` for what the fields mean. */
struct root {
    enum root_kind kind;
    uint32_t number;
    uint32_t object;
    Addr address;
    const char *name;
};

struct root_frame {
    uint32_t thread;
    uint32_t function;
    uint32_t object;
    Addr offset;
};

/* Which roots before it have first claim. */
enum precedence {
    /* As for the one before. */
    YIELDS_AS_BEFORE,
    /* The globals, and its thread's outer frames. */
    YIELDS_TO_CALLERS,
    YIELDS_TO_GLOBALS,
    /* All before it, which from now on count as the globals. */
    YIELDS_TO_ALL,
};

struct listed_root {
    struct root root;
    enum precedence precedence;
    uint32_t n_pointers;
};

struct root_list {
    struct pool roots;
    /* Each thread's, from the outermost. */
    struct pool frames;
};

/* Tells `keep` of each root's pointers in turn; that returns whether it has kept one. The block
 * index must be held. False if memory ran short. Either way, the caller clears both pools. */
bool roots_list(struct root_list *list, bool (*keep)(uint32_t target, UWord offset));
