/* The basic blocks of the functions that the analysis of dependences has read, with what is known
 * to have run. */
#pragma once

#include "shell/profile/profile.h"

enum {
    NO_BLOCK_NUMBER = UINT32_MAX,
    NO_CALLEE = UINT32_MAX,
    MANY_CALLEES = UINT32_MAX - 1,
};

struct machine_block {
    /* Its first instruction and its last, as linked. */
    uint64_t start;
    uint64_t last;
    /* Of `enum block_flag`. */
    unsigned flags;
    /* That of its innermost loop, which may be itself. */
    uint32_t header;
    /* For a header: the loop's number, and the header of the next loop out. */
    uint32_t loop;
    uint32_t outer;
    /* Of uint32_t: where it can go, a taken branch first; and where it went. */
    GArray *targets;
    GArray *taken;
    struct cursor operations;
    uint32_t callee;
    bool has_run;
    /* From, and for, code that is not in the graph. */
    bool is_entered;
    bool is_left;
};

struct machine_graph {
    struct code start;
    uint32_t n_blocks;
    struct machine_block *blocks;
};

struct machine_unit {
    uint32_t dwarf_number;
    unsigned roles;
};

struct machine_operation {
    enum machine_op op;
    unsigned width;
    bool is_floating;
    bool is_unsigned;
    uint64_t at;
    uint64_t number;
    unsigned n_operands;
    /* Operations of the same block, from 0. */
    uint32_t operands[MAX_OPERANDS];
};

struct machine {
    const struct profile *profile;
    struct machine_unit units[MAX_UNITS];
    uint32_t n_units;
    /* How far a return raises the stack pointer. */
    uint32_t return_bytes;
    /* By function, the numbers of its graphs; by graph and by loop, their sightings. */
    GHashTable *graphs_of;
    GHashTable *graph_sightings;
    GHashTable *loop_sightings;
    GHashTable *decoded;
    /* For callee_habits.h. */
    GHashTable *habits;
    guint n_sightings;
    guint n_graphs;
};

/* The profile keeps it, until it has grown. */
struct machine *machine_of(const struct profile *profile);
/* The function's graph with that index, or NULL. One that is malformed has no blocks. */
const struct machine_graph *machine_graph(struct machine *machine, uint32_t function, guint index);
/* Of struct dep_sighting; may be NULL. */
const GPtrArray *machine_sightings_of_loop(const struct machine *machine, uint32_t loop);

/* The last that starts at or before the code, if that is within the graph. */
uint32_t machine_block_at(const struct machine_graph *graph, const struct code *code);
bool machine_is_in_loop(const struct machine_graph *graph, uint32_t block, uint32_t header);
/* Reads the block's operation with that index from `in`. False at the end, or if it is malformed.
 */
bool machine_read_operation(const struct machine_block *block, struct cursor *in, uint32_t index,
                            struct machine_operation *operation);

static inline struct code machine_code_at(const struct machine_graph *graph, uint64_t offset)
{
    return (struct code){ graph->start.function, graph->start.object, offset };
}
