#include "shell/query/loop_exits.h"

#include "shell/base/arrays.h"

enum {
    MAX_DEPTH = 8
};

struct exit_test {
    const struct value *counter;
    const struct value *bound;
    int64_t offset;
};

static bool has_number(const GArray *numbers, uint32_t wanted)
{
    FOR_EACH_ITEM (const uint32_t, each, numbers)
        if (*each == wanted)
            return true;
    return false;
}

/* An exit that has not been taken counts, unless it ends the program as a failed check does. What
 * optimised code has after such a call is something else. */
static bool leads_on(const struct value_graph *graph, uint32_t start)
{
    g_autofree bool *is_reached = g_new0(bool, graph->code->n_blocks);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(pending, start);
    for (guint i = 0; i < pending->len; i++) {
        const struct machine_block *block =
            &graph->code->blocks[g_array_index(pending, uint32_t, i)];
        if (block->has_run || block->flags & (BLOCK_RETURNS | BLOCK_TAIL_CALLS))
            return true;
        FOR_EACH_ITEM (const uint32_t, target, block->targets) {
            if (is_reached[*target] || (graph->is_optimised && block->flags & BLOCK_CALLS))
                continue;
            is_reached[*target] = true;
            g_array_append_vals(pending, target, 1);
        }
    }
    return false;
}

static bool is_exit(const struct loop_scope *scope, const struct machine_block *block)
{
    FOR_EACH_ITEM (const uint32_t, target, block->taken)
        if (!scope->has_block[*target])
            return true;
    FOR_EACH_ITEM (const uint32_t, target, block->targets)
        if (!scope->has_block[*target] && !(block->flags & (BLOCK_CALLS | BLOCK_JUMPS_BY_TABLE)) &&
            leads_on(scope->graph, *target))
            return true;
    return block->is_left || block->flags & (BLOCK_RETURNS | BLOCK_TAIL_CALLS);
}

/* Also the result of a call such as `v.size()`. If the loop changes what that reads, it carries
 * a dependence anyway. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it. */
static bool is_bound(const struct loop_scope *scope, const struct value *value, int depth)
{
    if (loop_is_invariant(scope, value))
        return true;
    value = value_origin(value);
    bool is_call = value->op == VALUE_CALL;
    bool is_arithmetic = value->op >= OP_MOVE && value->op <= OP_OTHER;
    if (depth == MAX_DEPTH || !(is_call || is_arithmetic || value->op == VALUE_RESULT))
        return false;
    bool is_measure = is_call && habits_is_named(scope->graph->machine, (uint32_t)value->number,
                                                 "size length rows cols len strlen");
    for (uint32_t i = 0; i < value->n_operands; i++)
        if (!is_bound(scope, value->operands[i], depth + 1) ||
            (is_call && !is_measure && value->operands[i]->is_fixed && value->operands[i]->base))
            return false;
    return true;
}

/* The comparison or the call that a condition comes from. */
static const struct value *unwrap(const struct value *condition)
{
    for (int i = 0; i < MAX_DEPTH; i++) {
        condition = value_origin(condition);
        bool has_constant =
            (condition->op == OP_COMPARE || condition->op == OP_AND || condition->op == OP_XOR) &&
            condition->operands[1]->is_fixed;
        if (!has_constant && condition->op != OP_NOT)
            break;
        const struct value *inner = value_origin(condition->operands[0]);
        if (inner->op != OP_LESS && inner->op != OP_COMPARE && inner->op != OP_NOT &&
            inner->op != OP_AND && inner->op != OP_XOR && inner->op != VALUE_RESULT)
            break;
        condition = inner;
    }
    return value_origin(condition);
}

static bool find_counter(const struct loop_scope *scope, const struct value *side,
                         struct exit_test *test)
{
    const struct value *scaled = value_origin(side);
    if (scaled->op == OP_MULTIPLY && !scaled->is_floating &&
        loop_is_invariant(scope, scaled->operands[1]))
        side = scaled->operands[0];
    struct offset_value found = loop_offset_of(scope, side);
    struct offset_value step;
    if (!loop_carries(scope, found.base) || !loop_find_step(scope, found.base, &step))
        return false;
    test->counter = found.base;
    test->offset = found.offset;
    return true;
}

static bool is_counted(const struct loop_scope *scope, const struct value *branch,
                       bool has_iterator, struct exit_test *test)
{
    const struct value *condition = branch ? unwrap(branch->operands[0]) : NULL;
    if (condition && condition->op == VALUE_RESULT)
        return has_iterator &&
               habits_is_named(scope->graph->machine, (uint32_t)condition->operands[0]->number,
                               "operator!= operator== operator< operator<<");
    if (!condition || (condition->op != OP_LESS && condition->op != OP_COMPARE))
        return false;
    for (int side = 0; side < 2; side++) {
        test->bound = condition->operands[!side];
        if (find_counter(scope, condition->operands[side], test) &&
            (is_bound(scope, test->bound, 0) ||
             find_counter(scope, test->bound, &(struct exit_test){ 0 })))
            return true;
    }
    return false;
}

static bool is_obscure(const struct loop_scope *scope, uint32_t number)
{
    const struct value_graph *graph = scope->graph;
    const struct machine_block *block = &graph->code->blocks[number];
    if (!block->has_run)
        return false;
    if (block->is_entered && number != scope->header && graph->code->blocks[0].has_run)
        return true;
    FOR_EACH_ITEM (const uint32_t, source, graph->blocks[number].sources)
        if (number != scope->header && !loop_has_block(scope, *source) &&
            (*source == NO_BLOCK_NUMBER || has_number(graph->code->blocks[*source].taken, number)))
            return true;
    return graph->is_optimised && block->flags & BLOCK_HIDES_VALUES;
}

struct loop_ending loop_exits_study(const struct loop_scope *scope, bool has_iterator,
                                    struct loop_verdict *verdict)
{
    const struct machine_graph *code = scope->graph->code;
    g_autofree bool *is_counted_exit = g_new0(bool, code->n_blocks);
    struct loop_ending ending = { NULL, code->blocks[scope->header].start };
    struct exit_test first = { 0 };
    const struct machine_block *counted = NULL;
    const struct machine_block *other = NULL;
    for (uint32_t i = 0; i < code->n_blocks; i++) {
        const struct machine_block *block = &code->blocks[i];
        if (!scope->has_block[i])
            continue;
        if (is_obscure(scope, i))
            loop_verdict_add_reason(verdict, REASON_OBSCURE_CODE,
                                    machine_code_at(code, block->start));
        if (!counted && has_number(block->targets, scope->header))
            ending.test = block->last;
        struct exit_test test = { 0 };
        if (!is_exit(scope, block))
            continue;
        /* Optimised code may have a copy of the test on each path, also on one that has not run. */
        if (scope->graph->is_optimised && !block->has_run &&
            has_number(block->targets, scope->header))
            continue;
        is_counted_exit[i] =
            is_counted(scope, scope->graph->blocks[i].branch, has_iterator, &test) &&
            (!counted ||
             (scope->graph->is_optimised && test.counter && test.counter == first.counter &&
              test.offset == first.offset && value_is_like(test.bound, first.bound)));
        if (!is_counted_exit[i])
            other = other ?: block;
        if (is_counted_exit[i] && !counted) {
            counted = block;
            first = test;
            ending = (struct loop_ending){ test.counter, block->last };
        }
    }
    if (counted && other)
        loop_verdict_add_reason(verdict, REASON_LEAVES_EARLY, machine_code_at(code, other->last));
    else if (!counted || loop_can_avoid(scope, is_counted_exit))
        loop_verdict_add_reason(verdict, REASON_NOT_COUNTED,
                                machine_code_at(code, other ? other->last : ending.test));
    return ending;
}
