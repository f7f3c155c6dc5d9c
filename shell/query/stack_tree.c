#include "shell/query/stack_tree.h"

#include "shell/base/pair_map.h"

void stack_tree_init(struct stack_tree *tree)
{
    tree->frames = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct stack_frame)), 1);
    tree->numbers = pair_map_new();
}

void stack_tree_clear(struct stack_tree *tree)
{
    g_array_unref(tree->frames);
    g_hash_table_unref(tree->numbers);
}

uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, uint32_t label)
{
    uint32_t number = pair_map_number(tree->numbers, parent, label) + 1;
    if (number == tree->frames->len)
        g_array_append_vals(tree->frames, &(struct stack_frame){ parent, label }, 1);
    return number;
}

uint32_t *stack_tree_add(struct stack_tree *tree, const struct selection *selection,
                         const uint32_t *group_of)
{
    const struct profile *profile = selection->profile;
    uint32_t *frame_of = g_new0(uint32_t, profile->nodes->len + 1);
    for (guint id = 1; id < profile->nodes->len; id++) {
        const struct node *node = profile_node(profile, id);
        if (!selection->has_node[id])
            continue;
        uint32_t parent = frame_of[node->parent];
        uint32_t caller = profile_site(profile, node->site)->function;
        uint32_t above = profile_node(profile, node->parent)->function;
        if (parent && caller != above) {
            if (!function_is_pseudo(above))
                parent = stack_tree_child(tree, parent, GAP_LABEL);
            parent = stack_tree_child(tree, parent, group_of ? group_of[caller] : caller);
        }
        frame_of[id] =
            stack_tree_child(tree, parent, group_of ? group_of[node->function] : node->function);
    }
    return frame_of;
}
