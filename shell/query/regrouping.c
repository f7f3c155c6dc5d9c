#include "shell/query/regrouping.h"
#include "shell/base/arrays.h"

#include "shell/base/pair_map.h"
#include "shell/query/outlined.h"
#include "shell/query/parallel_nodes.h"
#include "shell/query/placement.h"

enum {
    /* Past this many in all, a context goes to one place only. */
    MAX_PLACES = 1 << 22,
    /* A starter that ran less of a body says nothing of what that calls. */
    TELLING_INSTRUCTIONS = 1000,
};

struct grafter {
    struct regrouping *regrouping;
    const struct profile *recorded;
    struct profile *extended;
    const struct parallel_nodes *nodes;
    const struct outlined *outlined;
    /* The nodes that stay, by parent and by site and function. */
    GHashTable *edges;
    GHashTable *child_numbers;
    GArray *children;
    /* By recorded node: its inclusive cost; what others did of the runs that it started; and where
     * it goes. */
    uint64_t *subtrees;
    uint64_t *helped;
    struct span_of_places *spans;
    GArray *places;
};

static bool is_moved(const struct grafter *grafter, uint32_t node)
{
    const uint8_t both = NODE_IN_WORKER | NODE_IN_BODY;
    return node < grafter->recorded->nodes->len && (grafter->nodes->parts[node] & both) == both;
}

static uint64_t subtree_of(const struct grafter *grafter, uint32_t node)
{
    return node && node < grafter->recorded->nodes->len ? grafter->subtrees[node] : 0;
}

static uint32_t *child_slot(const struct grafter *grafter, struct node node)
{
    uint32_t edge = pair_map_number(grafter->edges, node.site, node.function);
    uint32_t number = pair_map_number(grafter->child_numbers, node.parent, edge);
    return ARRAY_ITEM(grafter->children, uint32_t, number, 0);
}

/* As the tool would have recorded that call from `caller`. */
static struct node call_from(const struct grafter *grafter, uint32_t caller, struct node call)
{
    const struct profile *profile = grafter->extended;
    uint32_t up = caller;
    while (up && profile_node(profile, up)->function != call.function)
        up = profile_node(profile, up)->parent;
    call.is_recursive = up != 0;
    call.parent = caller;
    while (call.is_recursive && profile_node(profile, call.parent)->is_recursive &&
           profile_node(profile, call.parent)->parent)
        call.parent = profile_node(profile, call.parent)->parent;
    return call;
}

static uint32_t find_or_add(const struct grafter *grafter, struct node node)
{
    uint32_t *slot = child_slot(grafter, node);
    if (!*slot) {
        *slot = grafter->extended->nodes->len;
        g_array_append_val(grafter->extended->nodes, node);
    }
    return *slot;
}

static struct place *place_at(const struct grafter *grafter, guint number)
{
    return &g_array_index(grafter->places, struct place, number);
}

/* Gives a node the places from `first` on. */
static void close_span(const struct grafter *grafter, uint32_t node, guint first)
{
    GArray *places = grafter->places;
    if (first == places->len)
        return;
    guint best = first;
    for (guint i = first; i < places->len; i++)
        best = place_at(grafter, i)->weight > place_at(grafter, best)->weight ? i : best;
    grafter->regrouping->result.moved_to[node] = place_at(grafter, best)->node;
    if (places->len > MAX_PLACES) {
        *place_at(grafter, first) = *place_at(grafter, best);
        g_array_set_size(places, first + 1);
    }
    grafter->spans[node] = (struct span_of_places){ first, places->len - first };
}

static void add_starters(const struct grafter *grafter, const GArray *starters)
{
    bool is_counted = false;
    FOR_EACH_ITEM (const uint32_t, node, starters)
        is_counted |= *node < grafter->recorded->nodes->len && grafter->helped[*node];
    FOR_EACH_ITEM (const uint32_t, node, starters) {
        uint64_t weight = !is_counted                             ? subtree_of(grafter, *node) + 1
                          : *node < grafter->recorded->nodes->len ? grafter->helped[*node]
                                                                  : 0;
        if (weight)
            g_array_append_vals(grafter->places, &(struct place){ *node, *node, (double)weight },
                                1);
    }
}

/* A task that only workers ran stands where it was made. */
static void add_maker(const struct grafter *grafter, uint32_t function)
{
    uint32_t origin = grafter->outlined[function].origin;
    origin = grafter->regrouping->result.moved_to[origin];
    if (!origin || is_moved(grafter, origin) || grafter->outlined[function].kind != OUTLINED_TASK)
        return;
    struct node call = *profile_node(grafter->extended, origin);
    call.function = function;
    uint32_t node = find_or_add(grafter, call_from(grafter, call.parent, call));
    g_array_append_vals(grafter->places, &(struct place){ node, node, 1 }, 1);
}

static void place_root(const struct grafter *grafter, uint32_t id, GHashTable *starters,
                       bool may_use_maker)
{
    uint32_t function = profile_node(grafter->recorded, id)->function;
    const GArray *of_body = g_hash_table_lookup(starters, GUINT_TO_POINTER(function));
    guint first = grafter->places->len;
    if (of_body)
        add_starters(grafter, of_body);
    else if (may_use_maker)
        add_maker(grafter, function);
    guint n_places = grafter->places->len - first;
    GArray *shared = grafter->regrouping->shared;
    if (n_places > 1)
        g_array_append_val(shared, n_places);
    for (guint i = 0; n_places > 1 && i < n_places; i++)
        g_array_append_val(shared, place_at(grafter, first + i)->node);
    close_span(grafter, id, first);
}

/* A body may call one function here and another there. Where the starter made a call, the workers
 * made it too; and where it did its part without that call, so did they. */
static void place_below(const struct grafter *grafter, uint32_t id)
{
    struct node call = *profile_node(grafter->recorded, id);
    struct span_of_places above = grafter->spans[call.parent];
    guint first = grafter->places->len;
    bool is_known = false;
    for (guint i = 0; i < above.n_places && above.n_places > 1; i++) {
        struct node node = call_from(grafter, place_at(grafter, above.first + i)->node, call);
        is_known |= subtree_of(grafter, *child_slot(grafter, node)) != 0;
    }
    for (guint i = 0; i < above.n_places; i++) {
        struct place place = *place_at(grafter, above.first + i);
        struct node node = call_from(grafter, place.node, call);
        uint64_t of_starter = subtree_of(grafter, *child_slot(grafter, node));
        bool is_telling = subtree_of(grafter, place.start) >= TELLING_INSTRUCTIONS;
        if (is_known && is_telling && !of_starter)
            continue;
        place.weight *=
            is_telling && of_starter
                ? (double)of_starter / (double)MAX(subtree_of(grafter, place.node), of_starter)
                : (double)(grafter->subtrees[id] + 1) /
                      (double)(grafter->subtrees[call.parent] + 1);
        place.node = find_or_add(grafter, node);
        g_array_append_val(grafter->places, place);
    }
    close_span(grafter, id, first);
}

/* By body, the contexts that stay. */
static GHashTable *list_starters(const struct grafter *grafter)
{
    GHashTable *starters = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (uint32_t id = 1; id < grafter->extended->nodes->len; id++) {
        const struct node *node = profile_node(grafter->extended, id);
        if (!grafter->outlined[node->function].kind || node->is_recursive || is_moved(grafter, id))
            continue;
        GArray *list = g_hash_table_lookup(starters, GUINT_TO_POINTER(node->function));
        if (!list)
            g_hash_table_insert(starters, GUINT_TO_POINTER(node->function),
                                list = g_array_new(FALSE, FALSE, sizeof id));
        g_array_append_val(list, id);
    }
    return starters;
}

/* A worker may start a region of its own, which has a place only once that worker has one. False if
 * nothing more has found a place. */
static bool place_some(const struct grafter *grafter, bool may_use_maker)
{
    g_autoptr(GHashTable) starters = list_starters(grafter);
    guint n_before = grafter->places->len;
    for (uint32_t id = 1; id < grafter->recorded->nodes->len; id++) {
        if (!is_moved(grafter, id) || grafter->spans[id].n_places)
            continue;
        if (is_moved(grafter, profile_node(grafter->recorded, id)->parent))
            place_below(grafter, id);
        else
            place_root(grafter, id, starters, may_use_maker);
    }
    return grafter->places->len > n_before;
}

static void weigh(const struct grafter *grafter)
{
    const struct profile *profile = grafter->recorded;
    FOR_EACH_ITEM (const struct cost_row, row, profile->rows[ROWS_COSTS])
        grafter->subtrees[row->node] += row->self_instructions;
    for (uint32_t id = profile->nodes->len; id-- > 1;)
        grafter->subtrees[profile_node(profile, id)->parent] += grafter->subtrees[id];

    g_autofree uint64_t *by_call = g_new0(uint64_t, profile->nodes->len + 1);
    FOR_EACH_ITEM (const struct region_row, row, profile->rows[ROWS_REGIONS])
        if (row->thread != profile_lane(profile, row->lane)->thread)
            by_call[row->node] += row->figures[REGION_RAN];
    for (uint32_t id = 1; id < profile->nodes->len; id++) {
        const struct node *node = profile_node(profile, id);
        if (grafter->outlined[node->function].kind == OUTLINED_REGION)
            grafter->helped[id] = by_call[node->parent];
        else if (!by_call[id] && !(grafter->nodes->parts[id] & NODE_IS_BODY))
            by_call[id] = by_call[node->parent];
    }
}

/* A call that the compiler has made serve several regions stays as it is. */
static void find_directives(const struct grafter *grafter)
{
    const struct profile *profile = grafter->recorded;
    struct regrouped *result = &grafter->regrouping->result;
    result->directives = g_hash_table_new_full(pair_map_hash, NULL, NULL, g_free);
    for (uint32_t id = 1; id < profile->nodes->len; id++) {
        const struct node *body = profile_node(profile, id);
        const struct node *call = profile_node(profile, body->parent);
        const struct outlined *outlined = &grafter->outlined[body->function];
        if (!outlined->line || outlined->kind != OUTLINED_REGION || body->is_recursive ||
            grafter->nodes->calls[call->function] != PARALLEL_FORK_GNU)
            continue;
        const struct code *site = profile_call_site(profile, call->site);
        struct directive *known = g_hash_table_lookup(result->directives, regrouped_key(site));
        if (known && known->line != outlined->line)
            known->function = NULL;
        if (known)
            continue;
        known = g_new(struct directive, 1);
        *known = (struct directive){ outlined->function, outlined->file, outlined->line };
        g_hash_table_insert(result->directives, regrouped_key(site), known);
    }
}

void regrouping_init(struct regrouping *regrouping, const struct profile *recorded,
                     struct profile *extended)
{
    guint n_nodes = recorded->nodes->len;
    *regrouping = (struct regrouping){ { extended, g_new0(const char *, recorded->functions->len),
                                         g_new(uint32_t, n_nodes) },
                                       g_array_new(FALSE, FALSE, sizeof(uint32_t)) };
    g_autofree struct outlined *outlined = outlined_list(recorded);
    for (uint32_t id = 0; id < recorded->functions->len; id++)
        regrouping->result.names[id] = outlined[id].name;
    g_autoptr(GHashTable) edges = pair_map_new();
    g_autoptr(GHashTable) child_numbers = pair_map_new();
    g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree uint64_t *subtrees = g_new0(uint64_t, n_nodes);
    g_autofree uint64_t *helped = g_new0(uint64_t, n_nodes);
    g_autofree struct span_of_places *spans = g_new0(struct span_of_places, n_nodes);
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(struct place));
    struct grafter grafter = { regrouping, recorded, extended,      parallel_nodes_of(recorded),
                               outlined,   edges,    child_numbers, children,
                               subtrees,   helped,   spans,         places };
    for (uint32_t id = 0; id < n_nodes; id++) {
        regrouping->result.moved_to[id] = id;
        if (grafter.nodes->parts[id] & NODE_IN_BODY && !is_moved(&grafter, id))
            *child_slot(&grafter, *profile_node(recorded, id)) = id;
    }
    find_directives(&grafter);
    weigh(&grafter);
    while (place_some(&grafter, false) || place_some(&grafter, true))
        continue;
    placement_split_rows(&(struct placement){ recorded, extended, spans, places });
}

void regrouping_clear(struct regrouping *regrouping)
{
    g_free(regrouping->result.names);
    g_free(regrouping->result.moved_to);
    g_hash_table_unref(regrouping->result.directives);
    g_array_unref(regrouping->shared);
}

void regrouping_redirect(const struct regrouped *regrouped, struct frame_tree *tree)
{
    for (uint32_t node = 1; node < regrouped->profile->recorded->nodes->len; node++)
        tree->frame_of_node[node] = tree->frame_of_node[regrouped->moved_to[node]];
}
