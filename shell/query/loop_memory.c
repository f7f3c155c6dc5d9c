#include "shell/query/loop_memory.h"

#include "shell/base/arrays.h"
#include "shell/profile/locals.h"
#include "shell/query/reductions.h"
#include "shell/query/value_idioms.h"

enum {
    /* The size that a temporary with no name is taken to have at most. */
    MAX_TEMPORARY_BYTES = 512,
};

static bool is_same_code(const struct code *a, const struct code *b)
{
    return a->object == b->object && a->offset == b->offset;
}

static bool is_in_own_frame(const struct flow_row *row)
{
    return row->through == THROUGH_LOCAL || row->through == THROUGH_FRAME;
}

static bool is_stepper(const struct loop_inquiry *inquiry, const struct flow_end *end)
{
    return !end->is_own &&
           habits_is_named(inquiry->library->machine, end->code.function, "operator++ operator--");
}

static bool is_iterator(const struct loop_inquiry *inquiry, uint32_t depth_bytes)
{
    FOR_EACH_ITEM (const struct loop_flow, flow, inquiry->flows) {
        const struct flow_row *row = flow->row;
        if (flow->is_carried && is_in_own_frame(row) && row->depth_bytes == depth_bytes &&
            (!(row->flags & FLOW_REMOVABLE) ||
             (flow->from.is_write && !is_stepper(inquiry, &flow->from)) ||
             (flow->to.is_write && !is_stepper(inquiry, &flow->to)) ||
             (row->kind == DEP_WAW && (row->from != row->to || row->distance != 1))))
            return false;
    }
    return true;
}

bool loop_memory_find_iterators(struct loop_inquiry *inquiry)
{
    bool has_any = false;
    FOR_EACH_ITEM (const struct loop_flow, flow, inquiry->flows) {
        const struct flow_row *row = flow->row;
        if (flow->is_explained || !flow->is_carried || row->kind != DEP_RAW ||
            row->through != THROUGH_LOCAL || !is_iterator(inquiry, row->depth_bytes))
            continue;
        struct loop_fact fact =
            loop_fact_of_row(inquiry->profile, row, has_any ? ROLE_LINEAR : ROLE_COUNTER);
        g_array_append_val(inquiry->verdict->facts, fact);
        FOR_EACH_ITEM (struct loop_flow, other, inquiry->flows)
            other->is_explained |=
                is_in_own_frame(other->row) && other->row->depth_bytes == row->depth_bytes;
        has_any = true;
    }
    return has_any;
}

/* Flows that share an instruction are taken to be of one variable. */
static GPtrArray *take_group(struct loop_inquiry *inquiry, struct loop_flow *first)
{
    GPtrArray *group = g_ptr_array_new();
    first->is_explained = true;
    g_ptr_array_add(group, first);
    for (guint i = 0; i < group->len; i++) {
        const struct loop_flow *known = group->pdata[i];
        FOR_EACH_ITEM (struct loop_flow, flow, inquiry->flows) {
            if (flow->is_explained || !flow->is_carried ||
                is_in_own_frame(flow->row) != is_in_own_frame(known->row))
                continue;
            const struct flow_end *ends[] = { &flow->from, &flow->to, &known->from, &known->to };
            bool is_joined = false;
            for (int pair = 0; pair < 4; pair++)
                is_joined |= ends[pair / 2]->is_write && ends[2 + pair % 2]->is_write &&
                             is_same_code(&ends[pair / 2]->code, &ends[2 + pair % 2]->code);
            flow->is_explained =
                is_joined && (is_in_own_frame(flow->row) ||
                              (flow->row->through == known->row->through &&
                               flow->row->through_number == known->row->through_number));
            if (flow->is_explained)
                g_ptr_array_add(group, flow);
        }
    }
    return group;
}

struct update {
    struct reduction all;
    GHashTable *stores;
    bool has_failed;
    /* The operand of a `std::max` that its result replaces. */
    const struct value *choice;
};

static void add_load(struct update *update, const struct value_graph *graph,
                     const struct value *load)
{
    struct reduction found =
        load ? reduction_of_load(graph, load, update->stores) : (struct reduction){ 0 };
    update->has_failed |= !load || found.other_use || found.is_overwritten ||
                          (found.op && update->all.op && found.op != update->all.op);
    update->all = found.op ? found : update->all;
}

static void add_read(struct loop_inquiry *inquiry, struct update *update, const struct code *code)
{
    const struct value_graph *graph = NULL;
    const struct value *load = value_library_access(inquiry->library, code, false, &graph);
    bool is_known =
        update->choice && graph == inquiry->scope.graph && update->choice->at == code->offset;
    add_load(update, graph, is_known ? update->choice : load);
}

static void add_choice(struct loop_inquiry *inquiry, struct update *update,
                       const struct code *write)
{
    const struct value_graph *graph = NULL;
    const struct value *store = value_library_access(inquiry->library, write, true, &graph);
    const struct value *extreme =
        store && store->op == OP_STORE ? value_origin(store->operands[1]) : NULL;
    for (int i = 0; extreme && (extreme->op == OP_MIN || extreme->op == OP_MAX) && i < 2; i++)
        if (value_is_same_place(extreme->operands[i], store))
            update->choice = extreme->operands[i];
    add_load(update, graph, update->choice);
}

static bool writes(const struct loop_flow *flow, const struct code *code)
{
    return (flow->from.is_write && is_same_code(&flow->from.code, code)) ||
           (flow->to.is_write && is_same_code(&flow->to.code, code));
}

static void add_peeks(struct loop_inquiry *inquiry, struct update *update, const GPtrArray *group)
{
    const GPtrArray *seen =
        machine_sightings_of_loop(inquiry->library->machine, inquiry->verdict->loop);
    for (guint i = 0; i < group->len && !update->has_failed; i++) {
        for (guint j = 0; seen && j < seen->len; j++) {
            const struct dep_sighting *peek = seen->pdata[j];
            if (peek->kind != SIGHTING_PEEK)
                continue;
            struct code writer = loop_code_in(inquiry->profile, peek->numbers[1], peek->numbers[2]);
            struct code reader = loop_code_in(inquiry->profile, peek->numbers[3], peek->numbers[4]);
            if (writes(group->pdata[i], &writer))
                add_read(inquiry, update, &reader);
        }
        FOR_EACH_ITEM (const struct loop_flow, flow, inquiry->flows)
            if (is_in_own_frame(flow->row) && flow->row->kind == DEP_RAW && flow->from.is_inside &&
                flow->to.is_inside && writes(group->pdata[i], &flow->from.code))
                add_read(inquiry, update, &flow->to.code);
    }
}

/* In `m = std::max(m, x)`, the load of the result stands for what the callee reads. */
static bool is_choice(const struct loop_inquiry *inquiry, const struct loop_flow *flow)
{
    const struct flow_end *read = flow->from.is_write ? &flow->to : &flow->from;
    return !read->is_write && flow->row->from == flow->row->to &&
           idioms_is_choice(inquiry->library->machine, read->code.function);
}

/* REDUCE_NONE unless every access of the group is part of an update by one operation. */
static struct reduction find_reduction(struct loop_inquiry *inquiry, const GPtrArray *group)
{
    g_autoptr(GHashTable) stores = g_hash_table_new(NULL, NULL);
    struct update update = { .stores = stores };
    for (guint i = 0; i < group->len; i++) {
        const struct loop_flow *flow = group->pdata[i];
        if (is_choice(inquiry, flow))
            add_choice(inquiry, &update, flow->from.is_write ? &flow->from.code : &flow->to.code);
    }
    for (guint i = 0; i < group->len && !update.has_failed; i++) {
        const struct loop_flow *flow = group->pdata[i];
        update.has_failed |= (flow->row->flags & FLOW_OF_RELEASE) != 0;
        if (flow->row->kind != DEP_WAW && !is_choice(inquiry, flow))
            add_read(inquiry, &update, flow->from.is_write ? &flow->to.code : &flow->from.code);
    }
    add_peeks(inquiry, &update, group);
    for (guint i = 0; i < 2 * group->len && !update.has_failed; i++) {
        const struct loop_flow *flow = group->pdata[i / 2];
        const struct flow_end *end = i % 2 ? &flow->to : &flow->from;
        const struct value_graph *graph = NULL;
        update.has_failed =
            end->is_write &&
            !g_hash_table_contains(
                stores, value_library_access(inquiry->library, &end->code, true, &graph));
    }
    return update.has_failed ? (struct reduction){ REDUCE_NONE } : update.all;
}

static const char *name_at(const struct loop_inquiry *inquiry, uint64_t depth_bytes)
{
    return locals_name(inquiry->profile, inquiry->verdict->function, depth_bytes);
}

/* Whether the loop itself takes the variable's address, which would be that of a private copy. */
static bool takes_address(const struct loop_inquiry *inquiry, const struct flow_row *row)
{
    const struct value_graph *graph = inquiry->scope.graph;
    const char *name = name_at(inquiry, row->depth_bytes);
    for (guint i = 0; i < graph->values->len; i++) {
        const struct value *value = value_at(graph->values, i);
        uint64_t offset = 0;
        if (value->op != OP_PUT || !loop_has_block(&inquiry->scope, value->block) ||
            graph->machine->units[value->variable].roles & UNIT_STACK_POINTER ||
            !value_is_from_frame(value, &offset))
            continue;
        uint64_t depth_bytes = graph->machine->return_bytes - offset;
        if (name ? !g_strcmp0(name, name_at(inquiry, depth_bytes))
                 : depth_bytes - row->depth_bytes < MAX_TEMPORARY_BYTES)
            return true;
    }
    return false;
}

/* What reads a local array or object outside the iteration that wrote it. */
struct reach {
    bool is_read_within;
    bool is_read_before;
    bool is_read_after;
};

static struct reach reach_of(const struct loop_inquiry *inquiry, const struct loop_flow *carried,
                             const char *name)
{
    const struct machine_graph *code = inquiry->scope.graph->code;
    struct reach reach = { false };
    FOR_EACH_ITEM (const struct loop_flow, flow, inquiry->flows) {
        const struct flow_row *row = flow->row;
        if (row->kind != DEP_RAW || !is_in_own_frame(row) || flow->is_carried ||
            (name ? g_strcmp0(name, name_at(inquiry, row->depth_bytes)) != 0
                  : !writes(carried, &flow->from.code) ||
                        (!flow->from.is_own && row->depth_bytes != carried->row->depth_bytes)))
            continue;
        const struct code *head =
            row->loop
                ? &profile_dep_statement(inquiry->profile,
                                         profile_dep_loop(inquiry->profile, row->loop - 1)->head)
                       ->start
                : NULL;
        bool is_between_runs =
            head && !loop_has_block(&inquiry->scope, machine_block_at(code, head));
        reach.is_read_before |= flow->to.is_inside && (!flow->from.is_inside || is_between_runs);
        reach.is_read_after |= flow->from.is_inside && (!flow->to.is_inside || is_between_runs);
        reach.is_read_within |= flow->from.is_inside && flow->to.is_inside;
    }
    return reach;
}

static enum loop_role role_of_overwritten(struct loop_inquiry *inquiry,
                                          const struct loop_flow *flow)
{
    const struct flow_row *row = flow->row;
    if (!is_in_own_frame(row) || row->flags & FLOW_EXPOSED)
        return ROLE_COPY;
    const struct value_graph *graph = NULL;
    const struct value *store =
        flow->to.is_own ? value_library_access(inquiry->library, &flow->to.code, true, &graph)
                        : NULL;
    bool is_named = store && (store->op == VALUE_ASSIGN ||
                              value_is_from_frame(store->operands[0], &(uint64_t){ 0 }));
    bool is_indexed = store && store->op == OP_STORE && !store->operands[0]->is_fixed;
    const char *name = name_at(inquiry, row->depth_bytes);
    struct reach reach = reach_of(inquiry, flow, name);
    if (reach.is_read_after || (is_indexed && (!name || !reach.is_read_within)) ||
        (!is_named && !takes_address(inquiry, row)))
        return ROLE_COPY;
    return reach.is_read_before ? ROLE_FIRSTPRIVATE : ROLE_PRIVATE;
}

static void judge_group(struct loop_inquiry *inquiry, const GPtrArray *group)
{
    bool has_flow_of_values = false;
    bool moves = false;
    for (guint i = 0; i < group->len; i++) {
        const struct flow_row *row = ((const struct loop_flow *)group->pdata[i])->row;
        has_flow_of_values |= row->kind == DEP_RAW;
        moves |= (row->flags & FLOW_MOVES) != 0;
    }
    struct reduction reduction =
        has_flow_of_values ? find_reduction(inquiry, group) : (struct reduction){ REDUCE_NONE };
    for (guint i = 0; i < group->len; i++) {
        const struct loop_flow *flow = group->pdata[i];
        const struct flow_row *row = flow->row;
        bool is_release = row->flags & FLOW_OF_RELEASE;
        if (has_flow_of_values && row->kind != DEP_RAW && !is_in_own_frame(row))
            continue;
        enum loop_role role = reduction.op && !moves ? ROLE_REDUCTION
                              : row->kind == DEP_RAW || is_release
                                  ? ROLE_CARRIED
                                  : role_of_overwritten(inquiry, flow);
        if (reduction.op && row->kind != DEP_RAW)
            continue;
        struct loop_fact fact = loop_fact_of_row(inquiry->profile, row, role);
        fact.op = reduction.op;
        fact.is_floating = reduction.is_floating;
        fact.is_unsigned = reduction.is_unsigned;
        fact.is_indirect =
            role == ROLE_REDUCTION && !(is_in_own_frame(row) && takes_address(inquiry, row));
        g_array_append_val(inquiry->verdict->facts, fact);
    }
}

/* A clause is for a whole variable, so it must suit the other fields or elements too. */
static void widen_to_variable(const struct loop_inquiry *inquiry, struct loop_fact *fact)
{
    const struct dep_place *place = &fact->place;
    if (fact->role != ROLE_PRIVATE && fact->role != ROLE_LASTPRIVATE)
        return;
    if (place->kind == PLACE_GLOBAL && (place->offset || place->block_bytes))
        fact->role = ROLE_COPY;
    const char *name = place->kind == PLACE_FRAME ? name_at(inquiry, place->offset) : NULL;
    if (!name || (g_strcmp0(name, name_at(inquiry, place->offset + 1)) != 0 &&
                  g_strcmp0(name, name_at(inquiry, place->offset - place->size_bytes)) != 0))
        return;
    struct reach reach = reach_of(inquiry, NULL, name);
    fact->role = reach.is_read_after || fact->role == ROLE_LASTPRIVATE ? ROLE_COPY
                 : reach.is_read_before                                ? ROLE_FIRSTPRIVATE
                                                                       : ROLE_PRIVATE;
}

void loop_memory_study(struct loop_inquiry *inquiry)
{
    FOR_EACH_ITEM (struct loop_fact, fact, inquiry->verdict->facts)
        widen_to_variable(inquiry, fact);
    FOR_EACH_ITEM (struct loop_flow, flow, inquiry->flows) {
        if (flow->is_explained || !flow->is_carried)
            continue;
        g_autoptr(GPtrArray) group = take_group(inquiry, flow);
        judge_group(inquiry, group);
    }
}
