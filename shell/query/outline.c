#include "shell/query/outline.h"

#include "shell/query/frame_steps.h"

static bool *find_frames_with_costs(const struct costs *costs)
{
    const struct frame_tree *tree = &costs->selection->tree;
    bool *has_any = g_new0(bool, tree->n_frames);
    for (uint32_t number = tree->n_frames; number-- > 1;) {
        has_any[number] |= costs->self[number] != 0;
        for (size_t i = 0; i < costs->extra_metrics.n_items; i++)
            has_any[number] |= costs->extras[i].self[number] != 0;
        has_any[frame_at(tree, number).parent] |= has_any[number];
        has_any[number] |= costs->calls[number] != 0;
    }
    return has_any;
}

/* A column of the costs' tree as one of the outline's; with `sums_up`, of its subtrees. */
static uint64_t *carry(const struct outline *outline, const struct costs *costs,
                       const uint32_t *moved_to, const uint64_t *column, bool sums_up)
{
    g_autofree uint64_t *sums = g_new0(uint64_t, outline->tree.n_frames);
    for (uint32_t number = 1; number < costs->selection->tree.n_frames; number++)
        sums[moved_to[number]] += column[number];
    return sums_up ? frame_tree_subtrees(&outline->tree, sums) : g_steal_pointer(&sums);
}

/* `calls_go_to` is as the tree's `moved_to`. */
static void carry_all(struct outline *outline, const struct costs *costs,
                      const uint32_t *calls_go_to, bool is_up)
{
    const struct frame_tree *tree = &outline->tree;
    outline->depths = frame_tree_depths(tree);
    outline->calls = carry(outline, costs, calls_go_to, costs->calls, is_up);
    outline->selves = g_ptr_array_new_with_free_func(g_free);
    outline->inclusives = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i <= costs->extra_metrics.n_items; i++) {
        const uint64_t *self = i ? costs->extras[i - 1].self : costs->self;
        const uint64_t *inclusive = i ? costs->extras[i - 1].inclusive : costs->inclusive;
        g_ptr_array_add(outline->selves, carry(outline, costs, tree->moved_to, self, is_up));
        g_ptr_array_add(outline->inclusives,
                        carry(outline, costs, tree->moved_to, is_up ? inclusive : self, true));
    }
    outline->doubts = g_new0(uint8_t, tree->n_frames);
    for (uint32_t number = 1; number < costs->selection->tree.n_frames; number++)
        outline->doubts[tree->moved_to[number]] |= costs->frame_doubts[number];
}

static void mark_inlined(struct frame_tree *tree, uint32_t number, bool is_inlined)
{
    g_array_index(tree->frames, struct frame, number).is_inlined |= is_inlined;
}

/* What the rows of one function have in common. */
struct namesakes {
    /* The one row that has doubts, 0 for none, or SEVERAL_ROWS. */
    uint32_t doubted;
    bool is_nested;
};

#define SEVERAL_ROWS UINT32_MAX

/* A function's rows add up to its figures. So where those are exact, one row alone cannot be wrong,
 * as when the function is called from two lines of one caller. */
static void drop_lone_doubts(struct outline *outline, const struct costs *costs)
{
    const struct frame_tree *from = &costs->selection->tree;
    guint n_functions = from->profile->functions->len;
    g_autofree struct namesakes *all = g_new0(struct namesakes, n_functions);
    g_autofree bool *is_outermost = frame_tree_outermost(from, NULL, n_functions);
    for (uint32_t number = 1; number < from->n_frames; number++) {
        struct frame frame = frame_at(from, number);
        struct namesakes *own = &all[frame.function];
        uint32_t row = outline->tree.moved_to[number];
        own->is_nested |= !is_outermost[number] || frame.is_recursive;
        if (costs->frame_doubts[number] & (DOUBT_SELF | DOUBT_INCLUSIVE))
            own->doubted = row && (!own->doubted || own->doubted == row) ? row : SEVERAL_ROWS;
    }
    for (uint32_t function = 0; function < n_functions; function++) {
        const struct namesakes *own = &all[function];
        unsigned exact = (DOUBT_SELF | (own->is_nested ? 0 : DOUBT_INCLUSIVE)) &
                         ~(unsigned)costs->doubts[function];
        if (own->doubted && own->doubted != SEVERAL_ROWS)
            outline->doubts[own->doubted] &= (uint8_t)~exact;
    }
}

void outline_init_down(struct outline *outline, const struct costs *costs)
{
    const struct frame_tree *from = &costs->selection->tree;
    g_autofree bool *is_kept = find_frames_with_costs(costs);
    *outline = (struct outline){ 0 };
    frame_steps_merge_calls(&outline->tree, from, is_kept);
    for (uint32_t number = 1; number < from->n_frames; number++)
        mark_inlined(&outline->tree, outline->tree.moved_to[number],
                     frame_at(from, number).is_inlined);
    carry_all(outline, costs, outline->tree.moved_to, false);
    drop_lone_doubts(outline, costs);
}

struct inversion {
    const bool *functions;
    const bool *has_costs;
    const bool *is_outermost;
    uint32_t *calls_go_to;
};

static uint32_t add_caller(struct frame_tree *to, uint32_t callee, uint32_t function,
                           bool is_inlined, bool is_recursive)
{
    struct frame frame = { .function = function,
                           .call_site = NO_CALL_SITE,
                           .caller = frame_at(to, callee).function,
                           .is_recursive = is_recursive };
    /* No profile has so many functions as to need the top bit. */
    uint32_t number = frame_tree_merge(to, callee, frame, function ^ (uint32_t)is_recursive << 31);
    mark_inlined(to, number, is_inlined);
    return number;
}

/* Returns the end of the way out from a frame. A recursive call has no inclusive cost, so its way
 * ends at its caller, and its self cost goes with the call of the same function that is above it.
 */
static uint32_t invert(struct frame_tree *to, uint32_t parent, const struct frame_tree *from,
                       uint32_t number, const void *context)
{
    (void)parent;
    const struct inversion *inversion = context;
    struct frame frame = frame_at(from, number);
    if (!inversion->functions[frame.function] || !inversion->has_costs[number])
        return 0;
    uint32_t end = add_caller(to, 0, frame.function, frame.is_inlined, false);
    if (!inversion->is_outermost[number]) {
        inversion->calls_go_to[number] = add_caller(to, end, frame.caller, false, true);
        uint32_t above = frame.parent;
        while (above && frame_at(from, above).function != frame.function)
            above = frame_at(from, above).parent;
        return above ? to->moved_to[above] : inversion->calls_go_to[number];
    }
    while (frame.parent) {
        struct frame above = frame_at(from, frame.parent);
        if (frame_follows_gap(from, frame)) {
            end = add_caller(to, end, frame.caller, false, false);
            if (!function_is_pseudo(above.function))
                end = add_caller(to, end, GAP_FUNCTION, false, false);
        }
        end = add_caller(to, end, above.function, above.is_inlined, false);
        frame = above;
    }
    return inversion->calls_go_to[number] = end;
}

void outline_init_up(struct outline *outline, const struct costs *costs, const bool *functions)
{
    const struct frame_tree *from = &costs->selection->tree;
    g_autofree bool *has_costs = find_frames_with_costs(costs);
    g_autofree bool *is_outermost = frame_tree_outermost(from, NULL, from->profile->functions->len);
    g_autofree uint32_t *calls_go_to = g_new0(uint32_t, from->n_frames);
    *outline = (struct outline){ 0 };
    frame_tree_derive(&outline->tree, from, invert,
                      &(struct inversion){ functions, has_costs, is_outermost, calls_go_to });
    carry_all(outline, costs, calls_go_to, true);
    /* What is shared out among the ways may well be exact as a whole. */
    for (uint32_t number = outline->tree.n_frames; number-- > 1;) {
        struct frame frame = frame_at(&outline->tree, number);
        if (frame.parent)
            outline->doubts[frame.parent] |= outline->doubts[number];
        else
            outline->doubts[number] = costs->doubts[frame.function];
    }
}

void outline_clear(struct outline *outline)
{
    frame_tree_clear(&outline->tree);
    g_free(outline->depths);
    g_free(outline->calls);
    g_clear_pointer(&outline->selves, g_ptr_array_unref);
    g_clear_pointer(&outline->inclusives, g_ptr_array_unref);
    g_free(outline->doubts);
}
