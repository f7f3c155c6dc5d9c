/* The tree of calling contexts, and what each has cost in each lane.
 *
 * A function is a proper node at most once on a path, at its outermost activation. A call of a
 * function that is on the path already gets a recursive node, below the nearest proper one.
 * So recursion does not deepen the tree, and every function on the real stack is on the path.
 *
 * Generated functions are all that a user of Python or node wrote, and they call each other through
 * an interpreter that is recursive. So the nearest generated function on a path is always the
 * innermost on the real stack: where folding would lose that, a recursive node stands in for it. */
#pragma once

#include "core/base/table.h"
#include "core/record/segment.h"

/* A call site's number and its callee's, as one key. */
static inline uint64_t edge_of(uint32_t site, uint32_t function)
{
    return (uint64_t)site << 32 | function;
}

/* An engine's own table of the cells that calls from one have led to. */
struct callees {
    uint32_t address;
    uint16_t mask;
    uint8_t n_collisions;
    /* 0 while it has none. */
    uint8_t generation;
};

/* One node's costs in one lane. Cells never move or go away. */
struct cell {
    struct table_link link;
    uint32_t parent;
    uint32_t lane : 24;
    uint8_t changes;
    /* The next four are all that a call touches, and mostly share a line of the cache. */
    uint64_t edge;
    /* Since the last seal. Add to them through the functions below. */
    uint64_t self_instructions;
    uint64_t n_calls;
    struct callees callees;
    uint32_t node;
    /* The parent for recursive calls from here: `node` itself if it is proper or a stand-in. */
    uint32_t anchor;
    /* Guesses at the next call: the last one made from here, and the one that followed this one.
     * They point to memory that is about to be used anyway, which the hash table's is not. */
    struct cell *last_callee;
    struct cell *successor;
    /* NULL until it has any; see meters.h. */
    struct context_meters *meters;
};

/* Goes up when an engine must forget where calls led, and that cells were listed as changed. */
extern uint64_t contexts_generation;

extern struct change_list contexts_cells;

static inline __attribute__((always_inline)) void cell_charge(struct cell *cell,
                                                              uint64_t n_instructions)
{
    change_list_note(&contexts_cells, cell, &cell->changes);
    cell->self_instructions += n_instructions;
}

/* A fast path that leaves the others to its slow one needs no registers for listing them. */
static inline bool cell_is_listed(const struct cell *cell)
{
    return cell->changes & CHANGED_SINCE_SAVE;
}

/* A plain addition will do where the cell is sure to be charged next: on top of the running stack,
 * with generated code about to go on. */
static inline void cell_count_call(struct cell *cell)
{
    cell->n_calls++;
    change_list_note(&contexts_cells, cell, &cell->changes);
}

/* One that stands in for `cell`, with no costs. It is never saved. */
static inline struct cell cell_copy(const struct cell *cell)
{
    struct cell copy = *cell;
    copy.changes = CHANGED_SINCE_SAVE;
    copy.self_instructions = 0;
    copy.meters = NULL;
    copy.callees.generation = 0;
    return copy;
}

static inline uint32_t cell_function(const struct cell *cell)
{
    return (uint32_t)cell->edge;
}

/* Past `max_cells`, new contexts lose their callers and go under PSEUDO_OVERFLOW.
 * Costs are saved only for the lanes of which `is_collecting` holds. If an edge leads to generated
 * code, `stand_in` gives another from the same caller to it; else 0. */
void contexts_init(uint32_t max_cells, bool (*is_collecting)(uint32_t lane),
                   uint64_t (*stand_in)(uint64_t edge));

/* As if `max_cells` were reached. */
void contexts_close(void);

struct cell *contexts_root(enum pseudo_function root, uint32_t lane);

/* As contexts_enter, without its guesses. */
struct cell *contexts_search(struct cell *from, uint64_t edge);

/* Where a call from `from` leads, in the same lane. */
static inline struct cell *contexts_enter(struct cell *from, uint64_t edge)
{
    struct cell *guess = from->last_callee;
    if (guess && guess->edge != edge)
        guess = guess->successor;
    if (guess && guess->edge == edge &&
        guess->parent == (guess->anchor == guess->node ? from->node : from->anchor))
        return from->last_callee = guess;
    return contexts_search(from, edge);
}

struct cell *contexts_in_lane(const struct cell *cell, uint32_t lane);
/* The cell of `function` on the path from `cell` up to, but without, `floor`; or NULL. */
struct cell *contexts_find_above(const struct cell *cell, const struct cell *floor,
                                 uint32_t function);

uint32_t contexts_parent_of(uint32_t node);
uint32_t contexts_function_of(uint32_t node);

void contexts_define(struct segment *out);
void contexts_save(struct segment *out);
