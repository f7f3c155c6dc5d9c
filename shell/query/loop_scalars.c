#include "shell/query/loop_scalars.h"

#include "shell/base/arrays.h"
#include "shell/query/reductions.h"
#include "shell/query/value_study.h"

/* What the loop's code does with one register or cell. */
struct scalar {
    uint32_t variable;
    /* NULL if nothing reads what an iteration begins with. */
    const struct value *carried;
    /* One write, and by block whether it has any. */
    const struct value *write;
    bool *is_written_in;
    /* One of its values that code after the loop uses. */
    const struct value *left;
    /* One that a call after the loop may read; and whether the loop sets it for nothing else. */
    const struct value *offered;
    bool is_meant;
    /* Of those that the loop carries: a RAW if there is one. */
    const struct flow_row *row;
    bool is_exposed;
    bool is_read_later;
};

static void note_uses_after(const struct loop_scope *scope, const struct value *value,
                            struct scalar *scalar)
{
    for (guint i = 0; value->users && i < value->users->len; i++) {
        const struct value *user = value_at(value->users, i);
        if (!loop_has_block(scope, user->block) && !loop_is_invariant(scope, value))
            *(user->needed && value->needed ? &scalar->left : &scalar->offered) = value;
    }
    if (value->op == OP_PUT && value->wanted && !value->needed)
        scalar->is_meant |= value_origin(value)->last_use <= value->at;
}

static void gather_values(const struct loop_scope *scope, struct scalar *scalars)
{
    const struct value_graph *graph = scope->graph;
    for (guint i = 0; i < graph->values->len; i++) {
        const struct value *value = value_at(graph->values, i);
        if (value->variable == NO_VARIABLE || value->same || value->op == VALUE_RECALL ||
            !loop_has_block(scope, value->block))
            continue;
        struct scalar *scalar = &scalars[value->variable];
        if (loop_carries(scope, value) && value->wanted)
            scalar->carried = value;
        note_uses_after(scope, value, scalar);
        if (value->op == VALUE_MEETING)
            continue;
        scalar->write = value->wanted || !scalar->write ? value : scalar->write;
        scalar->is_written_in = scalar->is_written_in ?: g_new0(bool, graph->code->n_blocks);
        scalar->is_written_in[value->block] = true;
    }
}

static void gather_flows(const struct loop_inquiry *inquiry, struct scalar *scalars)
{
    FOR_EACH_ITEM (const struct loop_flow, flow, inquiry->flows) {
        uint32_t variable = MIN(flow->from.variable, flow->to.variable);
        if (variable == NO_VARIABLE)
            continue;
        struct scalar *scalar = &scalars[variable];
        scalar->is_read_later |=
            flow->row->kind == DEP_RAW && flow->from.is_inside && !flow->to.is_inside;
        if (!flow->is_carried)
            continue;
        scalar->is_exposed |= (flow->row->flags & FLOW_EXPOSED) != 0;
        bool is_better =
            !scalar->row || flow->row->kind < scalar->row->kind ||
            (flow->row->kind == scalar->row->kind && flow->row->count > scalar->row->count);
        scalar->row = is_better ? flow->row : scalar->row;
    }
}

static void explain(struct loop_inquiry *inquiry, uint32_t variable)
{
    FOR_EACH_ITEM (struct loop_flow, flow, inquiry->flows)
        flow->is_explained |= flow->from.variable == variable || flow->to.variable == variable;
}

static bool is_store_to(const struct loop_inquiry *inquiry, const struct flow_end *end,
                        const struct value *store)
{
    const struct value_graph *graph = NULL;
    const struct value *access =
        end->is_own ? value_library_access(inquiry->library, &end->code, true, &graph) : NULL;
    return access && value_is_same_place(access, store);
}

/* Returns one of the store's rows, if it has any. */
static const struct flow_row *explain_mirror(struct loop_inquiry *inquiry,
                                             const struct value *store)
{
    const struct flow_row *row = NULL;
    FOR_EACH_ITEM (struct loop_flow, flow, inquiry->flows)
        if (flow->is_carried && flow->row->kind == DEP_WAW &&
            is_store_to(inquiry, &flow->from, store) && is_store_to(inquiry, &flow->to, store)) {
            flow->is_explained = true;
            row = flow->row;
        }
    return row;
}

/* An instruction of the loop at which the register still has what the iteration began with. */
static uint64_t find_read(const struct loop_scope *scope, const struct value *carried)
{
    uint64_t at = UINT64_MAX;
    for (guint i = 0; carried->users && i < carried->users->len; i++) {
        const struct value *user = value_at(carried->users, i);
        if (loop_has_block(scope, user->block) && user->op != VALUE_MEETING)
            at = MIN(at, user->at);
    }
    return at == UINT64_MAX ? carried->at : at;
}

static struct loop_fact fact_of(const struct loop_inquiry *inquiry, const struct scalar *scalar)
{
    if (scalar->row)
        return loop_fact_of_row(inquiry->profile, scalar->row, ROLE_CARRIED);
    const struct value_graph *graph = inquiry->scope.graph;
    struct code from = machine_code_at(graph->code, scalar->write->at);
    struct code to = machine_code_at(
        graph->code, scalar->carried ? find_read(&inquiry->scope, scalar->carried)
                                     : graph->code->blocks[scalar->left->block].last);
    struct loop_fact fact = {
        { PLACE_REGISTER }, ROLE_CARRIED,
        .from = from,       .to = to,
        .own_from = from,   .own_to = to,
        .distance = 1,      .count = inquiry->verdict->figures.values[DEP_ITERATIONS]
    };
    fact.place.number = graph->machine->units[scalar->variable].dwarf_number;
    fact.place.size_bytes = (uint32_t)__builtin_popcount((scalar->carried ?: scalar->left)->wanted);
    return fact;
}

/* A compiler may keep a counter's last value beside the counter. */
static bool follows_counter(const struct loop_scope *scope, const struct value *carried,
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

/* A compiler may keep a value that it has loaded for the next iteration, and so may the source. */
static bool is_only_loaded(const struct loop_scope *scope, const struct value *carried)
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

/* What a call leaves in a register that holds no result is no value. */
static bool is_debris(const struct loop_scope *scope, const struct value *carried)
{
    for (uint32_t i = 0; i < carried->n_operands; i++) {
        const struct value *each = carried->operands[i];
        if (each->op == VALUE_RESULT &&
            !(scope->graph->machine->units[each->variable].roles & UNIT_RESULT))
            return true;
    }
    return false;
}

/* Whether copies take it to a call within the loop. */
static bool reaches_call(const struct loop_scope *scope, const struct value *carried)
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

/* Optimised code steps in a register what belongs to an object or to an inlined function. */
static bool is_foreign(const struct loop_inquiry *inquiry, const struct scalar *scalar)
{
    const struct loop_scope *scope = &inquiry->scope;
    return scalar->variable < MAX_UNITS && scope->graph->is_optimised &&
           (is_kept_in_memory(scope, scalar->carried) || may_be_reloaded(scope, scalar->carried));
}

/* False if it needs no fact. */
static bool judge_carried(struct loop_inquiry *inquiry, const struct scalar *scalar,
                          struct loop_fact *fact)
{
    const struct loop_scope *scope = &inquiry->scope;
    const struct value *carried = scalar->carried;
    if (loop_is_invariant(scope, carried))
        return false;
    if (!carried->needed && (!scalar->is_meant || reaches_call(scope, carried))) {
        fact->role = ROLE_UNSURE;
        return !is_debris(scope, carried) && reaches_call(scope, carried);
    }
    struct offset_value step;
    bool steps = loop_find_step(scope, carried, &step) || follows_counter(scope, carried, &step);
    struct reduction reduction = reduction_of_carried(scope, carried);
    bool is_shared = loop_sharing(scope, scalar->variable);
    bool is_alone = !reduction.other_use && !is_shared;
    if (is_alone && reduction.op && !reduction.is_overwritten && carried != inquiry->counter) {
        const struct flow_row *row =
            reduction.mirror ? explain_mirror(inquiry, reduction.mirror) : NULL;
        if (row)
            *fact = loop_fact_of_row(inquiry->profile, row, ROLE_REDUCTION);
        fact->is_indirect = row && reduction.mirror->op == OP_STORE;
        fact->role = ROLE_REDUCTION;
        fact->op = reduction.op;
        fact->is_floating = reduction.is_floating;
    } else if (steps && is_foreign(inquiry, scalar)) {
        fact->role = ROLE_CARRIED;
    } else if (steps && (!is_shared || value_cell(scope->graph, scalar->variable)->base)) {
        fact->role = carried == inquiry->counter ? ROLE_COUNTER : ROLE_LINEAR;
        fact->step = step.is_constant ? step.offset : 0;
    } else if (is_alone && !reduction.op) {
        fact->role = reduction.is_kept ? ROLE_COPY : ROLE_LASTPRIVATE;
        fact->kind = DEP_WAW;
    } else if (is_only_loaded(scope, carried)) {
        fact->role = ROLE_UNSURE;
    }
    return true;
}

/* Whether the loop hands on the cell's address itself, which would then be that of a private copy.
 */
static bool is_handed_on(const struct loop_inquiry *inquiry, uint32_t variable)
{
    const struct value_graph *graph = inquiry->scope.graph;
    const struct fixed_cell *cell = value_cell(graph, variable);
    for (guint i = 0; cell->base && i < graph->values->len; i++) {
        const struct value *value = value_at(graph->values, i);
        const struct value *address =
            value->op == OP_LOAD && loop_has_block(&inquiry->scope, value->block)
                ? value->operands[0]
                : NULL;
        uint64_t offset = 0;
        if (address && value_is_from_frame(address, &offset) && (int64_t)offset <= cell->offset)
            return true;
        if (value->op == OP_PUT && value->wanted && value->is_fixed && value->base == cell->base &&
            value->offset <= cell->offset && loop_has_block(&inquiry->scope, value->block) &&
            !(graph->machine->units[value->variable].roles & UNIT_STACK_POINTER))
            return true;
    }
    return false;
}

static enum loop_role role_of_overwritten(const struct loop_inquiry *inquiry,
                                          const struct scalar *scalar)
{
    const struct fixed_cell *cell = value_cell(inquiry->scope.graph, scalar->variable);
    if (scalar->is_exposed || (loop_sharing(&inquiry->scope, scalar->variable) &&
                               !is_handed_on(inquiry, scalar->variable)))
        return ROLE_COPY;
    /* Anybody may read a global later. */
    if (!scalar->left && !scalar->is_read_later && cell && cell->base)
        return ROLE_PRIVATE;
    return loop_can_avoid(&inquiry->scope, scalar->is_written_in) ? ROLE_COPY : ROLE_LASTPRIVATE;
}

static void judge(struct loop_inquiry *inquiry, const struct scalar *scalar)
{
    const struct loop_scope *scope = &inquiry->scope;
    bool is_register = scalar->variable < MAX_UNITS;
    if (!scalar->write || loop_sharing(scope, scalar->variable) & SHARED_WRITTEN ||
        (is_register ? !scalar->carried && !scalar->left : !scalar->row))
        return;
    struct loop_fact fact = fact_of(inquiry, scalar);
    bool is_read_first = is_register ? scalar->carried != NULL : scalar->row->kind == DEP_RAW;
    if (is_read_first && !scalar->carried)
        return;
    bool has_fact = true;
    if (is_read_first) {
        has_fact = judge_carried(inquiry, scalar, &fact);
    } else {
        fact.role = role_of_overwritten(inquiry, scalar);
        fact.kind = is_register ? DEP_WAW : fact.kind;
        has_fact = !is_register || fact.place.number != UINT32_MAX;
    }
    bool is_mirror = !is_register;
    FOR_EACH_ITEM (const struct loop_flow, flow, inquiry->flows)
        if (flow->is_carried &&
            (flow->from.variable == scalar->variable || flow->to.variable == scalar->variable))
            is_mirror &= flow->is_explained;
    if (has_fact && !is_mirror)
        g_array_append_val(inquiry->verdict->facts, fact);
    if (!is_register)
        explain(inquiry, scalar->variable);
}

void loop_scalars_study(struct loop_inquiry *inquiry)
{
    uint32_t n_variables = MAX_UNITS + inquiry->scope.graph->cells->len;
    g_autofree struct scalar *scalars = g_new0(struct scalar, n_variables);
    gather_values(&inquiry->scope, scalars);
    gather_flows(inquiry, scalars);
    for (uint32_t i = 0; i < n_variables; i++) {
        scalars[i].variable = i;
        if (!scalars[i].left && scalars[i].offered && scalars[i].write &&
            scalars[i].write->op == OP_PUT &&
            (scalars[i].is_meant || !loop_can_avoid(&inquiry->scope, scalars[i].is_written_in)))
            scalars[i].left = scalars[i].offered;
        if (i >= MAX_UNITS || !(inquiry->scope.graph->machine->units[i].roles & UNIT_STACK_POINTER))
            judge(inquiry, &scalars[i]);
        g_free(scalars[i].is_written_in);
    }
}
