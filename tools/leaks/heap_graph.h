/* The blocks that the program can reach, as a graph from its variables down. */
#pragma once

#include "tools/leaks/dominators.h"
#include "tools/leaks/roots.h"

struct heap_graph {
    struct flow_graph flow;
    /* By node: the number of the block, or of the root. */
    uint32_t *items;
    /* By node: where its parent in the search points to it, in words from that one's start. */
    uint32_t *links;
    /* Of struct root: those that have a node. */
    struct pool roots;
    struct pool frames;
};

/* With its dominators. False if there is not enough memory; it must be cleared all the same. */
bool heap_graph_build(struct heap_graph *graph);
void heap_graph_clear(struct heap_graph *graph);

static inline bool heap_graph_is_root(const struct heap_graph *graph, uint32_t node)
{
    return !graph->flow.parents[node];
}
