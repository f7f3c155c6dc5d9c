#include "shell/query/loop_scalars.h"

#include "shell/base/arrays.h"
#include "shell/query/carried_registers.h"
#include "shell/query/reductions.h"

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

/* False if it needs no fact. */
static bool judge_carried(struct loop_inquiry *inquiry, const struct scalar *scalar,
                          struct loop_fact *fact)
{
    const struct loop_scope *scope = &inquiry->scope;
    const struct value *carried = scalar->carried;
    if (loop_is_invariant(scope, carried))
        return false;
    if (!carried->needed && (!scalar->is_meant || carried_reaches_call(scope, carried))) {
        fact->role = ROLE_UNSURE;
        return !carried_is_debris(scope, carried) && carried_reaches_call(scope, carried);
    }
    struct offset_value step;
    bool steps =
        loop_find_step(scope, carried, &step) || carried_follows_counter(scope, carried, &step);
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
        fact->is_unsigned = reduction.is_unsigned;
    } else if (steps && carried_is_foreign(scope, carried, carried == inquiry->counter)) {
        fact->role = ROLE_CARRIED;
    } else if (steps && (!is_shared || value_cell(scope->graph, scalar->variable)->base)) {
        fact->role = carried == inquiry->counter ? ROLE_COUNTER : ROLE_LINEAR;
        fact->step = step.is_constant ? step.offset : 0;
    } else if (is_alone && !reduction.op) {
        fact->role = reduction.is_kept ? ROLE_COPY : ROLE_LASTPRIVATE;
        fact->kind = DEP_WAW;
    } else if (carried_is_only_loaded(scope, carried)) {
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
        has_fact = !is_register ||
                   (fact.place.number != UINT32_MAX && !carried_is_copied(scope, scalar->left));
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
