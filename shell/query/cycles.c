#include "shell/query/cycles.h"

/* Disjoint sets of functions. One that is in no set has NO_CYCLE. */
static uint32_t leader_of(uint32_t *sets, uint32_t function)
{
    if (sets[function] == NO_CYCLE)
        sets[function] = function;
    while (sets[function] != function)
        function = sets[function] = sets[sets[function]];
    return function;
}

static void unite(uint32_t *sets, uint32_t one, uint32_t other)
{
    if (function_is_pseudo(other))
        return;
    uint32_t leader = leader_of(sets, one);
    sets[leader_of(sets, other)] = leader;
}

/* The callee, its caller, and all between the call and the callee's first activation. */
static void unite_path(uint32_t *sets, const struct profile *profile, const struct node *call)
{
    uint32_t first = 0;
    for (uint32_t id = call->parent; id; id = profile_node(profile, id)->parent)
        if (profile_node(profile, id)->function == call->function)
            first = id;
    for (uint32_t id = call->parent; first && id != first; id = profile_node(profile, id)->parent)
        unite(sets, call->function, profile_node(profile, id)->function);
    unite(sets, call->function, profile_site(profile, call->site)->function);
}

static void find_members(struct cycles *cycles, const struct selection *selection,
                         const struct costs *costs, guint n_functions)
{
    const struct profile *profile = selection->profile;
    g_autofree uint32_t *sets = g_new(uint32_t, n_functions);
    for (guint function = 0; function < n_functions; function++)
        sets[function] = cycles->of_function[function] = NO_CYCLE;
    for (guint id = 1; id < profile->nodes->len; id++)
        if (profile_node(profile, id)->is_recursive && selection->has_node[id] &&
            (costs->by_node[id].n_calls || costs->subtree[id]))
            unite_path(sets, profile, profile_node(profile, id));

    for (uint32_t function = 0; function < n_functions; function++) {
        if (sets[function] == NO_CYCLE)
            continue;
        uint32_t *index = &cycles->of_function[leader_of(sets, function)];
        if (*index == NO_CYCLE) {
            *index = cycles->all->len;
            struct cycle cycle = { g_array_new(FALSE, FALSE, sizeof function) };
            g_array_append_val(cycles->all, cycle);
        }
        cycles->of_function[function] = *index;
        g_array_append_val(cycles_at(cycles, *index)->members, function);
    }
}

static bool is_below_member(const struct cycles *cycles, const struct selection *selection,
                            const struct node *node)
{
    for (uint32_t id = node->parent; id && selection->has_node[id];
         id = profile_node(selection->profile, id)->parent)
        if (cycles->of_function[profile_node(selection->profile, id)->function] ==
            cycles->of_function[node->function])
            return true;
    return false;
}

void cycles_init(struct cycles *cycles, const struct selection *selection,
                 const struct costs *costs)
{
    const struct profile *profile = selection->profile;
    guint n_functions = profile->functions->len + N_PSEUDO_FUNCTIONS;
    cycles->all = g_array_new(FALSE, FALSE, sizeof(struct cycle));
    cycles->of_function = g_new(uint32_t, n_functions);
    find_members(cycles, selection, costs, n_functions);
    for (guint id = 1; id < profile->nodes->len; id++) {
        const struct node *node = profile_node(profile, id);
        if (cycles->of_function[node->function] == NO_CYCLE || !selection->has_node[id])
            continue;
        struct cycle *cycle = cycles_at(cycles, cycles->of_function[node->function]);
        cycle->self += costs->by_node[id].self;
        if (node->is_recursive)
            cycle->n_recursive_calls += costs->by_node[id].n_calls;
        if (!is_below_member(cycles, selection, node)) {
            cycle->n_entries += costs->by_node[id].n_calls;
            cycle->inclusive += costs->subtree[id];
        }
    }
}

void cycles_clear(struct cycles *cycles)
{
    for (guint i = 0; i < cycles->all->len; i++)
        g_array_unref(cycles_at(cycles, i)->members);
    g_array_unref(cycles->all);
    g_free(cycles->of_function);
}
