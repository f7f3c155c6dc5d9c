/* The dominators of a graph that is given in the order of a depth-first search.
 *
 * Nodes are numbered as they are found. Node 0 stands above the roots. A node takes 20 bytes, and
 * only an edge to an earlier node takes any: 8. The time is O(m log n) for any shape. */
#pragma once

#include "core/base/pool.h"

struct flow_graph {
    uint32_t capacity;
    uint32_t n_nodes;
    /* The node from which the search found it. */
    uint32_t *parents;
    /* Semidominators, and after flow_graph_solve the immediate dominators. */
    uint32_t *dominators;
    /* The first of its stored edges. After flow_graph_solve, of a node that only 0 dominates: a
     * root that reaches it, other than the one above it in the search. */
    uint32_t *witnesses;
    struct pool edges;
};

/* What init and solve take together. */
size_t flow_graph_cost_bytes(uint32_t capacity);
void flow_graph_init(struct flow_graph *graph, uint32_t capacity);
void flow_graph_clear(struct flow_graph *graph);

static inline uint32_t flow_graph_add_node(struct flow_graph *graph, uint32_t parent)
{
    graph->parents[graph->n_nodes] = graph->dominators[graph->n_nodes] = parent;
    return graph->n_nodes++;
}

/* From the node that the search is at, to one that it has found before. False if there is no room.
 */
bool flow_graph_add_edge(struct flow_graph *graph, uint32_t from, uint32_t to);
void flow_graph_solve(struct flow_graph *graph);

/* A zeroed number for each node, which takes memory only where it is written. */
uint32_t *flow_graph_new_column(const struct flow_graph *graph);
void flow_graph_free_column(const struct flow_graph *graph, uint32_t *column);
