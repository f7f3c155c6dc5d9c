/* Where each value of a function comes from and goes to, through registers and through variables at
 * fixed places, in the code that ran: its static single assignment form. */
#pragma once

#include "shell/query/callee_habits.h"

/* These go on from `enum machine_op`, of which OP_GET does not occur. */
enum value_op {
    /* What its variable holds where paths meet: an operand for each of the block's sources. */
    VALUE_MEETING = N_MACHINE_OPS,
    /* What it held when the function began. */
    VALUE_ENTRY,
    /* It has an operand for each register that it may read. */
    VALUE_CALL,
    /* What a register holds after its operand, a call. */
    VALUE_RESULT,
    VALUE_RETURN,
    /* A load from a cell, and a store to one. Their operand is the value. */
    VALUE_RECALL,
    VALUE_ASSIGN,
    /* The bytes of its operand from the number on. */
    VALUE_PART,
};

enum {
    NO_VARIABLE = UINT32_MAX
};

struct value {
    /* An `enum machine_op` or an `enum value_op`. */
    unsigned op;
    unsigned width;
    bool is_floating;
    bool is_unsigned;
    uint32_t id;
    uint32_t block;
    /* The instruction. */
    uint64_t at;
    uint64_t number;
    /* A register's unit, or MAX_UNITS + a cell. */
    uint32_t variable;
    uint32_t n_operands;
    struct value **operands;
    /* Of a call: a bit for each operand that it only perhaps reads. */
    uint64_t doubtful;
    /* It has turned out to be this other value. */
    struct value *same;
    /* A bit for each of its bytes that has an effect; and that has one if doubtful reads are real.
     */
    uint32_t needed;
    uint32_t wanted;
    /* The values with an effect that have it as an operand; NULL if there is none. */
    GPtrArray *users;
    /* If known: it is `offset` more than `base`, which is NULL or an address in the frame. */
    bool is_fixed;
    const struct value *base;
    int64_t offset;
    /* A branch that only chooses a minimum or a maximum. */
    bool is_absorbed;
    /* The last instruction of its block to use it. */
    uint64_t last_use;
};

/* Memory at a fixed place that the function reads and writes by name. Two may overlap, which then
 * shows in the dependences between them. */
struct fixed_cell {
    /* NULL for a global. */
    const struct value *base;
    int64_t offset;
    unsigned size_bytes;
    /* Another overlaps it, or the function takes its address. */
    bool is_exposed;
};

struct value_block {
    bool is_included;
    /* Of uint32_t. A block that is entered from outside has NO_BLOCK_NUMBER among its sources. */
    GArray *sources;
    GArray *targets;
    /* Its loads and stores in order, and its meetings. */
    GPtrArray *accesses;
    GPtrArray *meetings;
    struct value *branch;
    struct value *call;
};

struct value_graph {
    struct machine *machine;
    const struct machine_graph *code;
    bool is_optimised;
    /* It has blocks that have not been seen to run. */
    bool is_partly_seen;
    /* It is too large or malformed, and has no values. */
    bool has_failed;
    struct value_block *blocks;
    GPtrArray *values;
    GArray *cells;
    /* By block and variable: its value at the end, and at the start. */
    GHashTable *ends;
    GHashTable *starts;
    /* Meetings that lack their operands. */
    GPtrArray *unfilled;
};

/* With registers followed, and no more. value_study.h does the rest. */
struct value_graph *value_graph_new(struct machine *machine, const struct machine_graph *code);
void value_graph_free(struct value_graph *graph);

/* It has the block, instruction and width of `like`. */
struct value *value_add(struct value_graph *graph, const struct value *like, unsigned op,
                        uint32_t n_operands, struct value *const *operands);
/* These are for each block's reads and writes in order, and then value_graph_connect. */
struct value *value_read(struct value_graph *graph, uint32_t block, uint32_t variable);
void value_write(struct value_graph *graph, struct value *value);
void value_graph_connect(struct value_graph *graph);
/* Takes values that are the `same` as others out of all operands, and so meetings of one value. */
void value_graph_settle(struct value_graph *graph);

static inline struct value *value_at(const GPtrArray *values, guint index)
{
    return values->pdata[index];
}

static inline bool value_is_copy(const struct value *value)
{
    return value->op == OP_MOVE || value->op == OP_PUT || value->op == VALUE_RECALL ||
           value->op == VALUE_ASSIGN;
}

static inline const struct fixed_cell *value_cell(const struct value_graph *graph,
                                                  uint32_t variable)
{
    return variable >= MAX_UNITS && variable != NO_VARIABLE
               ? &g_array_index(graph->cells, struct fixed_cell, variable - MAX_UNITS)
               : NULL;
}
