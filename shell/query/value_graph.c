#include "shell/query/value_graph.h"

#include "shell/base/arrays.h"
#include "shell/base/pair_map.h"
#include "shell/profile/locals.h"

enum {
    MAX_VALUES = 1 << 20,
};

static void *key_of(uint32_t block, uint32_t variable)
{
    return GSIZE_TO_POINTER((uint64_t)block << 32 | variable);
}

static void free_value(void *item)
{
    struct value *value = item;
    g_free(value->operands);
    g_clear_pointer(&value->users, g_ptr_array_unref);
    g_free(value);
}

struct value *value_add(struct value_graph *graph, const struct value *like, unsigned op,
                        uint32_t n_operands, struct value *const *operands)
{
    struct value *value = g_new(struct value, 1);
    *value = (struct value){ op,
                             like->width,
                             like->is_floating,
                             like->is_unsigned,
                             graph->values->len,
                             like->block,
                             like->at,
                             .variable = NO_VARIABLE,
                             .n_operands = n_operands,
                             .operands = g_memdup2(operands, n_operands * sizeof(void *)) };
    g_ptr_array_add(graph->values, value);
    graph->has_failed |= graph->values->len > MAX_VALUES;
    return value;
}

static struct value *add_holder(struct value_graph *graph, uint32_t block, uint32_t variable,
                                unsigned op)
{
    uint64_t at = block == NO_BLOCK_NUMBER ? 0 : graph->code->blocks[block].start;
    struct value *value = value_add(
        graph, &(struct value){ .width = UNIT_BYTES, .block = block, .at = at }, op, 0, NULL);
    value->variable = variable;
    return value;
}

static struct value *read_start(struct value_graph *graph, uint32_t block, uint32_t variable)
{
    struct value *value = g_hash_table_lookup(graph->starts, key_of(block, variable));
    if (value)
        return value;
    bool is_outside = block == NO_BLOCK_NUMBER;
    value = add_holder(graph, block, variable, is_outside ? VALUE_ENTRY : VALUE_MEETING);
    g_hash_table_insert(graph->starts, key_of(block, variable), value);
    if (!is_outside) {
        g_ptr_array_add(graph->unfilled, value);
        g_ptr_array_add(graph->blocks[block].meetings, value);
    }
    return value;
}

struct value *value_read(struct value_graph *graph, uint32_t block, uint32_t variable)
{
    return g_hash_table_lookup(graph->ends, key_of(block, variable))
               ?: read_start(graph, block, variable);
}

void value_write(struct value_graph *graph, struct value *value)
{
    g_hash_table_insert(graph->ends, key_of(value->block, value->variable), value);
}

static const struct habits *habits_at(const struct value_graph *graph, uint32_t block)
{
    return habits_of(graph->machine, graph->code->blocks[block].callee);
}

/* NULL if the block leaves the variable alone. */
static struct value *find_end(struct value_graph *graph, uint32_t block, uint32_t variable)
{
    struct value *value = g_hash_table_lookup(graph->ends, key_of(block, variable));
    struct value *call = graph->blocks[block].call;
    if (!call || variable >= MAX_UNITS || habits_at(graph, block)->keeps[variable] ||
        (value && value->op == VALUE_RESULT))
        return value;
    value = value_add(graph, call, VALUE_RESULT, 1, &call);
    value->variable = variable;
    value_write(graph, value);
    return value;
}

static struct value *read_end(struct value_graph *graph, uint32_t block, uint32_t variable)
{
    for (uint32_t n_left = graph->code->n_blocks; block != NO_BLOCK_NUMBER && n_left; n_left--) {
        struct value *value = find_end(graph, block, variable);
        if (value)
            return value;
        if (graph->blocks[block].sources->len != 1)
            break;
        block = g_array_index(graph->blocks[block].sources, uint32_t, 0);
    }
    return read_start(graph, block, variable);
}

static struct value *settled(struct value *value)
{
    struct value *last = value;
    while (last->same)
        last = last->same;
    if (value->same)
        value->same = last;
    return last;
}

void value_graph_settle(struct value_graph *graph)
{
    for (bool has_changed = !graph->has_failed; has_changed;) {
        has_changed = false;
        for (guint i = 0; i < graph->values->len; i++) {
            struct value *value = value_at(graph->values, i);
            struct value *only = NULL;
            bool is_trivial = value->op == VALUE_MEETING && !value->same;
            for (uint32_t j = 0; j < value->n_operands; j++) {
                struct value *operand = value->operands[j] = settled(value->operands[j]);
                is_trivial &= operand == value || !only || operand == only;
                only = operand == value ? only : operand;
            }
            if (is_trivial && only) {
                value->same = only;
                has_changed = true;
            }
        }
    }
}

void value_graph_connect(struct value_graph *graph)
{
    while (graph->unfilled->len && !graph->has_failed) {
        struct value *meeting = g_ptr_array_steal_index(graph->unfilled, graph->unfilled->len - 1);
        const GArray *sources = graph->blocks[meeting->block].sources;
        meeting->operands = g_new(struct value *, sources->len);
        FOR_EACH_ITEM (const uint32_t, source, sources)
            meeting->operands[meeting->n_operands++] = read_end(graph, *source, meeting->variable);
    }
    value_graph_settle(graph);
}

static void follow_register(struct value_graph *graph, struct value *value)
{
    uint32_t unit = (uint32_t)(value->number / UNIT_BYTES);
    value->number %= UNIT_BYTES;
    if (value->op == OP_GET) {
        value->op = value->number ? VALUE_PART : OP_MOVE;
        value->operands = g_new(struct value *, 1);
        value->operands[value->n_operands++] = value_read(graph, value->block, unit);
        return;
    }
    bool is_vector = graph->machine->units[unit].roles & UNIT_FLOATING;
    if (value->number || value->width < (is_vector ? UNIT_BYTES : sizeof(uint32_t))) {
        struct value *parts[] = { value_read(graph, value->block, unit), value->operands[0] };
        value->operands[0] = value_add(graph, value, OP_JOIN, 2, parts);
        value->operands[0]->number = value->number;
        value->width = UNIT_BYTES;
        value->number = 0;
    }
    value->variable = unit;
    value_write(graph, value);
}

/* Unoptimised code loads an argument just before the call, and does nothing else with it. */
static bool is_left_over(const struct value_graph *graph, const struct value *held, uint32_t block)
{
    if (graph->is_optimised)
        return false;
    if (held->op != OP_PUT || held->block != block)
        return true;
    const struct value *source = held;
    while (value_is_copy(source) || source->op == OP_JOIN)
        source = source->operands[source->op == OP_JOIN];
    return source->last_use > held->at;
}

static enum reading reading_of_return(const struct value_graph *graph, uint32_t unit,
                                      unsigned results)
{
    unsigned roles = graph->machine->units[unit].roles;
    if (!(results & (roles & UNIT_FLOATING ? RESULT_FLOATING : RESULT_INTEGER)))
        return READS_NOT;
    if (roles & UNIT_RESULT)
        return results == RESULT_ANY && graph->is_optimised ? READS_PERHAPS : READS_SURELY;
    return roles & UNIT_SECOND_RESULT && results & RESULT_SECOND ? READS_PERHAPS : READS_NOT;
}

static void add_departure(struct value_graph *graph, uint32_t block, unsigned results)
{
    const struct machine_block *code = &graph->code->blocks[block];
    bool returns = code->flags & BLOCK_RETURNS;
    const struct habits *habits = habits_at(graph, block);
    struct value *operands[64];
    uint32_t n_operands = 0;
    uint64_t doubtful = 0;
    for (uint32_t unit = 0; unit < graph->machine->n_units && n_operands < G_N_ELEMENTS(operands);
         unit++) {
        enum reading reading =
            returns ? reading_of_return(graph, unit, results) : habits->reads[unit];
        struct value *held = reading ? value_read(graph, block, unit) : NULL;
        if (!held || (reading == READS_PERHAPS && is_left_over(graph, held, block)))
            continue;
        doubtful |= (uint64_t)(reading == READS_PERHAPS) << n_operands;
        operands[n_operands++] = held;
    }
    struct value *departure =
        value_add(graph, &(struct value){ .width = UNIT_BYTES, .block = block, .at = code->last },
                  code->flags & BLOCK_CALLS ? VALUE_CALL : VALUE_RETURN, n_operands, operands);
    departure->doubtful = doubtful;
    departure->number = code->callee;
    if (departure->op != VALUE_CALL)
        return;
    graph->blocks[block].call = departure;
    for (uint32_t unit = 0; unit < graph->machine->n_units; unit++) {
        if (!(graph->machine->units[unit].roles & UNIT_STACK_POINTER))
            continue;
        struct value *terms[] = { value_read(graph, block, unit),
                                  value_add(graph, departure, OP_CONSTANT, 0, NULL) };
        terms[1]->width = sizeof(uint64_t);
        terms[1]->number = graph->machine->return_bytes;
        struct value *raised = value_add(graph, departure, OP_ADD, 2, terms);
        raised->variable = unit;
        value_write(graph, raised);
    }
}

static void note_uses(const struct value *user)
{
    for (uint32_t i = 0; !value_is_copy(user) && user->op != OP_GET && i < user->n_operands; i++) {
        struct value *source = user->operands[i];
        while (value_is_copy(source) || source->op == OP_JOIN)
            source = source->operands[source->op == OP_JOIN];
        source->last_use = user->at;
    }
}

static void read_block(struct value_graph *graph, uint32_t number, unsigned results)
{
    const struct machine_block *code = &graph->code->blocks[number];
    struct value_block *block = &graph->blocks[number];
    g_autoptr(GPtrArray) made = g_ptr_array_new();
    struct cursor in = code->operations;
    struct machine_operation each;
    while (!graph->has_failed && machine_read_operation(code, &in, made->len, &each)) {
        struct value *operands[MAX_OPERANDS];
        for (unsigned i = 0; i < each.n_operands; i++)
            operands[i] = value_at(made, each.operands[i]);
        struct value like = {
            0, each.width, each.is_floating, each.is_unsigned, .block = number, .at = each.at
        };
        struct value *value = value_add(graph, &like, each.op, each.n_operands, operands);
        value->number = each.number;
        g_ptr_array_add(made, value);
        note_uses(value);
        if (each.op == OP_GET || each.op == OP_PUT)
            follow_register(graph, value);
        else if (each.op == OP_LOAD || each.op == OP_STORE)
            g_ptr_array_add(block->accesses, value);
        else if (each.op == OP_BRANCH)
            block->branch = value;
    }
    graph->has_failed |= in.is_bad;
    if (code->flags & (BLOCK_CALLS | BLOCK_RETURNS | BLOCK_TAIL_CALLS) ||
        (code->flags & BLOCK_JUMPS_BY_TABLE && !code->taken->len))
        add_departure(graph, number, results);
}

static uint32_t only_target(const struct machine_block *block)
{
    return block->targets->len == 1 && !(block->flags & BLOCK_CALLS)
               ? g_array_index(block->targets, uint32_t, 0)
               : NO_BLOCK_NUMBER;
}

/* The arm of `m = x > m ? x : m` that keeps m has not run if x only rose, and yet says what the
 * other does. */
static void include_other_arm(struct value_graph *graph, const struct machine_block *fork)
{
    if (!fork->has_run || fork->targets->len != 2)
        return;
    const uint32_t *arms = (const uint32_t *)(const void *)fork->targets->data;
    const struct machine_block *blocks = graph->code->blocks;
    for (int i = 0; i < 2; i++) {
        uint32_t join = only_target(&blocks[arms[i]]);
        if (blocks[arms[!i]].has_run && join != NO_BLOCK_NUMBER &&
            join == only_target(&blocks[arms[!i]]) && blocks[join].has_run)
            graph->blocks[arms[i]].is_included = true;
    }
}

/* Optimised code may jump into the middle of a loop. That only cuts its first iteration short, so
 * it counts as a jump to the header. */
static uint32_t entry_for(const struct value_graph *graph, uint32_t from, uint32_t to)
{
    const struct machine_graph *code = graph->code;
    uint32_t header = code->blocks[to].header;
    return graph->is_optimised && header != NO_BLOCK_NUMBER && graph->blocks[header].is_included &&
                   !machine_is_in_loop(code, from, header)
               ? header
               : to;
}

static void add_edges(struct value_graph *graph, uint32_t from, const GArray *targets)
{
    FOR_EACH_ITEM (const uint32_t, target, targets) {
        uint32_t to = entry_for(graph, from, *target);
        GArray *sources = graph->blocks[to].sources;
        if (!graph->blocks[*target].is_included ||
            (sources->len && g_array_index(sources, uint32_t, sources->len - 1) == from))
            continue;
        g_array_append_val(sources, from);
        g_array_append_val(graph->blocks[from].targets, to);
    }
}

/* Where the analysis has not seen the function begin or return, what it did before its loops or
 * will do after them may be any of its code. */
static void include_unseen(struct value_graph *graph)
{
    const struct machine_graph *code = graph->code;
    bool has_ended = false;
    for (uint32_t i = 0; i < code->n_blocks; i++)
        has_ended |=
            code->blocks[i].has_run && code->blocks[i].flags & (BLOCK_RETURNS | BLOCK_TAIL_CALLS);
    for (uint32_t i = 0; i < code->n_blocks && !(has_ended && code->blocks[0].has_run); i++) {
        uint32_t header = code->blocks[i].header;
        graph->blocks[i].is_included |=
            header == NO_BLOCK_NUMBER || !code->blocks[header].has_run || !code->blocks[0].has_run;
        graph->is_partly_seen = true;
    }
}

static void lay_out(struct value_graph *graph)
{
    const struct machine_graph *code = graph->code;
    for (uint32_t i = 0; i < code->n_blocks; i++)
        graph->blocks[i] = (struct value_block){ code->blocks[i].has_run,
                                                 g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                                 g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                                 g_ptr_array_new(), g_ptr_array_new() };
    for (uint32_t i = 0; i < code->n_blocks; i++)
        include_other_arm(graph, &code->blocks[i]);
    include_unseen(graph);
    for (uint32_t i = 0; i < code->n_blocks; i++) {
        if (!graph->blocks[i].is_included)
            continue;
        /* What follows a call that has not returned may be anything. */
        if (graph->is_partly_seen ||
            !(code->blocks[i].flags & (BLOCK_CALLS | BLOCK_JUMPS_BY_TABLE)))
            add_edges(graph, i, code->blocks[i].targets);
        add_edges(graph, i, code->blocks[i].taken);
    }
    for (uint32_t i = 0, outside = NO_BLOCK_NUMBER; i < code->n_blocks; i++)
        if (!graph->blocks[i].sources->len || (code->blocks[i].is_entered && !i))
            g_array_append_val(graph->blocks[i].sources, outside);
}

struct value_graph *value_graph_new(struct machine *machine, const struct machine_graph *code)
{
    struct value_graph *graph = g_new(struct value_graph, 1);
    *graph = (struct value_graph){
        machine,
        code,
        locals_are_optimised(machine->profile, code->start.function),
        .blocks = g_new(struct value_block, code->n_blocks),
        .values = g_ptr_array_new_with_free_func(free_value),
        .cells = g_array_new(FALSE, FALSE, sizeof(struct fixed_cell)),
        .ends = pair_map_new(),
        .starts = pair_map_new(),
        .unfilled = g_ptr_array_new(),
    };
    lay_out(graph);
    unsigned results = habits_results(machine, code);
    for (uint32_t i = 0; i < code->n_blocks; i++)
        if (graph->blocks[i].is_included)
            read_block(graph, i, results);
    value_graph_connect(graph);
    return graph;
}

void value_graph_free(struct value_graph *graph)
{
    for (uint32_t i = 0; i < graph->code->n_blocks; i++) {
        g_array_unref(graph->blocks[i].sources);
        g_array_unref(graph->blocks[i].targets);
        g_ptr_array_unref(graph->blocks[i].accesses);
        g_ptr_array_unref(graph->blocks[i].meetings);
    }
    g_free(graph->blocks);
    g_ptr_array_unref(graph->values);
    g_array_unref(graph->cells);
    g_hash_table_unref(graph->ends);
    g_hash_table_unref(graph->starts);
    g_ptr_array_unref(graph->unfilled);
    g_free(graph);
}
