#include "shell/export/html/site_pairs.h"

#include "shell/base/pair_map.h"

struct candidate {
    /* Equal for stacks of the same functions. */
    uint32_t shape;
    const struct stack *stack;
    enum side side;
    uint32_t place;
};

static uint32_t shape_of(GHashTable *shapes, const struct stack *stack)
{
    uint32_t shape = 0;
    for (; stack; stack = stack->outer)
        shape =
            1 + pair_map_number(shapes, shape, g_quark_from_string(stack->place->source.function));
    return shape;
}

/* Of one shape. */
static int compare_lines(const struct stack *a, const struct stack *b)
{
    for (; a && b; a = a->outer, b = b->outer)
        if (a->place->source.line != b->place->source.line)
            return COMPARE(a->place->source.line, b->place->source.line);
    return 0;
}

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first;
    const struct candidate *b = second;
    int order = COMPARE(a->shape, b->shape);
    order = order ? order : COMPARE(a->side, b->side);
    order = order ? order : compare_lines(a->stack, b->stack);
    return order ? order : COMPARE(a->place, b->place);
}

/* The old ones of one shape end where its new ones begin. */
static void pair_shape(GArray *pairs, const struct candidate *old, const struct candidate *new,
                       const struct candidate *end)
{
    const struct candidate *old_end = new;
    bool are_as_many = old_end - old == end - new;
    while (old < old_end || new < end) {
        int order = old == old_end ? 1 : -1;
        if (old < old_end && new < end)
            order = are_as_many ? 0 : compare_lines(old->stack, new->stack);
        struct site_pair pair = { { order <= 0 ? old++->place : NO_STACK,
                                    order >= 0 ? new ++->place : NO_STACK } };
        g_array_append_val(pairs, pair);
    }
}

GArray *site_pairs_find(const struct heap_usage usages[N_SIDES], GArray *const stacks[N_SIDES])
{
    g_autoptr(GHashTable) shapes = pair_map_new();
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    for (enum side side = OLD; side < N_SIDES; side++) {
        for (uint32_t place = 0; stacks[side] && place < stacks[side]->len; place++) {
            const struct stack *stack = stack_of(
                usages[side].stacks, g_array_index(stacks[side], struct heap_stack, place).node);
            struct candidate each = { stacks[OLD] ? shape_of(shapes, stack) : place, stack, side,
                                      place };
            g_array_append_val(candidates, each);
        }
    }
    g_array_sort(candidates, compare_candidates);
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(struct site_pair));
    const struct candidate *all = (void *)candidates->data;
    for (guint start = 0, end = 0; start < candidates->len; start = end) {
        guint n_old = 0;
        for (; end < candidates->len && all[end].shape == all[start].shape; end++)
            n_old += all[end].side == OLD;
        pair_shape(pairs, all + start, all + start + n_old, all + end);
    }
    return pairs;
}
