#include "shell/query/loop_inquiry.h"

#include "shell/query/value_idioms.h"
#include "shell/query/value_study.h"

const struct value_graph *value_library_get(struct value_library *library,
                                            const struct machine_graph *code)
{
    struct value_graph *graph = g_hash_table_lookup(library->graphs, code);
    if (!graph)
        g_hash_table_insert(library->graphs, (void *)code,
                            graph = value_study(library->machine, code));
    return graph;
}

static bool is_store(const struct value *access)
{
    return access->op == OP_STORE || access->op == VALUE_ASSIGN;
}

/* Of several, the one to `variable` if there is such a one. */
static const struct value *find_access(const struct value_graph *graph, const struct code *code,
                                       bool is_write, uint32_t variable)
{
    uint32_t block = machine_block_at(graph->code, code);
    if (block == NO_BLOCK_NUMBER || graph->has_failed)
        return NULL;
    const GPtrArray *accesses = graph->blocks[block].accesses;
    const struct value *found = NULL;
    guint n_found = 0;
    for (guint i = 0; i < accesses->len; i++) {
        const struct value *access = value_at(accesses, i);
        if (access->at != code->offset || is_store(access) != is_write)
            continue;
        if (variable != NO_VARIABLE && access->variable == variable)
            return access;
        found = access;
        n_found++;
    }
    return n_found == 1 ? found : NULL;
}

const struct value *value_library_access(struct value_library *library, const struct code *code,
                                         bool is_write, const struct value_graph **graph)
{
    const struct machine_graph *each = NULL;
    for (guint i = 0; (each = machine_graph(library->machine, code->function, i)); i++) {
        if (machine_block_at(each, code) == NO_BLOCK_NUMBER)
            continue;
        *graph = value_library_get(library, each);
        return find_access(*graph, code, is_write, NO_VARIABLE);
    }
    return NULL;
}

static struct flow_end end_of(const struct loop_inquiry *inquiry, uint32_t statement,
                              uint32_t inner, uint32_t at_bytes, bool is_write)
{
    const struct code *start = &profile_dep_statement(inquiry->profile, statement)->start;
    return (struct flow_end){
        loop_code_in(inquiry->profile, inner, at_bytes), is_write, statement == inner,
        loop_has_block(&inquiry->scope, machine_block_at(inquiry->scope.graph->code, start)),
        NO_VARIABLE
    };
}

/* What `std::max` reads counts as read by the load of its result. */
static bool is_read_by_choice(const struct loop_inquiry *inquiry, const struct flow_end *end,
                              uint32_t variable)
{
    const struct value_graph *graph = inquiry->scope.graph;
    if (end->is_write || variable == NO_VARIABLE ||
        !idioms_is_choice(graph->machine, end->code.function))
        return false;
    bool has_any = false;
    for (uint32_t block = 0; block < graph->code->n_blocks; block++) {
        const struct value *call = graph->blocks[block].call;
        if (!call || call->number != end->code.function || !inquiry->scope.has_block[block])
            continue;
        const GArray *next = graph->blocks[block].targets;
        const GPtrArray *accesses =
            next->len == 1 ? graph->blocks[g_array_index(next, uint32_t, 0)].accesses : NULL;
        if (!accesses || accesses->len < 2 ||
            value_at(accesses, 0)->at != value_at(accesses, 1)->at)
            return false;
        has_any |= value_at(accesses, 0)->variable == variable ||
                   value_at(accesses, 1)->variable == variable;
    }
    return has_any;
}

static void name_cell(const struct loop_inquiry *inquiry, struct flow_end *end,
                      const struct flow_end *other)
{
    const struct value *access =
        end->is_own ? find_access(inquiry->scope.graph, &end->code, end->is_write, other->variable)
                    : NULL;
    end->variable = access                                             ? access->variable
                    : is_read_by_choice(inquiry, end, other->variable) ? other->variable
                                                                       : NO_VARIABLE;
}

static void note_sharing(struct loop_scope *scope, const struct flow_end *named,
                         const struct flow_end *other)
{
    if (named->variable != NO_VARIABLE && other->variable != named->variable && other->is_inside)
        scope->sharings[named->variable - MAX_UNITS] |=
            other->is_write ? SHARED_WRITTEN : SHARED_READ;
}

static void note_change(struct loop_inquiry *inquiry, const struct flow_end *end,
                        const struct flow_end *other)
{
    if (end->is_own && !end->is_write && end->is_inside && other->is_inside)
        g_hash_table_add(inquiry->scope.changing_loads,
                         (void *)find_access(inquiry->scope.graph, &end->code, false, NO_VARIABLE));
}

static void add_flow(struct loop_inquiry *inquiry, const struct flow_row *row)
{
    struct loop_flow flow = {
        row, end_of(inquiry, row->from, row->inner_from, row->from_bytes, row->kind != DEP_WAR),
        end_of(inquiry, row->to, row->inner_to, row->to_bytes, row->kind != DEP_RAW),
        row->loop == inquiry->verdict->loop + 1
    };
    if (row->flags & FLOW_OF_ORDER ||
        (!flow.is_carried && !flow.from.is_inside && !flow.to.is_inside))
        return;
    /* Other rows have only an example of their instructions. */
    if (row->loop || row->through == THROUGH_LOCAL || row->through == THROUGH_FRAME) {
        name_cell(inquiry, &flow.from, &flow.to);
        name_cell(inquiry, &flow.to, &flow.from);
        name_cell(inquiry, &flow.from, &flow.to);
        note_sharing(&inquiry->scope, &flow.from, &flow.to);
        note_sharing(&inquiry->scope, &flow.to, &flow.from);
    }
    if (flow.is_carried) {
        note_change(inquiry, &flow.from, &flow.to);
        note_change(inquiry, &flow.to, &flow.from);
    }
    g_array_append_val(inquiry->flows, flow);
}

void loop_inquiry_init(struct loop_inquiry *inquiry, struct value_library *library,
                       const struct value_graph *graph, uint32_t header, const GPtrArray *rows,
                       struct loop_verdict *verdict)
{
    *inquiry = (struct loop_inquiry){ library->machine->profile, library,
                                      .flows = g_array_new(FALSE, FALSE, sizeof(struct loop_flow)),
                                      .verdict = verdict };
    loop_scope_init(&inquiry->scope, graph, header);
    for (guint i = 0; rows && i < rows->len; i++)
        add_flow(inquiry, rows->pdata[i]);
}

void loop_inquiry_clear(struct loop_inquiry *inquiry)
{
    loop_scope_clear(&inquiry->scope);
    g_array_unref(inquiry->flows);
}
