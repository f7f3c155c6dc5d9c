/* Calling contexts as stacks of functions, whichever lines made the calls. Where the profile has
 * folded a recursion, a gap stands for the missing frames, so each call in a stack did happen. */
#pragma once

#include "shell/query/selection.h"

#define GAP_LABEL UINT32_MAX
#define GAP_NAME "[folded recursion]"

struct stack_frame {
    uint32_t parent;
    /* A function, a group of them, or GAP_LABEL. */
    uint32_t label;
};

struct stack_tree {
    /* Frame 0 is above the roots, and parents come before their children. */
    GArray *frames;
    GHashTable *numbers;
};

void stack_tree_init(struct stack_tree *tree);
void stack_tree_clear(struct stack_tree *tree);

/* Adds the selected contexts, and returns each node's frame, for the caller to free. Their labels
 * are the functions, or those functions' numbers in `group_of` if that is not NULL. */
uint32_t *stack_tree_add(struct stack_tree *tree, const struct selection *selection,
                         const uint32_t *group_of);
uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, uint32_t label);

static inline const struct stack_frame *stack_tree_frame(const struct stack_tree *tree,
                                                         uint32_t number)
{
    return &g_array_index(tree->frames, struct stack_frame, number);
}
