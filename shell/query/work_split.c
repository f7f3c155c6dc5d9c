#include "shell/query/work_split.h"

struct work_split work_split_of(const struct selection *selection, uint32_t thread,
                                uint64_t *by_function)
{
    const struct profile *profile = selection->profile;
    const struct parallel_nodes *nodes = parallel_nodes_of(profile);
    struct work_split split = { 0 };
    FOR_EACH_ROW (i, selection, ROWS_COSTS) {
        const struct cost_row *row = profile_cost_row(profile, i);
        if (!selection_has(selection, row->node, row->lane) ||
            (thread != ALL_THREADS && profile_lane(profile, row->lane)->thread != thread))
            continue;
        split.n_instructions += row->self_instructions;
        if (parallel_node_is(nodes, row->node, NODE_WAITS))
            split.n_waiting += row->self_instructions;
        else if (by_function)
            by_function[frame_at(&selection->tree, frame_of_node(&selection->tree, row->node))
                            .function] += row->self_instructions;
    }
    return split;
}

GArray *work_split_by_thread(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    const struct parallel_nodes *nodes = parallel_nodes_of(profile);
    GArray *splits = g_array_new(FALSE, TRUE, sizeof(struct work_split));
    FOR_EACH_ITEM (const struct lane, lane, profile->lanes)
        g_array_set_size(splits, MAX(splits->len, lane->thread + 1));
    FOR_EACH_ROW (i, selection, ROWS_COSTS) {
        const struct cost_row *row = profile_cost_row(profile, i);
        if (!selection_has(selection, row->node, row->lane))
            continue;
        struct work_split *split =
            &g_array_index(splits, struct work_split, profile_lane(profile, row->lane)->thread);
        split->n_instructions += row->self_instructions;
        if (parallel_node_is(nodes, row->node, NODE_WAITS))
            split->n_waiting += row->self_instructions;
    }
    return splits;
}

guint work_split_count_team(const struct selection *selection, uint64_t *work)
{
    const struct profile *profile = selection->profile;
    const struct parallel_nodes *nodes = parallel_nodes_of(profile);
    g_autoptr(GArray) splits = work_split_by_thread(selection);
    guint n_threads = 0;
    *work = 0;
    FOR_EACH_ROW (i, selection, ROWS_COSTS) {
        const struct cost_row *row = profile_cost_row(profile, i);
        if (!selection_has(selection, row->node, row->lane) ||
            !parallel_node_is(nodes, row->node, NODE_IS_BODY))
            continue;
        struct work_split *split =
            &g_array_index(splits, struct work_split, profile_lane(profile, row->lane)->thread);
        n_threads += split->n_instructions != 0;
        *work += work_of(*split);
        *split = (struct work_split){ 0 };
    }
    return n_threads;
}
