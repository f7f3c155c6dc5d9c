#include "shell/query/value_study.h"

#include "shell/base/arrays.h"
#include "shell/query/value_idioms.h"

enum {
    MAX_ROUNDS = 64
};

enum fixing {
    NOT_YET_KNOWN,
    FIXED,
    VARYING,
};

static enum fixing fix(struct value *value, const struct value *base, uint64_t offset)
{
    value->base = base;
    value->offset = (int64_t)offset;
    return FIXED;
}

static enum fixing fix_meeting(struct value *value, const uint8_t *states)
{
    const struct value *first = NULL;
    for (uint32_t i = 0; i < value->n_operands; i++) {
        const struct value *each = value->operands[i];
        if (states[each->id] == NOT_YET_KNOWN)
            continue;
        if (states[each->id] == VARYING ||
            (first && (first->base != each->base || first->offset != each->offset)))
            return VARYING;
        first = each;
    }
    return first ? fix(value, first->base, (uint64_t)first->offset) : NOT_YET_KNOWN;
}

static enum fixing fix_value(const struct value_graph *graph, struct value *value,
                             const uint8_t *states)
{
    if (value->op == OP_CONSTANT)
        return value->width <= 8 ? fix(value, NULL, (uint64_t)value_constant(value)) : VARYING;
    if (value->op == VALUE_ENTRY)
        return graph->machine->units[value->variable].roles & UNIT_STACK_POINTER
                   ? fix(value, value, 0)
                   : VARYING;
    if (value->op == VALUE_MEETING)
        return fix_meeting(value, states);
    if (!value_is_copy(value) && value->op != OP_ADD && value->op != OP_SUBTRACT &&
        value->op != OP_AND)
        return VARYING;
    const struct value *left = value->operands[0];
    const struct value *right = value->operands[value->n_operands - 1];
    if (states[left->id] != FIXED || states[right->id] != FIXED)
        return states[left->id] == VARYING || states[right->id] == VARYING ? VARYING
                                                                           : NOT_YET_KNOWN;
    if (value_is_copy(value))
        return value->width >= 4 ? fix(value, left->base, (uint64_t)left->offset) : VARYING;
    if (right->base || value->is_floating)
        return VARYING;
    /* A frame that is aligned afresh. */
    if (value->op == OP_AND)
        return left->base ? fix(value, value, 0) : VARYING;
    uint64_t amount = (uint64_t)right->offset;
    return fix(value, left->base,
               (uint64_t)left->offset + (value->op == OP_ADD ? amount : -amount));
}

static void find_fixed(struct value_graph *graph)
{
    g_autofree uint8_t *states = g_new0(uint8_t, graph->values->len + 1);
    bool has_changed = true;
    for (int round = 0; has_changed && round < 16 * MAX_ROUNDS; round++) {
        has_changed = false;
        for (guint i = 0; i < graph->values->len; i++) {
            struct value *value = value_at(graph->values, i);
            enum fixing state =
                states[i] == VARYING || value->same ? VARYING : fix_value(graph, value, states);
            has_changed |= state != states[i];
            states[i] = (uint8_t)state;
            value->is_fixed = state == FIXED;
        }
    }
    graph->has_failed |= has_changed;
}

static int compare_places(const void *first, const void *second)
{
    const struct value *a = *(struct value *const *)first;
    const struct value *b = *(struct value *const *)second;
    const struct value *bases[] = { a->operands[0]->base, b->operands[0]->base };
    return COMPARE(bases[0] ? bases[0]->id + 1 : 0, bases[1] ? bases[1]->id + 1 : 0) ?:
           COMPARE(a->operands[0]->offset, b->operands[0]->offset) ?: COMPARE(a->width, b->width);
}

static void find_exposed(struct value_graph *graph)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < graph->values->len; i++) {
        struct value *value = value_at(graph->values, i);
        if (value->op == OP_PUT && value->is_fixed && value->base &&
            !(graph->machine->units[value->variable].roles & UNIT_STACK_POINTER))
            g_hash_table_add(taken, &value->offset);
    }
    FOR_EACH_ITEM (struct fixed_cell, cell, graph->cells) {
        cell->is_exposed |= g_hash_table_contains(taken, &cell->offset);
        const struct fixed_cell *end =
            &g_array_index(graph->cells, struct fixed_cell, graph->cells->len);
        for (struct fixed_cell *next = cell + 1;
             next < end && next->base == cell->base &&
             (uint64_t)next->offset - (uint64_t)cell->offset < cell->size_bytes;
             next++)
            cell->is_exposed = next->is_exposed = true;
    }
}

/* Gives each access to a cell its variable. */
static void find_cells(struct value_graph *graph)
{
    g_autoptr(GPtrArray) accesses = g_ptr_array_new();
    for (guint i = 0; i < graph->values->len; i++) {
        struct value *value = value_at(graph->values, i);
        if ((value->op == OP_LOAD || value->op == OP_STORE) && value->operands[0]->is_fixed)
            g_ptr_array_add(accesses, value);
    }
    g_ptr_array_sort(accesses, compare_places);
    for (guint i = 0; i < accesses->len; i++) {
        struct value *access = value_at(accesses, i);
        struct fixed_cell cell = { access->operands[0]->base, access->operands[0]->offset,
                                   access->width };
        if (!i || compare_places(&accesses->pdata[i - 1], &accesses->pdata[i]))
            g_array_append_val(graph->cells, cell);
        access->variable = MAX_UNITS + graph->cells->len - 1;
    }
    find_exposed(graph);
}

static void follow_cells(struct value_graph *graph)
{
    for (uint32_t block = 0; block < graph->code->n_blocks; block++) {
        const GPtrArray *accesses = graph->blocks[block].accesses;
        for (guint i = 0; i < accesses->len; i++) {
            struct value *access = value_at(accesses, i);
            if (access->variable == NO_VARIABLE)
                continue;
            bool is_load = access->op == OP_LOAD;
            access->op = is_load ? VALUE_RECALL : VALUE_ASSIGN;
            access->operands[0] =
                is_load ? value_read(graph, block, access->variable) : access->operands[1];
            access->n_operands = 1;
            if (!is_load)
                value_write(graph, access);
        }
    }
    value_graph_connect(graph);
}

static uint32_t low_bytes(uint64_t width)
{
    return width >= UNIT_BYTES ? UINT32_MAX : (1U << width) - 1;
}

/* The bytes of an operand that go into these of its user. */
static uint32_t bytes_used(const struct value *user, uint32_t index, uint32_t bytes)
{
    uint32_t own = low_bytes(user->width);
    switch (user->op) {
    case VALUE_MEETING:
    case OP_PUT:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_NOT:
        return bytes & own;
    case OP_MOVE:
        return bytes & own ?: 1U << (user->width - 1) & (user->width < 8 ? UINT32_MAX : 0);
    case OP_JOIN:
        return index ? bytes >> user->number & own : bytes & ~(own << user->number);
    case VALUE_PART:
        return (bytes & own) << user->number;
    case OP_SELECT:
        return index ? bytes & own : UINT32_MAX;
    case OP_STORE:
        return index ? own : UINT32_MAX;
    case OP_LOAD:
    case OP_BRANCH:
    case OP_OBSCURE:
        return UINT32_MAX;
    /* No argument or result is wider, but for a vector, whose first lanes then speak for it. */
    case VALUE_CALL:
    case VALUE_RETURN:
        return low_bytes(1);
    default:
        return own;
    }
}

static bool has_effect(const struct value *value)
{
    return value->op == OP_STORE || value->op == OP_LOAD || value->op == VALUE_ASSIGN ||
           value->op == VALUE_RECALL || value->op == OP_OBSCURE || value->op == VALUE_CALL ||
           value->op == VALUE_RETURN || (value->op == OP_BRANCH && !value->is_absorbed);
}

static void find_needs(struct value_graph *graph)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (guint i = 0; i < graph->values->len; i++) {
        struct value *value = value_at(graph->values, i);
        value->needed = value->wanted = has_effect(value) && !value->same ? UINT32_MAX : 0;
        if (value->needed)
            g_ptr_array_add(pending, value);
    }
    while (pending->len) {
        const struct value *user = g_ptr_array_steal_index(pending, pending->len - 1);
        for (uint32_t i = 0; i < user->n_operands; i++) {
            struct value *operand = user->operands[i];
            bool is_doubtful = i < 64 && user->doubtful >> i & 1;
            uint32_t needed = is_doubtful || !user->needed ? 0 : bytes_used(user, i, user->needed);
            uint32_t wanted = bytes_used(user, i, user->wanted);
            /* A compiler computes nothing in vain. */
            if (user->op > OP_JOIN && user->op < N_MACHINE_OPS)
                needed = wanted;
            if (needed & ~operand->needed || wanted & ~operand->wanted)
                g_ptr_array_add(pending, operand);
            operand->needed |= needed;
            operand->wanted |= wanted;
        }
    }
}

/* A register that is written in part is mostly read in that part alone. */
static bool simplify_joins(struct value_graph *graph)
{
    bool has_any = false;
    for (guint i = 0; i < graph->values->len; i++) {
        struct value *join = value_at(graph->values, i);
        if (join->op != OP_JOIN || !join->wanted)
            continue;
        bool uses_old = bytes_used(join, 0, join->wanted);
        if (bytes_used(join, 1, join->wanted) && (uses_old || join->number))
            continue;
        join->op = OP_MOVE;
        join->operands[0] = join->operands[!uses_old];
        join->width = uses_old ? UNIT_BYTES : join->width;
        join->n_operands = 1;
        join->number = 0;
        has_any = true;
    }
    return has_any;
}

static void find_users(struct value_graph *graph)
{
    for (guint i = 0; i < graph->values->len; i++) {
        struct value *user = value_at(graph->values, i);
        for (uint32_t j = 0; user->wanted && j < user->n_operands; j++) {
            struct value *operand = user->operands[j];
            if (!bytes_used(user, j, user->wanted))
                continue;
            operand->users = operand->users ?: g_ptr_array_new();
            g_ptr_array_add(operand->users, user);
        }
    }
}

struct value_graph *value_study(struct machine *machine, const struct machine_graph *code)
{
    struct value_graph *graph = value_graph_new(machine, code);
    if (!graph->has_failed)
        find_fixed(graph);
    if (graph->has_failed)
        return graph;
    idioms_replace_calls(graph);
    find_cells(graph);
    follow_cells(graph);
    if (graph->has_failed)
        return graph;
    find_needs(graph);
    simplify_joins(graph);
    idioms_find_extremes(graph);
    find_needs(graph);
    if (simplify_joins(graph))
        find_needs(graph);
    find_users(graph);
    return graph;
}
