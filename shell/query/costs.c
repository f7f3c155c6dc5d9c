#include "shell/query/costs.h"

#include "shell/base/pair_map.h"
#include "shell/query/doubts.h"
#include "shell/query/region_doubts.h"

uint64_t *costs_column(const struct frame_tree *tree, const struct amounts *amounts)
{
    uint64_t *self = g_new0(uint64_t, tree->n_frames);
    for (uint32_t node = 1; node < amounts->selection->profile->nodes->len; node++)
        if (amounts->by_node[node])
            self[frame_of_node(tree, amounts_owner(amounts, node))] += amounts->by_node[node];
    return self;
}

/* Calls; and instructions, which need no other pass, into `self` unless that is NULL. */
static void add_rows(struct costs *costs, uint64_t *self)
{
    const struct selection *selection = costs->selection;
    FOR_EACH_ROW (i, selection, ROWS_COSTS) {
        const struct cost_row *row = profile_cost_row(selection->profile, i);
        if (!selection_has(selection, row->node, row->lane))
            continue;
        uint32_t number = frame_of_node(&selection->tree, row->node);
        if (self)
            self[number] += row->self_instructions;
        if (!selection_hides(selection, row->node))
            costs->calls[number] += row->n_calls;
        costs->n_instructions += row->self_instructions;
        costs->n_calls += row->n_calls;
    }
    costs->total = costs->n_instructions;
}

static void add_amounts(struct costs *costs)
{
    struct amounts amounts;
    amounts_init(&amounts, costs->metric, costs->selection);
    costs->total = amounts.total;
    costs->self = costs_column(&costs->selection->tree, &amounts);
    amounts_clear(&amounts);
}

static void sum_functions(struct costs *costs, const bool *is_outermost)
{
    const struct frame_tree *tree = &costs->selection->tree;
    costs->inclusive = frame_tree_inclusive(tree, costs->self, is_outermost);
    costs->by_function = g_new0(struct cost, tree->profile->functions->len + N_PSEUDO_FUNCTIONS);
    for (uint32_t number = 1; number < tree->n_frames; number++) {
        struct frame frame = frame_at(tree, number);
        struct cost *sum = &costs->by_function[frame.function];
        sum->self += costs->self[number];
        sum->inclusive += costs->inclusive[number];
        if (!costs->calls)
            continue;
        sum->n_calls += costs->calls[number];
        costs->is_inlined[frame.function] |=
            frame.is_inlined && (costs->self[number] | costs->inclusive[number]);
        if (!is_outermost[number] || !(costs->inclusive[number] | costs->calls[number]))
            continue;
        /* Its first activation is above the selection, and the profile has folded later ones. */
        costs->has_lower_bounds |= frame.is_folded && costs->selection->limits_nodes;
        if (frame.is_folded || frame.is_bounded)
            costs->doubts[frame.function] |= DOUBT_LOWER_BOUND;
        if (frame.is_bounded)
            costs->frame_doubts[number] |= DOUBT_LOWER_BOUND;
    }
}

static void find_doubts(struct costs *costs)
{
    const struct selection *selection = costs->selection;
    for (uint32_t id = 0; id < selection->profile->functions->len; id++)
        costs->doubts[id] = (selection->hiding.doubts ? selection->hiding.doubts[id] : 0) |
                            (selection->is_partial ? DOUBT_LOWER_BOUND : 0);
    for (uint32_t number = 1; selection->hiding.doubts && number < selection->tree.n_frames;
         number++)
        costs->frame_doubts[number] =
            costs->doubts[frame_at(&selection->tree, number).function] & DOUBT_SELF;
    bool is_weighed = metric_is_weighed(costs->metric);
    for (size_t i = 0; i < costs->extra_metrics.n_items; i++)
        is_weighed |= metric_is_weighed(costs->extra_metrics.items[i]);
    if (is_weighed)
        doubts_of_sharing(selection, costs->doubts, costs->frame_doubts);
    doubts_of_regrouping(selection, costs->doubts, costs->frame_doubts);
}

uint8_t costs_doubts(const struct costs *costs, const struct metric *metric, uint32_t function)
{
    const uint8_t *of_hiding = costs->selection->hiding.doubts;
    if (metric_is_weighed(metric))
        return costs->doubts[function];
    return (costs->doubts[function] & DOUBT_LOWER_BOUND) | (of_hiding ? of_hiding[function] : 0);
}

void costs_init(struct costs *costs, const struct selection *selection)
{
    costs_init_with(costs, selection, metric_get(METRIC_INSTRUCTIONS), &(struct metric_list){ 0 });
}

void costs_init_with(struct costs *costs, const struct selection *selection,
                     const struct metric *metric, const struct metric_list *extras)
{
    const struct frame_tree *tree = &selection->tree;
    guint n_functions = tree->profile->functions->len + N_PSEUDO_FUNCTIONS;
    g_autofree bool *is_outermost = frame_tree_outermost(tree, NULL, n_functions);
    *costs = (struct costs){ .selection = selection,
                             .metric = metric,
                             .calls = g_new0(uint64_t, tree->n_frames),
                             .doubts = g_new0(uint8_t, n_functions),
                             .frame_doubts = g_new0(uint8_t, tree->n_frames),
                             .is_inlined = g_new0(bool, n_functions),
                             .extra_metrics = *extras,
                             .extras = g_new(struct costs, extras->n_items) };
    find_doubts(costs);
    if (metric == metric_get(METRIC_INSTRUCTIONS))
        costs->self = g_new0(uint64_t, tree->n_frames);
    add_rows(costs, costs->self);
    if (!costs->self)
        add_amounts(costs);
    sum_functions(costs, is_outermost);
    for (size_t i = 0; i < extras->n_items; i++) {
        costs->extras[i] = (struct costs){ selection, extras->items[i] };
        add_amounts(&costs->extras[i]);
        sum_functions(&costs->extras[i], is_outermost);
    }
}

static void clear_one(struct costs *costs)
{
    g_free(costs->self);
    g_free(costs->inclusive);
    g_free(costs->calls);
    g_free(costs->by_function);
    g_free(costs->doubts);
    g_free(costs->frame_doubts);
    g_free(costs->is_inlined);
}

void costs_clear(struct costs *costs)
{
    for (size_t i = 0; i < costs->extra_metrics.n_items; i++)
        clear_one(&costs->extras[i]);
    g_free(costs->extras);
    clear_one(costs);
}

struct extra_amounts costs_extras_of(const struct costs *costs, uint32_t function,
                                     bool is_inclusive)
{
    struct extra_amounts amounts =
        extra_amounts_new(costs->selection, costs->extra_metrics.n_items);
    for (size_t i = 0; i < costs->extra_metrics.n_items; i++) {
        const struct cost *cost = &costs->extras[i].by_function[function];
        amounts.of[i] = is_inclusive ? cost->inclusive : cost->self;
    }
    return amounts;
}

unsigned costs_call_doubts(const struct costs *costs, const struct call *call)
{
    unsigned doubts = costs_doubts(costs, costs->metric, call->callee);
    if ((doubts | costs_doubts(costs, costs->metric, call->caller)) & DOUBT_CALLS)
        doubts |= DOUBT_INCLUSIVE;
    return doubts & (DOUBT_INCLUSIVE | DOUBT_LOWER_BOUND);
}

void costs_add_call(GArray *calls, uint32_t number, const struct call *call)
{
    struct call *sum = ARRAY_ITEM(calls, struct call, number, call->caller, call->callee,
                                  call->site, call->file, call->line);
    sum->is_inlined |= call->is_inlined;
    sum->count += call->count;
    sum->inclusive += call->inclusive;
    extra_amounts_add(&sum->extras, &call->extras);
}

static bool is_worth_a_call(const struct costs *costs, uint32_t number)
{
    uint64_t any = costs->calls[number] | costs->inclusive[number];
    for (size_t i = 0; i < costs->extra_metrics.n_items; i++)
        any |= costs->extras[i].inclusive[number];
    return any != 0;
}

GArray *costs_calls_by_site(const struct costs *costs, const bool *involving)
{
    const struct selection *selection = costs->selection;
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(struct call));
    g_autoptr(GHashTable) places = pair_map_new();
    for (uint32_t number = 1; number < selection->tree.n_frames; number++) {
        struct frame frame = frame_at(&selection->tree, number);
        if (!is_worth_a_call(costs, number) || function_is_pseudo(frame.function) ||
            (involving && !involving[frame.caller] && !involving[frame.function]))
            continue;
        uint32_t place = pair_map_number(places, frame.call_site, frame.function);
        struct call *call =
            ARRAY_ITEM(calls, struct call, place, frame.caller, frame.function, frame.call_site,
                       .extras = extra_amounts_new(selection, costs->extra_metrics.n_items));
        call->is_inlined |= frame.is_inlined;
        call->count += costs->calls[number];
        call->inclusive += costs->inclusive[number];
        for (size_t i = 0; i < call->extras.n_items; i++)
            call->extras.of[i] += costs->extras[i].inclusive[number];
    }
    return calls;
}

GArray *costs_calls(const struct costs *costs, const bool *involving)
{
    return costs_calls_placed(costs, involving, source_choose_own, NULL);
}

GArray *costs_calls_placed(const struct costs *costs, const bool *involving, frame_chooser choose,
                           const void *context)
{
    const struct profile *profile = costs->selection->profile;
    g_autoptr(GArray) frames = source_frames_new();
    g_autoptr(GArray) by_site = costs_calls_by_site(costs, involving);
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(struct call));
    g_autoptr(GHashTable) lines = pair_map_new();
    g_autoptr(GHashTable) edges = pair_map_new();
    g_autoptr(GHashTable) numbers = pair_map_new();
    FOR_EACH_ITEM (struct call, call, by_site) {
        source_frames(profile, profile_call_site(profile, call->site), g_array_set_size(frames, 0));
        const struct source_frame *frame = choose(frames, context);
        if (!frame)
            continue;
        call->file = frame->file;
        call->line = frame->line;
        uint32_t line = frame->line ? pair_map_number(lines, g_quark_from_string(frame->file),
                                                      (uint32_t)frame->line)
                                    : pair_map_number(lines, UINT32_MAX, call->site);
        uint32_t edge = pair_map_number(edges, call->caller, call->callee);
        costs_add_call(calls, pair_map_number(numbers, edge, line), call);
    }
    return calls;
}
