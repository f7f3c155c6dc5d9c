#include "core/calls/contexts.h"

struct node {
    struct table_link link;
    uint64_t edge;
    const struct node *parent;
    uint32_t id : 31;
    bool is_recursive : 1;
    /* As in its cells. */
    uint32_t anchor;
};

static struct {
    struct table cells_by_key;
    struct table nodes_by_key;
    struct pool nodes;
    uint32_t max_cells;
    bool (*is_collecting)(uint32_t lane);
    uint64_t (*stand_in)(uint64_t edge);
} tree = {
    .nodes = { "contexts.node", sizeof(struct node) },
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
    TABLE_FOR_MATCHES (const struct node, node, &tree.nodes_by_key, key_hash(parent->id, 0, edge))
        if (node->edge == edge && node->parent == parent)
            return node;
    return NULL;
}

static struct node *add_node(const struct node *parent, uint64_t edge, bool is_recursive)
{
    struct node *node = pool_add(&tree.nodes);
    uint32_t id = tree.nodes.n_items - 1;
    *node = (struct node){ { NULL }, edge, parent, id & INT32_MAX, is_recursive, id };
    table_add(&tree.nodes_by_key, node);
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

static const struct node *node_for(const struct node *parent, uint64_t edge, bool is_recursive)
{
    const struct node *known = find_node(parent, edge);
    if (known)
        return known;
    struct node *node = add_node(parent, edge, is_recursive);
    if (is_recursive)
        node->anchor = anchor_of_recursive(node);
    return node;
}

static inline struct cell *find_cell(uint32_t parent, uint32_t lane, uint64_t edge)
{
    TABLE_FOR_MATCHES (struct cell, cell, &tree.cells_by_key, key_hash(parent, lane, edge))
        if (cell->edge == edge && cell->parent == parent && cell->lane == lane)
            return cell;
    return NULL;
}

static struct cell *cell_for(const struct node *node, uint32_t lane)
{
    struct cell *cell = find_cell(node->parent->id, lane, node->edge);
    if (cell)
        return cell;
    cell = change_list_add(&contexts_cells);
    *cell = (struct cell){ .edge = node->edge,
                           .parent = node->parent->id,
                           .lane = lane & 0xffffff,
                           .node = node->id,
                           .anchor = node->anchor };
    table_add(&tree.cells_by_key, cell);
    return cell;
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
    return cell_for(node_for(parent, edge, is_recursive), from->lane);
}

static struct cell *look_up(const struct cell *from, uint64_t edge)
{
    struct cell *cell = find_cell(from->node, from->lane, edge);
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
    return cell_for(node_at(cell->node), lane);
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
