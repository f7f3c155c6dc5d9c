#include "shell/query/machine_code.h"

#include "shell/base/arrays.h"

enum {
    MAX_NESTING = 64
};

static void free_graph(void *item)
{
    struct machine_graph *graph = item;
    for (uint32_t i = 0; i < graph->n_blocks; i++) {
        g_array_unref(graph->blocks[i].targets);
        g_array_unref(graph->blocks[i].taken);
    }
    g_free(graph->blocks);
    g_free(graph);
}

static void free_machine(void *item)
{
    struct machine *machine = item;
    g_hash_table_unref(machine->graphs_of);
    g_hash_table_unref(machine->graph_sightings);
    g_hash_table_unref(machine->loop_sightings);
    g_hash_table_unref(machine->decoded);
    g_hash_table_unref(machine->habits);
    g_free(machine);
}

static GHashTable *new_lists(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static void add_to_list(GHashTable *lists, uint32_t key, const void *item)
{
    GPtrArray *list = g_hash_table_lookup(lists, GUINT_TO_POINTER(key));
    if (!list)
        g_hash_table_insert(lists, GUINT_TO_POINTER(key), list = g_ptr_array_new());
    g_ptr_array_add(list, (void *)item);
}

static void file_sighting(struct machine *machine, const struct dep_sighting *sighting)
{
    const uint32_t *numbers = sighting->numbers;
    if (sighting->kind == SIGHTING_UNIT) {
        machine->units[numbers[0]] = (struct machine_unit){ numbers[1] - 1, numbers[2] };
        machine->n_units = MAX(machine->n_units, numbers[0] + 1);
        machine->return_bytes |= numbers[3];
        return;
    }
    bool is_of_graph = sighting->kind == SIGHTING_EDGE || sighting->kind == SIGHTING_CALLEE;
    add_to_list(is_of_graph ? machine->graph_sightings : machine->loop_sightings, numbers[0],
                sighting);
}

struct machine *machine_of(const struct profile *profile)
{
    GData **derived = (GData **)&(profile->recorded ?: profile)->derived;
    struct machine *machine = g_datalist_get_data(derived, "machine");
    if (!machine || machine->n_sightings != profile->dep_sightings->len ||
        machine->n_graphs != profile->dep_graphs->len) {
        machine = g_new(struct machine, 1);
        *machine = (struct machine){
            .graphs_of = new_lists(),
            .graph_sightings = new_lists(),
            .loop_sightings = new_lists(),
            .decoded = g_hash_table_new_full(NULL, NULL, NULL, free_graph),
            .habits = g_hash_table_new_full(NULL, NULL, NULL, g_free),
            .n_sightings = profile->dep_sightings->len,
            .n_graphs = profile->dep_graphs->len,
        };
        for (guint i = 0; i < machine->n_graphs; i++)
            add_to_list(machine->graphs_of,
                        g_array_index(profile->dep_graphs, struct dep_graph, i).start.function,
                        GUINT_TO_POINTER(i));
        FOR_EACH_ITEM (const struct dep_sighting, sighting, profile->dep_sightings)
            file_sighting(machine, sighting);
        g_datalist_set_data_full(derived, "machine", machine, free_machine);
    }
    machine->profile = profile;
    return machine;
}

static struct machine_block read_block(const struct profile *profile, struct cursor *in,
                                       const struct machine_graph *graph, uint32_t n_blocks)
{
    struct machine_block block = { graph->start.offset + cursor_index(in, UINT32_MAX),
                                   .outer = NO_BLOCK_NUMBER, .callee = NO_CALLEE };
    block.last = block.start + cursor_index(in, UINT32_MAX);
    block.flags = cursor_index(in, UINT32_MAX);
    block.header = cursor_index(in, n_blocks + 1) - 1;
    if (block.header == graph->n_blocks) {
        block.loop = cursor_index(in, profile->dep_loops->len);
        block.outer = cursor_index(in, n_blocks + 1) - 1;
    }
    block.targets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    block.taken = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t n_left = cursor_index(in, MAX_GRAPH_BLOCKS); n_left && !in->is_bad; n_left--) {
        uint32_t target = cursor_index(in, n_blocks);
        g_array_append_val(block.targets, target);
    }
    block.operations = cursor_bytes(in);
    return block;
}

static bool is_header(const struct machine_graph *graph, uint32_t block)
{
    return block == NO_BLOCK_NUMBER || graph->blocks[block].header == block;
}

static void add_sighting(struct machine_graph *graph, const struct dep_sighting *sighting)
{
    uint32_t first = sighting->numbers[1];
    uint32_t second = sighting->numbers[2];
    if (sighting->kind == SIGHTING_CALLEE && first < graph->n_blocks) {
        uint32_t *callee = &graph->blocks[first].callee;
        *callee = *callee == NO_CALLEE ? second : MANY_CALLEES;
    }
    if (sighting->kind != SIGHTING_EDGE || first > graph->n_blocks || second > graph->n_blocks)
        return;
    if (first) {
        graph->blocks[first - 1].has_run = true;
        graph->blocks[first - 1].is_left |= !second;
    }
    if (second--) {
        graph->blocks[second].has_run = true;
        graph->blocks[second].is_entered |= !first;
        if (first)
            g_array_append_val(graph->blocks[first - 1].taken, second);
    }
}

static struct machine_graph *decode(const struct machine *machine, guint number)
{
    const struct dep_graph *row =
        &g_array_index(machine->profile->dep_graphs, struct dep_graph, number);
    struct cursor in = row->blocks;
    uint32_t n_blocks = cursor_index(&in, MAX_GRAPH_BLOCKS + 1);
    struct machine_graph *graph = g_new(struct machine_graph, 1);
    *graph = (struct machine_graph){ row->start, 0, g_new(struct machine_block, n_blocks) };
    for (; graph->n_blocks < n_blocks && !in.is_bad; graph->n_blocks++)
        graph->blocks[graph->n_blocks] = read_block(machine->profile, &in, graph, n_blocks);
    for (uint32_t i = 0; i < n_blocks && !in.is_bad; i++)
        if (!is_header(graph, graph->blocks[i].header) || !is_header(graph, graph->blocks[i].outer))
            cursor_reject(&in);
    if (in.is_bad) {
        free_graph(graph);
        return g_memdup2(&(struct machine_graph){ row->start }, sizeof *graph);
    }
    const GPtrArray *seen = g_hash_table_lookup(machine->graph_sightings, GUINT_TO_POINTER(number));
    for (guint i = 0; seen && i < seen->len; i++)
        add_sighting(graph, seen->pdata[i]);
    return graph;
}

const struct machine_graph *machine_graph(struct machine *machine, uint32_t function, guint index)
{
    const GPtrArray *numbers = g_hash_table_lookup(machine->graphs_of, GUINT_TO_POINTER(function));
    if (!numbers || index >= numbers->len)
        return NULL;
    void *key = numbers->pdata[index];
    struct machine_graph *graph = g_hash_table_lookup(machine->decoded, key);
    if (!graph)
        g_hash_table_insert(machine->decoded, key, graph = decode(machine, GPOINTER_TO_UINT(key)));
    return graph;
}

const GPtrArray *machine_sightings_of_loop(const struct machine *machine, uint32_t loop)
{
    return g_hash_table_lookup(machine->loop_sightings, GUINT_TO_POINTER(loop));
}

uint32_t machine_block_at(const struct machine_graph *graph, const struct code *code)
{
    if (!graph->n_blocks || code->object != graph->start.object ||
        code->offset < graph->blocks[0].start ||
        code->offset > graph->blocks[graph->n_blocks - 1].last)
        return NO_BLOCK_NUMBER;
    uint32_t block = 0;
    for (uint32_t n_left = graph->n_blocks; n_left > 1; n_left -= n_left / 2)
        block += graph->blocks[block + n_left / 2].start <= code->offset ? n_left / 2 : 0;
    return block;
}

bool machine_is_in_loop(const struct machine_graph *graph, uint32_t block, uint32_t header)
{
    uint32_t each = block == NO_BLOCK_NUMBER ? block : graph->blocks[block].header;
    for (int i = 0; i < MAX_NESTING && each != header && each != NO_BLOCK_NUMBER; i++)
        each = graph->blocks[each].outer;
    return each == header;
}

bool machine_read_operation(const struct machine_block *block, struct cursor *in, uint32_t index,
                            struct machine_operation *operation)
{
    static const uint8_t n_needed[N_MACHINE_OPS] = {
        [OP_PUT] = 1,  [OP_LOAD] = 1,    [OP_STORE] = 2,    [OP_MOVE] = 1,     [OP_CONVERT] = 1,
        [OP_JOIN] = 2, [OP_ADD] = 2,     [OP_SUBTRACT] = 2, [OP_MULTIPLY] = 2, [OP_AND] = 2,
        [OP_OR] = 2,   [OP_XOR] = 2,     [OP_MIN] = 2,      [OP_MAX] = 2,      [OP_NOT] = 1,
        [OP_LESS] = 2, [OP_COMPARE] = 2, [OP_SELECT] = 3,   [OP_BRANCH] = 1,
    };
    if (!cursor_has_more(in))
        return false;
    uint32_t kind = cursor_index(in, N_MACHINE_OPS * (MAX_OPERANDS + 1));
    uint32_t shape = cursor_index(in, 2 * SHAPE_UNSIGNED);
    *operation = (struct machine_operation){ kind / (MAX_OPERANDS + 1), shape % SHAPE_FLOATING,
                                             shape & SHAPE_FLOATING, shape & SHAPE_UNSIGNED,
                                             .n_operands = kind % (MAX_OPERANDS + 1) };
    operation->at = block->start + cursor_index(in, UINT32_MAX);
    operation->number = cursor_number(in);
    for (unsigned i = 0; i < operation->n_operands; i++)
        operation->operands[i] = index - 1 - cursor_index(in, index);
    enum machine_op op = operation->op;
    bool has_unit = op == OP_GET || op == OP_PUT;
    if (!operation->width || operation->width > UNIT_BYTES ||
        (op != OP_OTHER && op != OP_OBSCURE && operation->n_operands != n_needed[op]) ||
        (has_unit && operation->number >= (uint64_t)MAX_UNITS * UNIT_BYTES) ||
        (op == OP_JOIN && operation->number >= UNIT_BYTES))
        cursor_reject(in);
    return !in->is_bad;
}
