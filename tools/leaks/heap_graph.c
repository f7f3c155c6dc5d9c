/* All pointers are listed first, so that the search needs neither the blocks nor their index. It
 * then misses the cache less, and the index has made room for it. */
#include "tools/leaks/heap_graph.h"

#include "core/heap/block_index.h"
#include "tools/leaks/pointers.h"

enum {
    /* Further ones are all ROOT_OTHERS. */
    MAX_ROOTS = 1 << 16,
    /* Memory is asked for this many steps before it is needed. */
    AHEAD = 8,
    /* A block that has pointers this far in is likely to have many more. */
    MIN_ARRAY_WORDS = 32,
    BLOCKS_PER_SIGNPOST = 256,
};

#define IS_FOUND 0x80000000U
/* In the link of a block's last edge. */
#define IS_LAST 0x80000000U

static struct {
    struct heap_graph *graph;
    /* By block: its first edge, counted from 1, or 0; and once it is found, IS_FOUND and its node.
     */
    uint32_t *states;
    /* How many edges there are before every so many blocks. */
    uint32_t *signposts;
    uint32_t n_signposts;
    bool has_room;
    /* Pointers to nodes before the first of these, or between the other two, own nothing. */
    uint32_t globals_end;
    uint32_t thread_start;
    uint32_t frame_start;
} search;

static struct edge *edge_at(uint32_t number)
{
    return flow_graph_edge(&search.graph->flow, number);
}

/* Until it is followed, an edge has the block that it leads to, and the word that it comes from. */
static bool add_edge(uint32_t target, UWord offset)
{
    /* Its pieces speak for themselves. */
    if (!search.has_room || live_blocks[target].has_pieces)
        return false;
    struct edge edge = { target, (uint32_t)(offset / sizeof(Addr)) | IS_LAST };
    return search.has_room = flow_graph_append_edge(&search.graph->flow, edge);
}

static void add_signposts(uint32_t block)
{
    while (search.n_signposts <= block / BLOCKS_PER_SIGNPOST)
        search.signposts[search.n_signposts++] = search.graph->flow.n_edges;
}

/* About where its edges are, so that they can be fetched at the same time as its state. */
static const struct edge *guess_edges(uint32_t block)
{
    const uint32_t *posts = &search.signposts[block / BLOCKS_PER_SIGNPOST];
    uint64_t n_between = posts[1] - posts[0];
    return n_between ? edge_at(posts[0] + (uint32_t)(n_between * (block % BLOCKS_PER_SIGNPOST) /
                                                     BLOCKS_PER_SIGNPOST))
                     : NULL;
}

static void add_link(uint32_t source, UWord offset, uint32_t target)
{
    add_signposts(source);
    uint32_t number = search.graph->flow.n_edges;
    struct edge *before = search.states[source] ? edge_at(number - 1) : NULL;
    if (source == target || (before && before->node == target) || !add_edge(target, offset))
        return;
    if (before)
        before->link &= ~IS_LAST;
    else
        search.states[source] = number + 1;
}

static bool is_borrowed(uint32_t block)
{
    uint32_t node = search.states[block] - IS_FOUND;
    return search.states[block] & IS_FOUND &&
           (node < search.globals_end ||
            (node >= search.thread_start && node < search.frame_start));
}

/* gcc drops the call of a function that only prefetches. */
static inline __attribute__((always_inline)) void look_ahead(uint32_t number)
{
    const struct flow_graph *flow = &search.graph->flow;
    if (number + 2 * AHEAD >= flow->n_edges)
        return;
    /* An edge that has been followed has a node, which is in range too. */
    __builtin_prefetch(&search.states[edge_at(number + 2 * AHEAD)->node]);
    uint32_t state = search.states[edge_at(number + AHEAD)->node];
    if (state & IS_FOUND)
        __builtin_prefetch(&flow->witnesses[state - IS_FOUND]);
    else if (state)
        __builtin_prefetch(edge_at(state - 1));
}

/* On the way back up a long path, the nodes before this one come soon. */
static inline __attribute__((always_inline)) void look_back(uint32_t node)
{
    const struct heap_graph *graph = search.graph;
    if (node <= 2 * AHEAD)
        return;
    if (graph->links[node - 2 * AHEAD] < graph->flow.n_edges)
        __builtin_prefetch(edge_at(graph->links[node - 2 * AHEAD]));
    if (graph->links[node - AHEAD] < graph->flow.n_edges - 1)
        __builtin_prefetch(&search.states[edge_at(graph->links[node - AHEAD] + 1)->node]);
}

/* Follows an edge of the root, and all that it leads to. It needs no stack: until the search
 * leaves a node, that one's link is the number of the edge that led to it. */
static void explore(uint32_t root, uint32_t number)
{
    struct heap_graph *graph = search.graph;
    uint32_t node = root;
    for (uint32_t next = number + 1; next || node != root;) {
        if (!next) {
            look_back(node);
            number = graph->links[node];
            uint32_t link = edge_at(number)->link;
            graph->links[node] = link & ~IS_LAST;
            node = graph->flow.parents[node];
            next = link & IS_LAST ? 0 : number + 2;
            continue;
        }
        struct edge edge = *edge_at(number = next - 1);
        next = edge.link & IS_LAST ? 0 : next + 1;
        if (next && edge.link >= MIN_ARRAY_WORDS)
            look_ahead(number);
        else if (next)
            __builtin_prefetch(&search.states[edge_at(next - 1)->node]);
        __builtin_prefetch(guess_edges(edge.node));
        uint32_t *state = &search.states[edge.node];
        if (!(*state & IS_FOUND)) {
            next = *state;
            node = flow_graph_add_node(&graph->flow, node);
            *state = node | IS_FOUND;
            graph->items[node] = edge.node;
            graph->links[node] = number;
        } else if (!is_borrowed(edge.node)) {
            flow_graph_connect(&graph->flow, node, *state - IS_FOUND, number);
        }
    }
}

/* Returns its node. */
static uint32_t add_root(struct root root)
{
    struct heap_graph *graph = search.graph;
    if (graph->roots.n_items == MAX_ROOTS - 1)
        root = (struct root){ ROOT_OTHERS };
    *(struct root *)pool_add(&graph->roots) = root;
    uint32_t node = flow_graph_add_node(&graph->flow, 0);
    graph->items[node] = graph->roots.n_items - 1;
    return node;
}

static void yield(enum precedence precedence)
{
    uint32_t n_nodes = search.graph->flow.n_nodes;
    if (precedence == YIELDS_TO_ALL)
        search.globals_end = n_nodes;
    if (precedence >= YIELDS_TO_GLOBALS)
        search.thread_start = n_nodes;
    if (precedence != YIELDS_AS_BEFORE)
        search.frame_start = n_nodes;
}

/* `number` is that of the first root's first edge. */
static void explore_all(const struct pool *roots, uint32_t number)
{
    uint32_t node = 0;
    for (uint32_t i = 0; i < roots->n_items; i++) {
        const struct listed_root *listed = pool_at(roots, i);
        yield(listed->precedence);
        bool has_node = search.graph->roots.n_items == MAX_ROOTS;
        for (uint32_t end = number + listed->n_pointers; number < end; number++) {
            look_ahead(number);
            if (is_borrowed(edge_at(number)->node))
                continue;
            node = has_node ? node : add_root(listed->root);
            has_node = true;
            explore(node, number);
        }
    }
}

static bool begin_search(struct heap_graph *graph, uint32_t max_nodes)
{
    graph->items = flow_graph_new_column(max_nodes);
    graph->links = flow_graph_new_column(max_nodes);
    return graph->items && graph->links && flow_graph_begin_search(&graph->flow, max_nodes);
}

bool heap_graph_build(struct heap_graph *graph)
{
    *graph = (struct heap_graph){ .roots = { "owners.root", sizeof(struct root) } };
    uint32_t max_nodes = live_blocks_end() + MAX_ROOTS;
    if (max_nodes >= IS_FOUND / 2 || !block_index_try_hold())
        return false;
    search = (typeof(search)){ graph, flow_graph_new_column(max_nodes) };
    search.signposts = flow_graph_new_column(max_nodes / BLOCKS_PER_SIGNPOST + 1);
    search.has_room = search.states && search.signposts && platform_has_room(pointers_cost_bytes());
    if (search.has_room) {
        pointers_from_all_blocks(add_link);
        add_signposts(max_nodes);
    }
    uint32_t n_inner_edges = graph->flow.n_edges;
    struct root_list list = { 0 };
    bool has_room = search.has_room && roots_list(&list, add_edge) && search.has_room;
    block_index_release();
    graph->frames = list.frames;
    has_room = has_room && begin_search(graph, max_nodes);
    if (has_room)
        explore_all(&list.roots, n_inner_edges);
    pool_clear(&list.roots);
    platform_free(search.states);
    platform_free(search.signposts);
    return has_room && flow_graph_solve(&graph->flow);
}

void heap_graph_clear(struct heap_graph *graph)
{
    platform_free(graph->items);
    platform_free(graph->links);
    flow_graph_clear(&graph->flow);
    pool_clear(&graph->roots);
    pool_clear(&graph->frames);
}
