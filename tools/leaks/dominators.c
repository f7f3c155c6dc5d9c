/* Semidominators are found as by Lengauer and Tarjan. A node's dominator is then the nearest of its
 * parent's dominators, the parent included, that is not below its semidominator. */
#include "tools/leaks/dominators.h"

enum {
    /* Memory is asked for this many nodes before it is needed. */
    AHEAD = 8,
};

uint32_t *flow_graph_new_column(uint32_t n_items)
{
    size_t size_bytes = n_items * sizeof(uint32_t);
    return platform_has_room(size_bytes) ? platform_alloc("owners.column", size_bytes) : NULL;
}

bool flow_graph_append_edge(struct flow_graph *graph, struct edge edge)
{
    const size_t chunk_bytes = EDGES_PER_CHUNK * sizeof edge;
    if (graph->n_edges % EDGES_PER_CHUNK == 0) {
        if (graph->n_edges / EDGES_PER_CHUNK == MAX_EDGE_CHUNKS || !platform_has_room(chunk_bytes))
            return false;
        if (!graph->edge_chunks)
            graph->edge_chunks = platform_alloc("owners.chunks", MAX_EDGE_CHUNKS * sizeof(void *));
        graph->edge_chunks[graph->n_edges / EDGES_PER_CHUNK] =
            platform_alloc("owners.edges", chunk_bytes);
    }
    *flow_graph_edge(graph, graph->n_edges++) = edge;
    return true;
}

bool flow_graph_begin_search(struct flow_graph *graph, uint32_t max_nodes)
{
    graph->n_nodes = 1;
    graph->parents = flow_graph_new_column(max_nodes);
    graph->dominators = flow_graph_new_column(max_nodes);
    graph->witnesses = flow_graph_new_column(max_nodes);
    return graph->parents && graph->dominators && graph->witnesses;
}

static void free_edges(struct flow_graph *graph)
{
    for (uint32_t first = 0; first < graph->n_edges; first += EDGES_PER_CHUNK)
        platform_free(graph->edge_chunks[first / EDGES_PER_CHUNK]);
    graph->n_edges = 0;
}

void flow_graph_clear(struct flow_graph *graph)
{
    free_edges(graph);
    platform_free(graph->edge_chunks);
    platform_free(graph->parents);
    platform_free(graph->dominators);
    platform_free(graph->witnesses);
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
        if (node > 2 * AHEAD && graph->witnesses[node - 2 * AHEAD])
            __builtin_prefetch(flow_graph_edge(graph, graph->witnesses[node - 2 * AHEAD] - 1));
        if (node > AHEAD && graph->witnesses[node - AHEAD]) {
            const struct edge *later = flow_graph_edge(graph, graph->witnesses[node - AHEAD] - 1);
            __builtin_prefetch(&forest->ancestors[later->node]);
            __builtin_prefetch(&forest->best[later->node]);
            if (later->link)
                __builtin_prefetch(flow_graph_edge(graph, later->link - 1));
        }
        uint32_t link = graph->witnesses[node];
        graph->witnesses[node] = graph->parents[node] ? 0 : node;
        while (link && graph->dominators[node]) {
            const struct edge *edge = flow_graph_edge(graph, link - 1);
            uint32_t best = best_above(forest, edge->node, node);
            if (graph->dominators[best] < graph->dominators[node]) {
                graph->dominators[node] = graph->dominators[best];
                graph->witnesses[node] = graph->witnesses[best];
            }
            link = edge->link;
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

bool flow_graph_solve(struct flow_graph *graph)
{
    struct forest forest = { graph->dominators, flow_graph_new_column(graph->n_nodes) };
    forest.best = flow_graph_new_column(graph->n_nodes);
    bool has_room = forest.ancestors && forest.best;
    if (has_room) {
        find_semidominators(graph, &forest);
        free_edges(graph);
        find_dominators(graph, forest.ancestors, forest.best);
    }
    platform_free(forest.ancestors);
    platform_free(forest.best);
    return has_room;
}
