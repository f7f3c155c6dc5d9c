#include "shell/query/carried_registers.h"

enum {
    MAX_ADDRESS_DEPTH = 12,
    MAX_SOURCE_DEPTH = 16,
    /* How far back a compiler keeps an array's elements in registers. */
    MAX_REACH_BYTES = 256,
};

bool carried_follows_counter(const struct loop_scope *scope, const struct value *carried,
                             struct offset_value *step)
{
    if (!scope->graph->is_optimised || carried->n_operands != 2)
        return false;
    uint32_t back = loop_is_back_edge(scope, 1);
    struct offset_value next = loop_offset_of(scope, carried->operands[back]);
    if (!loop_carries(scope, next.base) || !next.is_constant ||
        !loop_find_step(scope, next.base, step) || !step->is_constant)
        return false;
    const struct value *firsts[] = { carried->operands[!back], next.base->operands[!back] };
    uint64_t offsets[] = { 0, (uint64_t)next.offset - (uint64_t)step->offset };
    for (int i = 0; i < 2; i++) {
        offsets[i] += firsts[i]->is_fixed ? (uint64_t)firsts[i]->offset : 0;
        firsts[i] =
            firsts[i]->is_fixed ? firsts[i]->base : value_less_constants(firsts[i], &offsets[i]);
    }
    return firsts[0] == firsts[1] && offsets[0] == offsets[1];
}

bool carried_is_only_loaded(const struct loop_scope *scope, const struct value *carried)
{
    for (uint32_t i = 0; i < carried->n_operands; i++) {
        const struct value *next = value_origin(carried->operands[i]);
        if (!loop_is_back_edge(scope, i))
            continue;
        if (loop_carries(scope, next) && next != carried)
            next = value_origin(next->operands[i]);
        if (next->op != OP_LOAD ||
            value_origin(carried->operands[!i % carried->n_operands])->op != OP_LOAD)
            return false;
    }
    return scope->graph->is_optimised;
}

bool carried_is_debris(const struct loop_scope *scope, const struct value *carried)
{
    for (uint32_t i = 0; i < carried->n_operands; i++) {
        const struct value *each = carried->operands[i];
        if (each->op == VALUE_RESULT &&
            !(scope->graph->machine->units[each->variable].roles & UNIT_RESULT))
            return true;
    }
    return false;
}

bool carried_reaches_call(const struct loop_scope *scope, const struct value *carried)
{
    g_autoptr(GPtrArray) copies = g_ptr_array_new();
    g_ptr_array_add(copies, (void *)carried);
    for (guint i = 0; i < copies->len; i++) {
        const GPtrArray *users = value_at(copies, i)->users;
        for (guint j = 0; users && j < users->len; j++) {
            struct value *user = value_at(users, j);
            if (!loop_has_block(scope, user->block) || g_ptr_array_find(copies, user, NULL))
                continue;
            if (user->op == VALUE_CALL)
                return true;
            g_ptr_array_add(copies, user);
        }
    }
    return false;
}

/* Whether it is, or goes into, a store to one place that is no variable of the function's. */
static bool is_kept_in_memory(const struct loop_scope *scope, const struct value *carried)
{
    const struct value_graph *graph = scope->graph;
    for (guint i = 0; i < graph->values->len; i++) {
        const struct value *store = value_at(graph->values, i);
        if (store->op == OP_STORE && loop_has_block(scope, store->block) &&
            loop_is_invariant(scope, store->operands[0]) &&
            loop_offset_of(scope, store->operands[1]).base == carried)
            return true;
    }
    return false;
}

/* Whether code of the loop that has not run would load the register anew, as when a vector grows.
 */
static bool may_be_reloaded(const struct loop_scope *scope, const struct value *carried)
{
    const struct machine_graph *code = scope->graph->code;
    bool is_tested = false;
    for (guint i = 0; i < code->n_blocks; i++) {
        const struct value *branch = scope->has_block[i] ? scope->graph->blocks[i].branch : NULL;
        const struct value *test = branch && scope->graph->blocks[i].targets->len == 1
                                       ? value_origin(branch->operands[0])
                                       : NULL;
        for (int side = 0; test && test->op == OP_COMPARE && side < 2; side++)
            is_tested |= loop_offset_of(scope, test->operands[side]).base == carried;
    }
    for (uint32_t i = 0; is_tested && i < code->n_blocks; i++) {
        struct cursor in = code->blocks[i].operations;
        struct machine_operation each;
        for (uint32_t n = 0; scope->has_block[i] && !code->blocks[i].has_run &&
                             machine_read_operation(&code->blocks[i], &in, n, &each);
             n++)
            if (each.op == OP_PUT && each.number / UNIT_BYTES == carried->variable)
                return true;
    }
    return false;
}

static const struct value *initial_value(const struct loop_scope *scope,
                                         const struct value *carried)
{
    uint32_t i = 0;
    while (i + 1 < carried->n_operands && loop_is_back_edge(scope, i))
        i++;
    return carried->operands[i];
}

/* The address in the first iteration, with an arbitrary number for each value that is not known. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it. */
static uint64_t first_address(const struct loop_scope *scope, const struct value *value, int depth)
{
    value = value_origin(value);
    if (value->is_fixed && !value->base)
        return (uint64_t)value->offset;
    if (depth && loop_carries(scope, value))
        return first_address(scope, initial_value(scope, value), depth - 1);
    if (!depth || (value->op != OP_ADD && value->op != OP_SUBTRACT && value->op != OP_MULTIPLY))
        return (value->id + 1) * UINT64_C(0x9e3779b97f4a7c15);
    uint64_t left = first_address(scope, value->operands[0], depth - 1);
    uint64_t right = first_address(scope, value->operands[1], depth - 1);
    return value->op == OP_ADD        ? left + right
           : value->op == OP_SUBTRACT ? left - right
                                      : left * right;
}

/* Whether the value comes from a load just before the address. One that has been worked on, as to
 * fill a vector, must be from the very element before. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it. */
static bool is_loaded_before(const struct loop_scope *scope, const struct value *value,
                             uint64_t address, bool is_plain, int depth)
{
    const struct fixed_cell *cell =
        value->op == VALUE_RECALL ? value_cell(scope->graph, value->variable) : NULL;
    if (cell || value->op == OP_LOAD) {
        uint64_t source =
            !cell ? first_address(scope, value->operands[0], MAX_ADDRESS_DEPTH)
                  : (uint64_t)cell->offset + (cell->base ? first_address(scope, cell->base, 0) : 0);
        return is_plain ? address - source + MAX_REACH_BYTES <= 2 * MAX_REACH_BYTES
                        : address - source == value->width;
    }
    is_plain &= value->op == OP_MOVE || value->op == OP_PUT || value->op == OP_ADD;
    for (uint32_t i = 0; depth && value->op < N_MACHINE_OPS && i < MIN(value->n_operands, 2); i++)
        if (is_loaded_before(scope, value->operands[i], address, is_plain, depth - 1))
            return true;
    return false;
}

/* `a[i + 1] = a[i] + 1` becomes a register that starts at one element and is stored in the next. */
static bool is_from_neighbour(const struct loop_scope *scope, const struct value *carried)
{
    for (guint i = 0; i < scope->graph->values->len; i++) {
        const struct value *store = value_at(scope->graph->values, i);
        if (store->op == OP_STORE && loop_has_block(scope, store->block) &&
            loop_offset_of(scope, store->operands[1]).base == carried &&
            is_loaded_before(scope, initial_value(scope, carried),
                             first_address(scope, store->operands[0], MAX_ADDRESS_DEPTH), true,
                             MAX_SOURCE_DEPTH))
            return true;
    }
    return false;
}

bool carried_is_copied(const struct loop_scope *scope, const struct value *value)
{
    const GPtrArray *meetings = scope->graph->blocks[scope->header].meetings;
    for (guint i = 0; i < meetings->len; i++) {
        const struct value *carried = value_at(meetings, i);
        for (uint32_t j = 0; !carried->same && carried->needed && j < carried->n_operands; j++)
            if (loop_is_back_edge(scope, j) &&
                value_origin(carried->operands[j]) == value_origin(value))
                return true;
    }
    return false;
}

bool carried_is_foreign(const struct loop_scope *scope, const struct value *carried,
                        bool is_counter)
{
    return carried->variable < MAX_UNITS && scope->graph->is_optimised &&
           (is_kept_in_memory(scope, carried) || may_be_reloaded(scope, carried) ||
            (!is_counter && is_from_neighbour(scope, carried)));
}
