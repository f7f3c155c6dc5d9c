/* One loop of a function's graph of values: what is in it, what stays the same, and what steps. */
#pragma once

#include "shell/query/value_shapes.h"

/* Of a cell, within the loop. */
enum cell_sharing {
    /* A callee, or an access through a pointer, does so. */
    SHARED_READ = 1,
    SHARED_WRITTEN = 2,
};

struct loop_scope {
    const struct value_graph *graph;
    uint32_t header;
    /* By block, by cell, and by value. */
    bool *has_block;
    uint8_t *sharings;
    uint8_t *invariances;
    /* The loads that read what the loop writes. */
    GHashTable *changing_loads;
};

/* It is `base` plus a constant; and, unless `is_constant`, plus something that does not change. */
struct offset_value {
    const struct value *base;
    int64_t offset;
    bool is_constant;
    /* The narrowest that it was on the way. */
    unsigned width;
};

void loop_scope_init(struct loop_scope *scope, const struct value_graph *graph, uint32_t header);
void loop_scope_clear(struct loop_scope *scope);

static inline bool loop_has_block(const struct loop_scope *scope, uint32_t block)
{
    return block != NO_BLOCK_NUMBER && scope->has_block[block];
}

static inline unsigned loop_sharing(const struct loop_scope *scope, uint32_t variable)
{
    return value_cell(scope->graph, variable) ? scope->sharings[variable - MAX_UNITS] : 0;
}

/* Whether it is what a variable holds as an iteration begins. */
static inline bool loop_carries(const struct loop_scope *scope, const struct value *value)
{
    return value->op == VALUE_MEETING && value->block == scope->header && !value->same;
}

/* Whether the operand of such a value comes from the iteration before. */
static inline bool loop_is_back_edge(const struct loop_scope *scope, uint32_t operand)
{
    return loop_has_block(
        scope, g_array_index(scope->graph->blocks[scope->header].sources, uint32_t, operand));
}

bool loop_is_invariant(const struct loop_scope *scope, const struct value *value);
struct offset_value loop_offset_of(const struct loop_scope *scope, const struct value *value);
/* Whether each iteration adds the same integer to a value that the loop carries, and which. */
bool loop_find_step(const struct loop_scope *scope, const struct value *carried,
                    struct offset_value *step);
/* Whether an iteration can go round without any of the blocks that are marked. */
bool loop_can_avoid(const struct loop_scope *scope, const bool *is_marked);
