#include "shell/query/site_groups.h"

#include "shell/base/pair_map.h"
#include "shell/query/allocation_wrappers.h"

/* Where all of the user's frames are allocators, it is the first of them. NULL if there are none.
 */
static const struct stack *find_owner(struct stack_view *view, const struct stack *stack,
                                      GPtrArray *wrappers)
{
    const struct stack *first = stack_own_part(view, stack);
    for (const struct stack *own = first; own; own = stack_own_part(view, own->outer)) {
        const char *name = own->place->source.function;
        if (!allocation_wrappers_is_named(name) &&
            !(wrappers && g_ptr_array_find(wrappers, name, NULL)))
            return own;
    }
    return first;
}

static uint32_t number_of_callers(GHashTable *paths, const struct stack *stack)
{
    uint32_t number = 0;
    stack = stack_compiled_part(stack);
    for (int i = 0; stack && i < N_NEAR_CALLERS; i++, stack = stack_compiled_part(stack->outer))
        number =
            pair_map_number(paths, number, g_quark_from_string(stack->place->source.function)) + 1;
    return number;
}

/* Equal for the stacks of one group, and never 0 for one that has a frame. */
static uint32_t number_of(GHashTable *paths, const struct stack *stack, enum site_grouping grouping)
{
    if (!stack || grouping == SITES_BY_CALLERS)
        return number_of_callers(paths, stack);
    const struct source_frame *frame = &stack->place->source;
    uint32_t object = stack->place->code.object;
    GQuark file = g_quark_from_string(frame->file);
    if (grouping == SITES_BY_FILE || grouping == SITES_BY_OBJECT)
        return (grouping == SITES_BY_FILE ? file : object) + 1;
    uint32_t function = pair_map_number(paths, g_quark_from_string(frame->function), ~object);
    /* Static functions of one name differ in their files. */
    uint32_t in_file = pair_map_number(paths, function, file);
    return pair_map_number(paths, ~in_file,
                           grouping == SITES_BY_FUNCTION ? 0 : (uint32_t)frame->line) +
           1;
}

static void clear_group(void *group)
{
    g_ptr_array_unref(((struct site_group *)group)->members);
}

GArray *site_groups_new(const struct heap_usage *usage, const GArray *stacks,
                        enum site_grouping grouping, GPtrArray *wrappers)
{
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(struct site_group));
    g_array_set_clear_func(groups, clear_group);
    g_autoptr(GHashTable) paths = pair_map_new();
    g_autoptr(GHashTable) places = pair_map_new();
    FOR_EACH_ITEM (struct heap_stack, member, stacks) {
        const struct stack *whole = stack_of(usage->stacks, member->node);
        const struct stack *owner =
            grouping == SITES_BY_OWNER      ? find_owner(usage->stacks, whole, wrappers)
            : grouping == SITES_BY_OWN_LINE ? stack_own_part(usage->stacks, whole)
                                            : NULL;
        const struct stack *shared = owner ?: whole;
        enum site_grouping by = grouping;
        if (by == SITES_BY_OWNER && !owner)
            by = whole && g_strcmp0(whole->place->source.symbol, "") == 0 ? SITES_BY_OBJECT
                                                                          : SITES_BY_CALLERS;
        const struct stack *callee = whole == shared ? NULL : whole;
        while (callee && callee->outer != shared)
            callee = callee->outer;
        uint32_t place = pair_map_number(places, by, number_of(paths, shared, by));
        struct site_group *group = ARRAY_ITEM(groups, struct site_group, place, { member->node },
                                              shared, callee, g_ptr_array_new(), by);
        if (!callee || (group->callee &&
                        group->callee->place->source.function != callee->place->source.function))
            group->callee = NULL;
        heap_stack_add(&group->sum, member);
        g_ptr_array_add(group->members, member);
    }
    return groups;
}
