/* Semidominators are found as by Lengauer and Tarjan. A node's dominator is then the nearest of its
 * parent's dominators, the parent included, that is not below its semidominator. */
#include "tools/leaks/dominators.h"

enum {
    N_COLUMNS = 5
};

struct edge {
    uint32_t from;
    /* The next to the same node, counted from 1. */
    uint32_t next;
};

uint32_t *flow_graph_new_column(const struct flow_graph *graph)
{
    return platform_map_pages(graph->capacity * sizeof(uint32_t));
}

void flow_graph_free_column(const struct flow_graph *graph, uint32_t *column)
{
    platform_unmap_pages(column, graph->capacity * sizeof(uint32_t));
}

size_t flow_graph_cost_bytes(uint32_t capacity)
{
    return N_COLUMNS * sizeof(uint32_t) * capacity;
}

void flow_graph_init(struct flow_graph *graph, uint32_t capacity)
{
    *graph = (struct flow_graph){ capacity, 1, .edges = { "owners.edge", sizeof(struct edge) } };
    graph->parents = flow_graph_new_column(graph);
    graph->dominators = flow_graph_new_column(graph);
    graph->witnesses = flow_graph_new_column(graph);
}

void flow_graph_clear(struct flow_graph *graph)
{
    flow_graph_free_column(graph, graph->parents);
    flow_graph_free_column(graph, graph->dominators);
    flow_graph_free_column(graph, graph->witnesses);
    pool_clear(&graph->edges);
}

bool flow_graph_add_edge(struct flow_graph *graph, uint32_t from, uint32_t to)
{
    if (from <= to) {
        if (from < graph->dominators[to])
            graph->dominators[to] = from;
        return true;
    }
    uint32_t last = graph->witnesses[to];
    if (last && ((const struct edge *)pool_at(&graph->edges, last - 1))->from == from)
        return true;
    if (graph->edges.n_items == UINT32_MAX || !platform_has_room(0))
        return false;
    *(struct edge *)pool_add(&graph->edges) = (struct edge){ from, last };
    graph->witnesses[to] = graph->edges.n_items;
    return true;
}

/* The nodes that have their semidominators, with shortened paths. */
struct forest {
    const uint32_t *semidominators;
    uint32_t *ancestors;
    /* On the path up to the ancestor, the node with the least semidominator. */
    uint32_t *best;
};

/* Of the path above `node`, as far as it is later than `bound`. The program decides how long that
 * is, so the way back down is kept in the links. */
static uint32_t best_above(const struct forest *forest, uint32_t node, uint32_t bound)
{
    uint32_t below = 0;
    while (forest->ancestors[node] > bound) {
        uint32_t above = forest->ancestors[node];
        forest->ancestors[node] = below;
        below = node;
        node = above;
    }
    while (below) {
        uint32_t next = forest->ancestors[below];
        if (forest->semidominators[forest->best[node]] <
            forest->semidominators[forest->best[below]])
            forest->best[below] = forest->best[node];
        forest->ancestors[below] = forest->ancestors[node];
        node = below;
        below = next;
    }
    return forest->best[node];
}

static void find_semidominators(struct flow_graph *graph, const struct forest *forest)
{
    for (uint32_t node = graph->n_nodes - 1; node; node--) {
        uint32_t link = graph->witnesses[node];
        graph->witnesses[node] = graph->parents[node] ? 0 : node;
        while (link && graph->dominators[node]) {
            const struct edge *edge = pool_at(&graph->edges, link - 1);
            uint32_t best = best_above(forest, edge->from, node);
            if (graph->dominators[best] < graph->dominators[node]) {
                graph->dominators[node] = graph->dominators[best];
                graph->witnesses[node] = graph->witnesses[best];
            }
            link = edge->next;
        }
        forest->ancestors[node] = graph->parents[node];
        forest->best[node] = node;
    }
}

/* Climbing node by node would be quadratic for a list whose items are also in a table. Each node
 * therefore has a leap as well, whose lengths follow the skew binary numbers. */
static void find_dominators(struct flow_graph *graph, uint32_t *leaps, uint32_t *depths)
{
    for (uint32_t node = 1; node < graph->n_nodes; node++) {
        uint32_t bound = graph->dominators[node];
        uint32_t above = graph->parents[node];
        while (above > bound) {
            uint32_t next = leaps[above] > bound ? leaps[above] : graph->dominators[above];
            if (!next && !graph->witnesses[node])
                graph->witnesses[node] = graph->witnesses[above];
            above = next;
        }
        graph->dominators[node] = above;
        depths[node] = depths[above] + 1;
        uint32_t leap = leaps[above];
        leaps[node] = depths[above] - depths[leap] == depths[leap] - depths[leaps[leap]]
                          ? leaps[leap]
                          : above;
    }
}

void flow_graph_solve(struct flow_graph *graph)
{
    struct forest forest = { graph->dominators, flow_graph_new_column(graph),
                             flow_graph_new_column(graph) };
    find_semidominators(graph, &forest);
    pool_clear(&graph->edges);
    find_dominators(graph, forest.ancestors, forest.best);
    flow_graph_free_column(graph, forest.ancestors);
    flow_graph_free_column(graph, forest.best);
}
