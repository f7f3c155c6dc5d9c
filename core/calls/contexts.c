#include "core/calls/contexts.h"

struct node {
    struct table_link link;
    uint64_t edge;
    const struct node *parent;
    uint32_t id : 31;
    bool is_recursive : 1;
    /* As in its cells. */
    uint32_t anchor : 31;
    bool has_children : 1;
};

static struct {
    struct table cells_by_key;
    /* Only those below `n_keyed_nodes`: most programs hardly ever search it. */
    struct table nodes_by_key;
    uint32_t n_keyed_nodes;
    uint32_t first_lane;
    bool has_other_lanes;
    struct pool nodes;
    uint32_t max_cells;
    bool (*is_collecting)(uint32_t lane);
    uint64_t (*stand_in)(uint64_t edge);
} tree = {
    .nodes = { "contexts.node", sizeof(struct node) },
    .n_keyed_nodes = ROOT_NODE + 1,
};

struct change_list contexts_cells = CHANGE_LIST_OF("contexts.cell", struct cell);
uint64_t contexts_generation;

static size_t key_hash(uint32_t parent, uint32_t lane, uint64_t edge)
{
    return hash_pair((uint64_t)lane << 32 | parent, edge ^ edge >> 19);
}

static size_t cell_hash(const void *item)
{
    const struct cell *cell = item;
    return key_hash(cell->parent, cell->lane, cell->edge);
}

static size_t node_hash(const void *item)
{
    const struct node *node = item;
    return key_hash(node->parent->id, 0, node->edge);
}

static const struct node *node_at(uint32_t id)
{
    return pool_at(&tree.nodes, id);
}

void contexts_init(uint32_t max_cells, bool (*is_collecting)(uint32_t lane),
                   uint64_t (*stand_in)(uint64_t edge))
{
    tree.max_cells = max_cells;
    tree.is_collecting = is_collecting;
    tree.stand_in = stand_in;
    table_init(&tree.cells_by_key, cell_hash);
    table_init(&tree.nodes_by_key, node_hash);
    struct node *root = pool_add(&tree.nodes);
    root->parent = root;
}

void contexts_close(void)
{
    tree.max_cells = 0;
}

static const struct node *find_node(const struct node *parent, uint64_t edge)
{
    if (!parent->has_children)
        return NULL;
    while (tree.n_keyed_nodes < tree.nodes.n_items)
        table_add(&tree.nodes_by_key, pool_at(&tree.nodes, tree.n_keyed_nodes++));
    TABLE_FOR_MATCHES (const struct node, node, &tree.nodes_by_key, key_hash(parent->id, 0, edge))
        if (node->edge == edge && node->parent == parent)
            return node;
    return NULL;
}

static struct node *add_node(const struct node *parent, uint64_t edge, bool is_recursive)
{
    struct node *node = pool_add(&tree.nodes);
    uint32_t id = tree.nodes.n_items - 1;
    *node = (struct node){ { NULL }, edge, parent, id & INT32_MAX, is_recursive, id & INT32_MAX };
    ((struct node *)parent)->has_children = true;
    return node;
}

static const struct node *proper_of(const struct node *anchor)
{
    return anchor->is_recursive ? anchor->parent : anchor;
}

static uint32_t nearest_generated(const struct node *node)
{
    while (node->id != ROOT_NODE && !tree.stand_in(node->edge))
        node = node->parent;
    return (uint32_t)node->edge;
}

/* Stand-ins are children of proper nodes, so they make a path only one longer. */
static uint32_t anchor_of_recursive(const struct node *node)
{
    uint64_t edge = tree.stand_in(node->edge);
    if (!edge)
        return node->parent->id;
    const struct node *proper = proper_of(node->parent);
    if (nearest_generated(proper) == (uint32_t)edge)
        return proper->id;
    const struct node *stand_in = find_node(proper, edge);
    return (stand_in ? stand_in : add_node(proper, edge, true))->id;
}

static const struct node *new_node(const struct node *parent, uint64_t edge, bool is_recursive)
{
    struct node *node = add_node(parent, edge, is_recursive);
    if (is_recursive)
        node->anchor = anchor_of_recursive(node) & INT32_MAX;
    return node;
}

static const struct node *node_for(const struct node *parent, uint64_t edge, bool is_recursive)
{
    const struct node *known = find_node(parent, edge);
    return known ? known : new_node(parent, edge, is_recursive);
}

static inline struct cell *find_cell(uint32_t parent, uint32_t lane, uint64_t edge)
{
    TABLE_FOR_MATCHES (struct cell, cell, &tree.cells_by_key, key_hash(parent, lane, edge))
        if (cell->edge == edge && cell->parent == parent && cell->lane == lane)
            return cell;
    return NULL;
}

static struct cell *add_cell(const struct node *node, uint32_t lane)
{
    if (!contexts_cells.pool.n_items)
        tree.first_lane = lane;
    tree.has_other_lanes |= lane != tree.first_lane;
    struct cell *cell = change_list_add(&contexts_cells);
    *cell = (struct cell){ .edge = node->edge,
                           .parent = node->parent->id,
                           .lane = lane & 0xffffff,
                           .node = node->id,
                           .anchor = node->anchor };
    table_add(&tree.cells_by_key, cell);
    return cell;
}

static struct cell *cell_for(const struct node *node, uint32_t lane)
{
    struct cell *cell = find_cell(node->parent->id, lane, node->edge);
    return cell ? cell : add_cell(node, lane);
}

/* Then a search among the cells answers for the nodes too. */
static bool has_cell_for_each_node(void)
{
    return !tree.has_other_lanes && contexts_cells.pool.n_items == tree.nodes.n_items - 1;
}

static const struct node *root_node(enum pseudo_function root)
{
    return node_for(node_at(ROOT_NODE), edge_of(root, root), false);
}

struct cell *contexts_root(enum pseudo_function root, uint32_t lane)
{
    return cell_for(root_node(root), lane);
}

static bool is_on_path(const struct node *node, uint32_t function)
{
    for (; node->id != ROOT_NODE; node = node->parent)
        if ((uint32_t)node->edge == function)
            return true;
    return false;
}

static __attribute__((noinline)) struct cell *enter_new(const struct cell *from, uint64_t edge)
{
    if (contexts_cells.pool.n_items >= tree.max_cells)
        return cell_for(node_for(root_node(PSEUDO_OVERFLOW), edge, false), from->lane);
    bool is_recursive = is_on_path(node_at(from->anchor), (uint32_t)edge);
    const struct node *parent = node_at(is_recursive ? from->anchor : from->node);
    if (parent->has_children && !has_cell_for_each_node())
        return cell_for(node_for(parent, edge, is_recursive), from->lane);
    struct cell *cell = parent->has_children ? find_cell(parent->id, from->lane, edge) : NULL;
    return cell ? cell : add_cell(new_node(parent, edge, is_recursive), from->lane);
}

static struct cell *look_up(const struct cell *from, uint64_t edge)
{
    bool is_leaf = !from->last_callee && !node_at(from->node)->has_children;
    struct cell *cell = is_leaf ? NULL : find_cell(from->node, from->lane, edge);
    if (LIKELY_TRUE(cell))
        return cell;
    if (from->anchor != from->node) {
        cell = find_cell(from->anchor, from->lane, edge);
        if (cell && cell->anchor != cell->node)
            return cell;
    }
    return enter_new(from, edge);
}

struct cell *contexts_search(struct cell *from, uint64_t edge)
{
    struct cell *cell = look_up(from, edge);
    if (from->last_callee)
        from->last_callee->successor = cell;
    return from->last_callee = cell;
}

struct cell *contexts_in_lane(const struct cell *cell, uint32_t lane)
{
    struct cell *twin = find_cell(cell->parent, lane, cell->edge);
    return LIKELY_TRUE(twin) ? twin : add_cell(node_at(cell->node), lane);
}

struct cell *contexts_find_above(const struct cell *cell, const struct cell *floor,
                                 uint32_t function)
{
    const struct node *node = node_at(cell->node);
    const struct node *proper = proper_of(node_at(floor->anchor));
    for (; node->id != floor->node && node->id != floor->anchor && node != proper &&
           node->id != ROOT_NODE;
         node = node->parent)
        if ((uint32_t)node->edge == function)
            return cell_for(node, cell->lane);
    return NULL;
}

uint32_t contexts_parent_of(uint32_t node)
{
    return node_at(node)->parent->id;
}

uint32_t contexts_function_of(uint32_t node)
{
    return (uint32_t)node_at(node)->edge;
}

static void encode_node(struct encoder *out, const void *item)
{
    const struct node *node = item;
    encode_number(out, node->id - node->parent->id);
    encode_number(out, node->edge >> 32);
    encode_number(out, (uint64_t)(uint32_t)node->edge << 1 | node->is_recursive);
}

void contexts_define(struct segment *out)
{
    segment_define(out, RECORD_NODES, &tree.nodes, encode_node);
}

void contexts_save(struct segment *out)
{
    contexts_generation++;
    struct encoder *record = segment_begin_record(out, RECORD_COSTS);
    TAKE_EACH_CHANGE (struct cell, cell, &contexts_cells, out->kind) {
        if (!(cell->self_instructions | cell->n_calls) || !tree.is_collecting(cell->lane))
            continue;
        encode_number(record, cell->node);
        encode_number(record, cell->lane);
        encode_number(record, cell->self_instructions);
        encode_number(record, cell->n_calls);
        if (out->is_sealing)
            cell->self_instructions = cell->n_calls = 0;
    }
    segment_end_record(out);
}
