/* The dominators of a graph that is given in the order of a depth-first search.
 *
 * Nodes are numbered as they are found. Node 0 stands above the roots. A node takes 20 bytes and an
 * edge 8. The time is O(m log n) for any shape. */
#pragma once

#include "core/base/platform.h"

enum {
    /* Valgrind maps a chunk of this many by itself, and so can give it back. */
    EDGES_PER_CHUNK = 1 << 19,
    MAX_EDGE_CHUNKS = 1 << 11,
};

/* The search may keep what it likes in one, until it gives that to flow_graph_connect. */
struct edge {
    uint32_t node;
    uint32_t link;
};

/* A zeroed one has no nodes and no edges. */
struct flow_graph {
    uint32_t n_edges;
    struct edge **edge_chunks;
    uint32_t n_nodes;
    /* The node from which the search found it. */
    uint32_t *parents;
    /* Semidominators, and after flow_graph_solve the immediate dominators. */
    uint32_t *dominators;
    /* The last edge to it, counted from 1. After flow_graph_solve, of a node that only 0 dominates:
     * a root that reaches it, other than the one above it in the search. */
    uint32_t *witnesses;
};

/* These three return false if there is no room. */
bool flow_graph_append_edge(struct flow_graph *graph, struct edge edge);
/* Makes node 0, and room for the others. */
bool flow_graph_begin_search(struct flow_graph *graph, uint32_t max_nodes);
bool flow_graph_solve(struct flow_graph *graph);
void flow_graph_clear(struct flow_graph *graph);

static inline struct edge *flow_graph_edge(const struct flow_graph *graph, uint32_t number)
{
    return &graph->edge_chunks[number / EDGES_PER_CHUNK][number % EDGES_PER_CHUNK];
}

static inline uint32_t flow_graph_add_node(struct flow_graph *graph, uint32_t parent)
{
    graph->parents[graph->n_nodes] = graph->dominators[graph->n_nodes] = parent;
    return graph->n_nodes++;
}

/* From the node that the search is at, to one that it has found before. It
 * takes the edge with that number. */
static inline void flow_graph_connect(struct flow_graph *graph, uint32_t from, uint32_t to,
                                      uint32_t number)
{
    if (from > to) {
        *flow_graph_edge(graph, number) = (struct edge){ from, graph->witnesses[to] };
        graph->witnesses[to] = number + 1;
    } else if (from < graph->dominators[to]) {
        graph->dominators[to] = from;
    }
}

/* That many zeros for the caller to free; NULL if there is no room. */
uint32_t *flow_graph_new_column(uint32_t n_items);
