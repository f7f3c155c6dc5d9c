#include "shell/query/reductions.h"

#include "shell/base/arrays.h"

/* The values that come from one, by copies and one kind of operation. */
struct chain {
    const struct value_graph *graph;
    /* NULL if it starts at a load. */
    const struct loop_scope *scope;
    const struct value *start;
    GHashTable *members;
    GPtrArray *in_order;
    GHashTable *stores;
    struct reduction result;
};

static enum reduction_op reduction_op_of(unsigned op)
{
    static const enum reduction_op by_op[N_MACHINE_OPS] = {
        [OP_ADD] = REDUCE_SUM, [OP_SUBTRACT] = REDUCE_SUM, [OP_MULTIPLY] = REDUCE_PRODUCT,
        [OP_AND] = REDUCE_AND, [OP_OR] = REDUCE_OR,        [OP_XOR] = REDUCE_XOR,
        [OP_MIN] = REDUCE_MIN, [OP_MAX] = REDUCE_MAX,
    };
    return op < N_MACHINE_OPS ? by_op[op] : REDUCE_NONE;
}

static bool has(const struct chain *chain, const struct value *value)
{
    return g_hash_table_contains(chain->members, value);
}

static void object(struct chain *chain, const struct value *use)
{
    chain->result.other_use = chain->result.other_use ?: use;
}

static void add(struct chain *chain, const struct value *value)
{
    chain->result.is_kept |= value == chain->start && chain->in_order->len;
    if (g_hash_table_add(chain->members, (void *)value))
        g_ptr_array_add(chain->in_order, (void *)value);
}

/* The function must use the place outside the loop too, or this is a copy of a running total. */
static bool is_mirror(const struct chain *chain, const struct value *store)
{
    const struct value_graph *graph = chain->graph;
    if (!graph->is_optimised || chain->start->variable >= MAX_UNITS ||
        (store->op == OP_STORE && !loop_is_invariant(chain->scope, store->operands[0])))
        return false;
    if (chain->result.mirror)
        return value_is_same_place(store, chain->result.mirror);
    for (guint i = 0; i < graph->values->len; i++) {
        const struct value *other = value_at(graph->values, i);
        if (!loop_has_block(chain->scope, other->block) && value_is_same_place(store, other))
            return true;
    }
    return false;
}

static void see_store(struct chain *chain, const struct value *store)
{
    const struct value *start = chain->start;
    const struct fixed_cell *cell = value_cell(chain->graph, store->variable);
    bool is_same_place =
        cell ? store->variable == start->variable : value_is_same_place(store, start);
    bool is_scratch =
        cell && cell->base &&
        !(chain->scope ? loop_sharing(chain->scope, store->variable) : cell->is_exposed);
    if (is_same_place && !chain->scope)
        g_hash_table_add(chain->stores, (void *)store);
    else if (is_same_place || is_scratch)
        add(chain, store);
    else if (chain->scope && is_mirror(chain, store))
        chain->result.mirror = store;
    else
        object(chain, store);
}

/* Whether the iteration can leave the loop at or after the block, with `total` as it was. An inner
 * loop renews that at its header. */
static bool comes_before_exit(const struct loop_scope *scope, uint32_t start,
                              const struct value *total)
{
    g_autofree bool *is_reached = g_new0(bool, scope->graph->code->n_blocks);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(pending, start);
    is_reached[scope->header] = true;
    if (total->op == VALUE_MEETING)
        is_reached[total->block] = true;
    for (guint i = 0; i < pending->len; i++)
        FOR_EACH_ITEM (const uint32_t, target,
                       scope->graph->blocks[g_array_index(pending, uint32_t, i)].targets) {
            if (!scope->has_block[*target])
                return true;
            if (!is_reached[*target])
                g_array_append_vals(pending, target, 1);
            is_reached[*target] = true;
        }
    return false;
}

/* Code after the loop may have the total, and not one that was updated again before the exit. */
static void see_use_after(struct chain *chain, const struct value *value, const struct value *use)
{
    const struct loop_scope *scope = chain->scope;
    g_autoptr(GPtrArray) copies = g_ptr_array_new();
    g_ptr_array_add(copies, value_origin(value));
    for (guint i = 0; use->needed && i < copies->len; i++) {
        const GPtrArray *users = value_at(copies, i)->users;
        for (guint j = 0; users && j < users->len; j++) {
            struct value *user = value_at(users, j);
            if (!loop_has_block(scope, user->block) || loop_carries(scope, user) ||
                g_ptr_array_find(copies, user, NULL))
                continue;
            if (!reduction_op_of(user->op))
                g_ptr_array_add(copies, user);
            else if (comes_before_exit(scope, user->block, value_origin(value)))
                object(chain, use);
        }
    }
}

static void see_user(struct chain *chain, const struct value *value, const struct value *user)
{
    const struct loop_scope *scope = chain->scope;
    bool is_handed_over = scope && loop_carries(scope, user) && user != chain->start;
    bool passes_on = value_is_copy(user) || user->op == OP_CONVERT || user->op == VALUE_MEETING ||
                     user->op == OP_SELECT || reduction_op_of(user->op);
    if (scope && !loop_has_block(scope, user->block))
        see_use_after(chain, value, user);
    else if (user->op == VALUE_ASSIGN || (user->op == OP_STORE && user->operands[0] != value))
        see_store(chain, user);
    else if (passes_on && !is_handed_over)
        add(chain, user);
    else if (!is_handed_over || user->needed)
        object(chain, user);
}

static void check_operation(struct chain *chain, const struct value *member)
{
    enum reduction_op op = reduction_op_of(member->op);
    bool is_left = has(chain, member->operands[0]);
    bool is_right = has(chain, member->operands[1]);
    /* An extreme of itself is itself. */
    bool may_repeat = op == REDUCE_MIN || op == REDUCE_MAX;
    if ((is_left && is_right && !may_repeat) || (member->op == OP_SUBTRACT && is_right) ||
        (chain->result.op && chain->result.op != op) ||
        (chain->result.op && chain->result.is_floating != member->is_floating && !may_repeat))
        object(chain, member);
    chain->result.op = op;
    chain->result.is_floating |= member->is_floating;
    chain->result.is_unsigned |= member->is_unsigned;
    chain->result.update = member;
}

static void check_member(struct chain *chain, const struct value *member, unsigned width)
{
    /* A total that is cut short at each step is no total. */
    if (member->width < width && member->op != OP_CONVERT && member->op != OP_SELECT)
        object(chain, member);
    if (reduction_op_of(member->op)) {
        check_operation(chain, member);
    } else if (member->op == OP_SELECT) {
        if (has(chain, member->operands[0]))
            object(chain, member);
        chain->result.is_overwritten |=
            !has(chain, member->operands[1]) || !has(chain, member->operands[2]);
    } else if (member->op == VALUE_MEETING && (member->needed || member == chain->start)) {
        for (uint32_t i = 0; i < member->n_operands; i++)
            if (member != chain->start || loop_is_back_edge(chain->scope, i))
                chain->result.is_overwritten |= !has(chain, member->operands[i]);
    }
}

static struct reduction follow(struct chain *chain, unsigned width)
{
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    chain->members = members;
    g_autoptr(GPtrArray) in_order = chain->in_order = g_ptr_array_new();
    add(chain, chain->start);
    for (guint i = 0; i < in_order->len; i++) {
        const struct value *value = value_at(in_order, i);
        for (guint j = 0; value->users && j < value->users->len; j++)
            see_user(chain, value, value_at(value->users, j));
    }
    for (guint i = 0; i < in_order->len; i++)
        check_member(chain, value_at(in_order, i), width);
    return chain->result;
}

struct reduction reduction_of_carried(const struct loop_scope *scope, const struct value *carried)
{
    const struct fixed_cell *cell = value_cell(scope->graph, carried->variable);
    /* Optimised code spills a whole register. */
    bool is_exact = cell && !(scope->graph->is_optimised && cell->base);
    return follow(&(struct chain){ scope->graph, scope, carried }, is_exact ? cell->size_bytes : 0);
}

struct reduction reduction_of_load(const struct value_graph *graph, const struct value *load,
                                   GHashTable *stores)
{
    return follow(&(struct chain){ graph, NULL, load, .stores = stores }, load->width);
}
