#include "tests/unit/unit.h"
#include "tools/leaks/dominators.h"

#include <glib.h>

enum {
    N_NODES = 40,
    N_ROOTS = 3,
    N_GRAPHS = 300,
    N_LISTED = 300000,
};

/* Node 0 leads to the first few, to which nothing else does. */
struct model {
    bool has_edge[N_NODES][N_NODES];
    uint32_t found_as[N_NODES];
};

static void add_edge(struct flow_graph *graph, uint32_t from, uint32_t to)
{
    assert_true(flow_graph_append_edge(graph, (struct edge){ 0 }));
    flow_graph_connect(graph, from, to, graph->n_edges - 1);
}

/* NOLINTBEGIN(misc-no-recursion): the model is small. */
static void search(struct model *model, struct flow_graph *graph, uint32_t from)
{
    for (uint32_t to = 1; to < N_NODES; to++) {
        if (model->has_edge[from][to] && model->found_as[to]) {
            add_edge(graph, model->found_as[from], model->found_as[to]);
        } else if (model->has_edge[from][to]) {
            model->found_as[to] = flow_graph_add_node(graph, model->found_as[from]);
            search(model, graph, to);
        }
    }
}

/* A bit for each node. */
static uint64_t reach(const struct model *model, uint32_t from, uint64_t seen)
{
    seen |= UINT64_C(1) << from;
    for (uint32_t to = 1; to < N_NODES; to++)
        if (model->has_edge[from][to] && !(seen >> to & 1))
            seen = reach(model, to, seen);
    return seen;
}
/* NOLINTEND(misc-no-recursion) */

static void check_node(const struct model *model, const struct flow_graph *graph, uint32_t node)
{
    uint32_t nearest = 0;
    for (uint32_t other = 1; other < N_NODES; other++)
        if (other != node && !(reach(model, 0, UINT64_C(1) << other) >> node & 1))
            nearest = MAX(nearest, model->found_as[other]);
    assert_int_equal(graph->dominators[model->found_as[node]], nearest);
    if (nearest || node <= N_ROOTS)
        return;
    uint32_t witness = 1;
    while (witness <= N_ROOTS &&
           model->found_as[witness] != graph->witnesses[model->found_as[node]])
        witness++;
    assert_in_range(witness, 1, N_ROOTS);
    assert_true(reach(model, witness, 0) >> node & 1);
    assert_true(model->found_as[witness] > model->found_as[node]);
}

UNIT_TEST(dominators_are_those_without_which_a_node_is_unreachable)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(unit_seed(21));
    for (int round = 0; round < N_GRAPHS; round++) {
        struct model model = { 0 };
        for (uint32_t root = 1; root <= N_ROOTS; root++)
            model.has_edge[0][root] = true;
        for (int n_left = g_rand_int_range(random, N_NODES, 3 * N_NODES); n_left; n_left--)
            model.has_edge[g_rand_int_range(random, 1, N_NODES)]
                          [g_rand_int_range(random, N_ROOTS + 1, N_NODES)] = true;
        struct flow_graph graph = { 0 };
        assert_true(flow_graph_begin_search(&graph, N_NODES));
        search(&model, &graph, 0);
        assert_true(flow_graph_solve(&graph));
        for (uint32_t node = 1; node < N_NODES; node++)
            if (model.found_as[node])
                check_node(&model, &graph, node);
        flow_graph_clear(&graph);
    }
}

/* Recursion would overflow the stack here, and a climb by single steps take a minute. */
UNIT_TEST(dominators_of_a_long_list_whose_values_are_in_a_table_too)
{
    struct flow_graph graph = { 0 };
    assert_true(flow_graph_begin_search(&graph, 2 * N_LISTED + 3));
    uint32_t item = flow_graph_add_node(&graph, 0);
    for (int i = 0; i < N_LISTED; i++) {
        item = flow_graph_add_node(&graph, item);
        flow_graph_add_node(&graph, item);
    }
    uint32_t table = flow_graph_add_node(&graph, 0);
    for (uint32_t value = 3; value < table; value += 2)
        add_edge(&graph, table, value);
    assert_true(flow_graph_solve(&graph));
    assert_int_equal(graph.dominators[item], item - 2);
    assert_int_equal(graph.dominators[item + 1], 0);
    assert_int_equal(graph.witnesses[item + 1], table);
    flow_graph_clear(&graph);
}
