/* Semidominators are found as by Lengauer and Tarjan. A node's dominator is then the nearest of its
 * parent's dominators, the parent included, that is not below its semidominator. */
#include "tools/leaks/dominators.h"

enum {
    /* Memory is asked for this many nodes before it is needed. */
    AHEAD = 8,
    N_STEPS_AHEAD = 4,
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

/* In a key, the rest is a semidominator. Without it, that is 0 and the key is the witness. So keys
 * are in the order of their semidominators. */
#define IS_BELOW_TOP 0x80000000U

/* What each of the two passes keeps of a node, on one line of the cache. */
union scratch {
    /* In the forest of the nodes that have their semidominators, with shortened paths. */
    struct {
        uint32_t ancestor;
        /* On the path up to that. */
        uint32_t least_key;
    };
    /* In the dominator tree. */
    struct {
        uint32_t leap;
        uint32_t depth;
    };
};

/* Of the path above `node`, as far as it is later than `bound`. The program decides how long that
 * is, so the way back down is kept in the links. */
static uint32_t least_key_above(union scratch *forest, uint32_t node, uint32_t bound)
{
    uint32_t below = 0;
    while (forest[node].ancestor > bound) {
        uint32_t above = forest[node].ancestor;
        forest[node].ancestor = below;
        below = node;
        node = above;
    }
    while (below) {
        uint32_t next = forest[below].ancestor;
        if (forest[node].least_key < forest[below].least_key)
            forest[below].least_key = forest[node].least_key;
        forest[below].ancestor = forest[node].ancestor;
        node = below;
        below = next;
    }
    return forest[node].least_key;
}

/* Each step needs what the one before it has asked for. gcc drops the call of a function that only
 * prefetches. */
static inline __attribute__((always_inline)) void
look_ahead(const struct flow_graph *graph, const union scratch *forest, uint32_t node)
{
    for (uint32_t n_steps = 0; node > N_STEPS_AHEAD * AHEAD && n_steps < N_STEPS_AHEAD; n_steps++) {
        uint32_t link = graph->witnesses[node - (N_STEPS_AHEAD - n_steps) * AHEAD];
        for (uint32_t i = 0; link && i < n_steps; i++) {
            const struct edge *edge = flow_graph_edge(graph, link - 1);
            __builtin_prefetch(
                &forest[i + 1 == n_steps ? edge->node : forest[edge->node].ancestor]);
            link = edge->link;
        }
        if (link)
            __builtin_prefetch(flow_graph_edge(graph, link - 1));
    }
}

static void find_semidominators(struct flow_graph *graph, union scratch *forest)
{
    for (uint32_t node = graph->n_nodes - 1; node; node--) {
        look_ahead(graph, forest, node);
        uint32_t key = graph->parents[node] ? graph->dominators[node] | IS_BELOW_TOP : node;
        for (uint32_t link = graph->witnesses[node]; link;) {
            const struct edge *edge = flow_graph_edge(graph, link - 1);
            uint32_t other = least_key_above(forest, edge->node, node);
            key = other < key ? other : key;
            link = edge->link;
        }
        graph->dominators[node] = key & IS_BELOW_TOP ? key - IS_BELOW_TOP : 0;
        graph->witnesses[node] = key & IS_BELOW_TOP ? 0 : key;
        forest[node] = (union scratch){ .ancestor = graph->parents[node], .least_key = key };
    }
}

/* Climbing node by node would be quadratic for a list whose items are also in a table. Each node
 * therefore has a leap as well, whose lengths follow the skew binary numbers. */
static void find_dominators(struct flow_graph *graph, union scratch *tree)
{
    for (uint32_t node = 1; node < graph->n_nodes; node++) {
        uint32_t bound = graph->dominators[node];
        uint32_t above = graph->parents[node];
        while (above > bound) {
            uint32_t next = tree[above].leap > bound ? tree[above].leap : graph->dominators[above];
            if (!next && !graph->witnesses[node])
                graph->witnesses[node] = graph->witnesses[above];
            above = next;
        }
        graph->dominators[node] = above;
        const union scratch *first = &tree[tree[above].leap];
        bool are_alike = tree[above].depth - first->depth == first->depth - tree[first->leap].depth;
        tree[node] = (union scratch){ .leap = are_alike ? first->leap : above,
                                      .depth = tree[above].depth + 1 };
    }
}

bool flow_graph_solve(struct flow_graph *graph)
{
    size_t size_bytes = graph->n_nodes * sizeof(union scratch);
    if (!platform_has_room(size_bytes))
        return false;
    union scratch *scratch = platform_alloc("owners.scratch", size_bytes);
    find_semidominators(graph, scratch);
    free_edges(graph);
    find_dominators(graph, scratch);
    platform_free(scratch);
    return true;
}
