/* The blocks that the program can reach, as a graph from its variables down.
 *
 * Any word that looks like a pointer is one. Stacks and registers are full of stale ones and of
 * cursors, so they own only what no global or thread-local variable reaches, and a frame only what
 * its callers do not. The block index must be held. */
#pragma once

#include "core/base/memory_format.h"
#include "core/valgrind/api.h"
#include "tools/leaks/dominators.h"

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

struct heap_graph {
    struct flow_graph flow;
    /* By node: the number of the block, or of the root. */
    uint32_t *items;
    /* By node: where its parent in the search points to it, in words from that one's start. */
    uint32_t *links;
    struct pool roots;
    /* Each thread's, from the outermost. */
    struct pool frames;
};

/* False, with nothing to clear, if there is not enough memory. */
bool heap_graph_init(struct heap_graph *graph);
void heap_graph_clear(struct heap_graph *graph);

static inline bool heap_graph_is_root(const struct heap_graph *graph, uint32_t node)
{
    return !graph->flow.parents[node];
}
