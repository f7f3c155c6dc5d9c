#include "tools/leaks/holdings.h"

#include "core/calls/routes.h"
#include "core/heap/ledger.h"
#include "core/heap/live_blocks.h"

enum {
    /* Blocks past these limits are only counted, in the group above them. */
    MAX_DEPTH = 32,
    MAX_GROUPS = 1 << 17,
    /* So that one tangle does not take all groups from the roots after it. */
    MAX_DEEP_GROUPS = 1 << 16,
    SHALLOW_DEPTH = 3,
    /* The smallest are left out of the file, but none that is just below a root. */
    MAX_SAVED_GROUPS = 8192,
    /* A block is asked for this many nodes before it is needed. */
    AHEAD = 16,
    /* Marks a node that is only counted in its group. */
    IS_REST = 1 << 30,
};

/* The first are those of the roots, and have no site. */
struct group {
    struct table_link link;
    /* Its key. For what is shared, the two are roots. */
    uint32_t parent;
    uintptr_t site;
    uint32_t number;
    uint32_t root;
    uint32_t depth;
    /* The site of blocks that point to these, or NULL for the root; and where they do. */
    const struct heap_site *holder;
    uint32_t first_link;
    uint32_t last_link;
    /* Those blocks are the group above. */
    bool is_direct;
    struct holding own;
    struct holding rest;
    uint64_t total_bytes;
    /* In the file, from 1; or 0. */
    uint32_t saved_number;
};

struct folding {
    struct heap_graph *graph;
    struct pool groups;
    struct table by_key;
    /* By node. */
    uint32_t *group_numbers;
    struct holding reached;
};

static size_t group_hash(const void *item)
{
    const struct group *group = item;
    return hash_pair(group->site, group->parent);
}

static struct group *group_at(const struct folding *folding, uint32_t number)
{
    return pool_at(&folding->groups, number & ~(uint32_t)IS_REST);
}

static const struct heap_site *site_of(const struct group *group)
{
    return (const struct heap_site *)group->site;
}

static struct group *add_group(struct folding *folding, struct group wanted)
{
    struct group *group = pool_add(&folding->groups);
    *group = wanted;
    group->number = folding->groups.n_items - 1;
    return group;
}

static struct group *find_group(const struct folding *folding, uint32_t parent, uintptr_t site)
{
    TABLE_FOR_MATCHES (struct group, group, &folding->by_key, hash_pair(site, parent))
        if (group->site == site && group->parent == parent)
            return group;
    return NULL;
}

static struct group *shared_group(struct folding *folding, uint32_t first, uint32_t second)
{
    if (!find_group(folding, first, second) && folding->groups.n_items >= MAX_GROUPS)
        first = second = 0;
    struct group *group = find_group(folding, first, second);
    if (group)
        return group;
    struct pool *roots = &folding->graph->roots;
    *(struct root *)pool_add(roots) = first == second
                                          ? (struct root){ ROOT_OTHERS }
                                          : (struct root){ ROOT_SHARED, first, .address = second };
    group = add_group(
        folding, (struct group){ .parent = first, .site = second, .root = roots->n_items - 1 });
    table_add(&folding->by_key, group);
    return group;
}

static const struct live_block *block_of(const struct heap_graph *graph, uint32_t node)
{
    return heap_graph_is_root(graph, node) ? NULL : &live_blocks[graph->items[node]];
}

/* Whether it is the third of a kind in a row. The items of a list that come from many sites would
 * else make a group for each order of those. */
static bool continues_chain(const struct heap_graph *graph, uint32_t node, uint32_t depth)
{
    const struct live_block *block = block_of(graph, node);
    for (int i = 0; i < 2; i++) {
        const struct live_block *above = block_of(graph, node = graph->flow.dominators[node]);
        if (!above || above->size_bytes != block->size_bytes ||
            (depth < SHALLOW_DEPTH &&
             routes_site_of(above->site->cell) != routes_site_of(block->site->cell)))
            return false;
    }
    return depth > 1;
}

static void note_holder(struct group *group, const struct heap_graph *graph, uint32_t node,
                        bool is_direct)
{
    const struct live_block *holder = block_of(graph, graph->flow.parents[node]);
    uint32_t link = graph->links[node];
    if (!group->own.blocks || is_direct > group->is_direct) {
        group->holder = holder ? holder->site : NULL;
        group->first_link = group->last_link = link;
        group->is_direct = is_direct;
    } else if (group->holder == (holder ? holder->site : NULL)) {
        group->first_link = link < group->first_link ? link : group->first_link;
        group->last_link = link > group->last_link ? link : group->last_link;
    }
}

/* Returns the number of its group, perhaps with IS_REST. */
static uint32_t place_block(struct folding *folding, uint32_t node, struct group *above)
{
    const struct heap_graph *graph = folding->graph;
    const struct heap_site *site = block_of(graph, node)->site;
    for (const struct group *up = above; up->depth; up = group_at(folding, up->parent))
        if (site_of(up)->cell->node == site->cell->node)
            return up->number;
    bool is_direct = graph->flow.parents[node] == graph->flow.dominators[node];
    if (continues_chain(graph, node, above->depth)) {
        above = group_at(folding, above->parent);
        is_direct = false;
    }
    struct group *group = find_group(folding, above->number, (uintptr_t)site);
    uint32_t limit = above->depth < SHALLOW_DEPTH ? MAX_GROUPS : MAX_DEEP_GROUPS;
    if (!group && above->depth && (above->depth == MAX_DEPTH || folding->groups.n_items >= limit))
        return above->number | IS_REST;
    if (!group) {
        group = add_group(folding, (struct group){ .parent = above->number,
                                                   .site = (uintptr_t)site,
                                                   .root = above->root,
                                                   .depth = above->depth + 1 });
        table_add(&folding->by_key, group);
    }
    note_holder(group, graph, node, is_direct);
    return group->number;
}

static void add_holding(struct holding *sum, struct holding part)
{
    sum->bytes += part.bytes;
    sum->blocks += part.blocks;
}

static bool fold(struct folding *folding)
{
    const struct heap_graph *graph = folding->graph;
    for (uint32_t root = 0; root < graph->roots.n_items; root++)
        add_group(folding, (struct group){ .root = root });
    uint32_t root = 0;
    for (uint32_t node = 1; node < graph->flow.n_nodes; node++) {
        if (node + AHEAD < graph->flow.n_nodes && !heap_graph_is_root(graph, node + AHEAD))
            __builtin_prefetch(&live_blocks[graph->items[node + AHEAD]].site);
        if (heap_graph_is_root(graph, node)) {
            folding->group_numbers[node] = root = graph->items[node];
            continue;
        }
        if (!platform_has_room(0))
            return false;
        uint32_t dominator = graph->flow.dominators[node];
        uint32_t number =
            dominator
                ? folding->group_numbers[dominator]
                : shared_group(folding, root, graph->items[graph->flow.witnesses[node]])->number;
        if (!(number & IS_REST))
            number = place_block(folding, node, group_at(folding, number));
        folding->group_numbers[node] = number;
        struct group *group = group_at(folding, number);
        struct holding block = { block_of(graph, node)->size_bytes, 1 };
        add_holding(number & IS_REST ? &group->rest : &group->own, block);
        add_holding(&folding->reached, block);
    }
    return true;
}

static uint32_t count_deep_groups(const struct folding *folding, uint64_t min_bytes)
{
    uint32_t n_groups = 0;
    for (uint32_t i = 0; i < folding->groups.n_items; i++)
        n_groups +=
            group_at(folding, i)->depth > 1 && group_at(folding, i)->total_bytes >= min_bytes;
    return n_groups;
}

/* Empties the smallest groups into those above them. */
static void prune(const struct folding *folding)
{
    for (uint32_t i = folding->groups.n_items; i-- > 0;) {
        struct group *group = group_at(folding, i);
        group->total_bytes += group->own.bytes + group->rest.bytes;
        if (group->depth)
            group_at(folding, group->parent)->total_bytes += group->total_bytes;
    }
    uint64_t min_bytes = 0;
    while (count_deep_groups(folding, min_bytes) > MAX_SAVED_GROUPS)
        min_bytes = min_bytes ? 2 * min_bytes : 1;
    for (uint32_t i = folding->groups.n_items; i-- > 0;) {
        struct group *group = group_at(folding, i);
        if (group->depth > 1 && group->total_bytes < min_bytes) {
            add_holding(&group_at(folding, group->parent)->rest, group->own);
            add_holding(&group_at(folding, group->parent)->rest, group->rest);
            group->own.blocks = 0;
        }
    }
}

static void encode_numbers(struct encoder *out, const uint64_t *numbers, size_t n_numbers)
{
    for (size_t i = 0; i < n_numbers; i++)
        encode_number(out, numbers[i]);
}

#define ENCODE_NUMBERS(out, ...)                           \
    encode_numbers(out, (const uint64_t[]){ __VA_ARGS__ }, \
                   sizeof((const uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t))

static void encode_unreached(struct encoder *out, struct holding reached)
{
    struct holding all = { 0 };
    for (uint32_t number = FIRST_BLOCK; number < live_blocks_end(); number++)
        if (live_blocks[number].site && !live_blocks[number].has_pieces)
            add_holding(&all, (struct holding){ live_blocks[number].size_bytes, 1 });
    ENCODE_NUMBERS(out, all.bytes - reached.bytes, all.blocks - reached.blocks);
}

static void encode_roots(struct encoder *out, const struct heap_graph *graph)
{
    encode_number(out, graph->frames.n_items);
    for (uint32_t i = 0; i < graph->frames.n_items; i++) {
        const struct root_frame *frame = pool_at(&graph->frames, i);
        ENCODE_NUMBERS(out, frame->thread, frame->function, frame->object, frame->offset);
    }
    encode_number(out, graph->roots.n_items);
    for (uint32_t i = 0; i < graph->roots.n_items; i++) {
        const struct root *root = pool_at(&graph->roots, i);
        ENCODE_NUMBERS(out, root->kind, root->number, root->object, root->address);
        encode_string(out, root->name ? root->name : "");
    }
}

static void encode_groups(struct encoder *out, const struct folding *folding)
{
    uint32_t n_saved = 0;
    for (uint32_t i = 0; i < folding->groups.n_items; i++) {
        struct group *group = group_at(folding, i);
        if (!group->own.blocks)
            continue;
        group->saved_number = ++n_saved;
        ENCODE_NUMBERS(out, group->root, group_at(folding, group->parent)->saved_number);
        ledger_encode_site(out, site_of(group));
        ENCODE_NUMBERS(out, group->holder ? group->holder->cell->node : ROOT_NODE, group->is_direct,
                       (uint64_t)group->first_link * sizeof(Addr),
                       (uint64_t)group->last_link * sizeof(Addr), group->own.bytes,
                       group->own.blocks, group->rest.bytes, group->rest.blocks);
    }
}

bool holdings_encode(struct encoder *out, struct heap_graph *graph)
{
    struct folding folding = { graph,
                               { "owners.group", sizeof(struct group) },
                               .group_numbers = flow_graph_new_column(graph->flow.n_nodes) };
    table_init(&folding.by_key, group_hash);
    /* Encoded, a group is smaller, even while its buffer doubles. */
    bool has_room = folding.group_numbers && fold(&folding) &&
                    platform_has_room(folding.groups.n_items * sizeof(struct group));
    if (has_room) {
        prune(&folding);
        encode_unreached(out, folding.reached);
        encode_roots(out, graph);
        encode_groups(out, &folding);
    }
    platform_free(folding.group_numbers);
    table_clear(&folding.by_key);
    pool_clear(&folding.groups);
    return has_room;
}
