#include "shell/query/loop_scope.h"

#include "shell/base/arrays.h"
#include "shell/query/value_study.h"

enum {
    MAX_DEPTH = 200,
    /* Values that one question may look at. */
    MAX_VISITS = 4000,
};

enum invariance {
    UNDECIDED,
    CHANGES,
    STAYS,
};

void loop_scope_init(struct loop_scope *scope, const struct value_graph *graph, uint32_t header)
{
    *scope = (struct loop_scope){ graph,
                                  header,
                                  g_new(bool, graph->code->n_blocks),
                                  g_new0(uint8_t, graph->cells->len + 1),
                                  g_new0(uint8_t, graph->values->len + 1),
                                  g_hash_table_new(NULL, NULL) };
    for (uint32_t i = 0; i < graph->code->n_blocks; i++)
        scope->has_block[i] = machine_is_in_loop(graph->code, i, header);
}

void loop_scope_clear(struct loop_scope *scope)
{
    g_free(scope->has_block);
    g_free(scope->sharings);
    g_free(scope->invariances);
    g_hash_table_unref(scope->changing_loads);
}

static bool is_unreliable(const struct loop_scope *scope, const struct value *value)
{
    return value->op == VALUE_RECALL && loop_sharing(scope, value->variable) & SHARED_WRITTEN;
}

/* NOLINTBEGIN(misc-no-recursion): `depth` bounds it. */
static bool is_invariant(const struct loop_scope *scope, const struct value *value, int depth);

/* Whether it is only moved about, or is computed again as it was before the loop. */
static bool is_restored(const struct loop_scope *scope, const struct value *carried, int depth)
{
    for (uint32_t i = 0; i < carried->n_operands; i++) {
        const struct value *next = carried->operands[i];
        if (!loop_is_back_edge(scope, i) || value_origin(next) == carried)
            continue;
        for (uint32_t j = 0; j < carried->n_operands; j++)
            if (!value_is_like(carried->operands[j], next))
                return false;
        if (!scope->graph->is_optimised || !is_invariant(scope, next, depth + 1))
            return false;
    }
    return !loop_sharing(scope, carried->variable);
}

/* Whether each iteration takes the same way from the header to the block. */
static bool has_one_way(const struct loop_scope *scope, uint32_t end, int depth)
{
    g_autofree bool *is_reached = g_new0(bool, scope->graph->code->n_blocks);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(pending, end);
    for (guint i = 0; i < pending->len; i++) {
        uint32_t block = g_array_index(pending, uint32_t, i);
        if (block == scope->header)
            continue;
        FOR_EACH_ITEM (const uint32_t, source, scope->graph->blocks[block].sources) {
            if (!loop_has_block(scope, *source) ||
                scope->graph->code->blocks[*source].header != scope->header)
                return false;
            const struct value_block *before = &scope->graph->blocks[*source];
            if (before->targets->len > 1 &&
                (!before->branch || !is_invariant(scope, before->branch, depth + 1)))
                return false;
            if (!is_reached[*source])
                g_array_append_vals(pending, source, 1);
            is_reached[*source] = true;
        }
    }
    return true;
}

static bool decide(const struct loop_scope *scope, const struct value *value, int depth)
{
    if (loop_carries(scope, value))
        return is_restored(scope, value, depth);
    if ((value->op == VALUE_MEETING && !has_one_way(scope, value->block, depth)) ||
        value->op == OP_OBSCURE || value->op == VALUE_RESULT || is_unreliable(scope, value) ||
        (value->op == OP_LOAD && g_hash_table_contains(scope->changing_loads, value)))
        return false;
    for (uint32_t i = 0; i < value->n_operands; i++)
        if (!is_invariant(scope, value->operands[i], depth + 1))
            return false;
    return true;
}

static bool is_invariant(const struct loop_scope *scope, const struct value *value, int depth)
{
    if (value->is_fixed || !loop_has_block(scope, value->block))
        return true;
    uint8_t *known = &scope->invariances[value->id];
    if (*known == UNDECIDED && depth < MAX_DEPTH) {
        *known = CHANGES;
        *known = decide(scope, value, depth) ? STAYS : CHANGES;
    }
    return *known == STAYS;
}

struct walk {
    const struct loop_scope *scope;
    int n_visits;
};

static struct offset_value offset_of(struct walk *walk, const struct value *value, int depth);

/* The comparison for equality that is an inner loop's only way out; or NULL. */
static const struct value *find_only_test(const struct loop_scope *scope, uint32_t header)
{
    const struct machine_graph *code = scope->graph->code;
    const struct value *branch = NULL;
    guint n_exits = 0;
    for (uint32_t i = 0; i < code->n_blocks; i++) {
        if (!scope->has_block[i] || !machine_is_in_loop(code, i, header))
            continue;
        FOR_EACH_ITEM (const uint32_t, target, scope->graph->blocks[i].targets)
            if (!machine_is_in_loop(code, *target, header)) {
                branch = scope->graph->blocks[i].branch;
                n_exits++;
            }
    }
    const struct value *test = n_exits == 1 && branch ? value_origin(branch->operands[0]) : NULL;
    return test && test->op == OP_COMPARE && test->number ? test : NULL;
}

/* After an inner loop, its counter has the value that it was compared with. */
static struct offset_value offset_of_inner(struct walk *walk, const struct value *meeting,
                                           int depth)
{
    const struct value *test =
        meeting->block != walk->scope->header ? find_only_test(walk->scope, meeting->block) : NULL;
    for (int side = 0; test && side < 2; side++) {
        uint64_t sum = 0;
        if (value_less_constants(test->operands[side], &sum) != meeting)
            continue;
        struct offset_value bound = offset_of(walk, test->operands[!side], depth + 1);
        bound.offset = (int64_t)((uint64_t)bound.offset - sum);
        return bound;
    }
    return (struct offset_value){ meeting, 0, true, UNIT_BYTES };
}

static struct offset_value offset_of_meeting(struct walk *walk, const struct value *meeting,
                                             int depth)
{
    const struct offset_value itself = { meeting, 0, true, UNIT_BYTES };
    struct offset_value first = itself;
    if (walk->scope->graph->code->blocks[meeting->block].header == meeting->block)
        return offset_of_inner(walk, meeting, depth);
    for (uint32_t i = 0; i < meeting->n_operands; i++) {
        struct offset_value each = offset_of(walk, meeting->operands[i], depth + 1);
        if (i && (each.base != first.base || each.offset != first.offset ||
                  ((!each.is_constant || !first.is_constant) &&
                   !value_is_like(meeting->operands[0], meeting->operands[i]))))
            return itself;
        each.width = MIN(each.width, first.width);
        first = each;
    }
    return first;
}

static struct offset_value offset_of(struct walk *walk, const struct value *value, int depth)
{
    const struct loop_scope *scope = walk->scope;
    struct offset_value result = { value, 0, true, UNIT_BYTES };
    if (depth > MAX_DEPTH || ++walk->n_visits > MAX_VISITS || !loop_has_block(scope, value->block))
        return result;
    if (value->op == VALUE_MEETING)
        return offset_of_meeting(walk, value, depth);
    if (value_is_copy(value) && !is_unreliable(scope, value)) {
        result = offset_of(walk, value->operands[0], depth + 1);
    } else if ((value->op == OP_ADD || value->op == OP_SUBTRACT) && !value->is_floating) {
        int varying = value->op == OP_ADD && is_invariant(scope, value->operands[0], 0);
        if (!is_invariant(scope, value->operands[!varying], 0))
            return result;
        const struct value *amount = value_origin(value->operands[!varying]);
        result = offset_of(walk, value->operands[varying], depth + 1);
        bool is_constant = amount->op == OP_CONSTANT && amount->width <= sizeof(uint64_t);
        uint64_t bits = is_constant ? (uint64_t)value_constant(amount) : 0;
        result.offset = (int64_t)((uint64_t)result.offset + (value->op == OP_ADD ? bits : -bits));
        result.is_constant &= is_constant;
    }
    result.width = MIN(result.width, value->width);
    return result;
}
/* NOLINTEND(misc-no-recursion) */

bool loop_is_invariant(const struct loop_scope *scope, const struct value *value)
{
    return is_invariant(scope, value, 0);
}

struct offset_value loop_offset_of(const struct loop_scope *scope, const struct value *value)
{
    return offset_of(&(struct walk){ scope }, value, 0);
}

bool loop_find_step(const struct loop_scope *scope, const struct value *carried,
                    struct offset_value *step)
{
    const struct value *first = NULL;
    const struct fixed_cell *cell = value_cell(scope->graph, carried->variable);
    for (uint32_t i = 0; i < carried->n_operands; i++) {
        if (!loop_is_back_edge(scope, i))
            continue;
        struct offset_value each = loop_offset_of(scope, carried->operands[i]);
        if (each.base != carried || (cell && each.width < cell->size_bytes) ||
            (first &&
             (each.offset != step->offset || ((!each.is_constant || !step->is_constant) &&
                                              !value_is_like(first, carried->operands[i])))))
            return false;
        first = carried->operands[i];
        *step = each;
    }
    return first;
}

bool loop_can_avoid(const struct loop_scope *scope, const bool *is_marked)
{
    g_autofree bool *is_reached = g_new0(bool, scope->graph->code->n_blocks);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(pending, scope->header);
    for (guint i = 0; i < pending->len && !is_reached[scope->header]; i++) {
        uint32_t block = g_array_index(pending, uint32_t, i);
        FOR_EACH_ITEM (const uint32_t, target, scope->graph->blocks[block].targets) {
            if (is_marked[block] || is_reached[*target] || !scope->has_block[*target])
                continue;
            is_reached[*target] = true;
            g_array_append_vals(pending, target, 1);
        }
    }
    return is_reached[scope->header];
}
