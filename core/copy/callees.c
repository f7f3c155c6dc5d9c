#include "core/copy/callees.h"

#include "core/base/array.h"
#include "core/copy/routines.h"
#include "core/copy/space.h"

enum {
    /* A table has 1 << (HASH_BITS - shift) entries. */
    HASH_BITS = 31,
    MAX_FIRST_LOG2 = 2,
    MAX_LOG2 = 12,
    MAX_COLLISIONS = 255,
};

/* Its edge is neither a call's nor NO_EDGE. */
static struct cell no_callee = { .edge = NO_EDGE - 1 };
static struct cell *empty_table[] = { &no_callee };

static struct {
    uint64_t generation;
    /* By function. */
    uint32_t *n_hashes;
    size_t n_functions;
} tables;

uint16_t callees_generation;

static void forget_tables(void)
{
    tables.generation = contexts_generation;
    space_clear(ZONE_CALLEES);
    if (++callees_generation)
        return;
    callees_generation = 1;
    for (uint32_t i = 0; i < contexts_cells.pool.n_items; i++)
        ((struct cell *)pool_at(&contexts_cells.pool, i))->callees.generation = 0;
}

void callees_renew(struct stack *stack)
{
    if (tables.generation != contexts_generation)
        forget_tables();
    stack->generation = contexts_generation;
    stack->resolver_cell.callees.generation = 0;
    for (struct frame *frame = stack->frames; frame <= stack->top; frame++)
        frame->landing = 0;
}

void callees_open(struct cell *cell)
{
    cell_charge(cell, 0);
    cell->callees = (struct callees){ space_pack(empty_table), HASH_BITS, 0, callees_generation };
}

uint32_t callees_new_hash(uint32_t function)
{
    size_t n_known = tables.n_functions;
    tables.n_hashes = array_reserve("copy.hashes", tables.n_hashes, sizeof *tables.n_hashes,
                                    &tables.n_functions, function + 1);
    VG_(memset)(tables.n_hashes + n_known, 0, (tables.n_functions - n_known) * sizeof(uint32_t));
    uint32_t number = tables.n_hashes[function]++;
    uint32_t reversed = 0;
    for (unsigned bit = 0; bit < MAX_LOG2; bit++)
        reversed |= (number >> bit & 1) << (HASH_BITS - 1 - bit);
    return reversed;
}

static unsigned first_log2(const struct cell *cell)
{
    uint32_t function = cell_function(cell);
    uint32_t n_hashes = function < tables.n_functions ? tables.n_hashes[function] : 0;
    unsigned log2 = 1;
    while (log2 < MAX_FIRST_LOG2 && 1U << log2 < n_hashes)
        log2++;
    return log2;
}

/* Each entry goes to all the places that it may belong in. */
static bool grow(struct callees *callees, unsigned log2)
{
    if (!space_make_room(ZONE_CALLEES, sizeof(struct cell *) << log2)) {
        contexts_generation++;
        return false;
    }
    struct cell **old = space_unpack(callees->address);
    struct cell **table = space_take(ZONE_CALLEES, sizeof(struct cell *) << log2);
    for (size_t i = 0; i < (size_t)1 << log2; i++)
        table[i] = old[i << (HASH_BITS - log2) >> callees->shift];
    callees->address = space_pack(table);
    callees->shift = (uint8_t)(HASH_BITS - log2);
    callees->n_collisions = 0;
    return true;
}

void callees_add(struct cell *caller, uint32_t hash, struct cell *callee)
{
    struct callees *callees = &caller->callees;
    if (callees->shift == HASH_BITS && !grow(callees, first_log2(caller)))
        return;
    struct cell **table = space_unpack(callees->address);
    uint32_t index = hash >> callees->shift;
    unsigned log2 = HASH_BITS - (unsigned)callees->shift;
    if (table[index] == callee)
        return;
    /* So a table's memory is paid for by the misses that it would have spared. */
    bool collides = table[index] != &no_callee && table[index] != table[index ^ 1];
    bool is_crowded = collides && (++callees->n_collisions >= 1U << log2 ||
                                   callees->n_collisions == MAX_COLLISIONS);
    if (is_crowded && log2 < MAX_LOG2 && !grow(callees, log2 + 1))
        return;
    ((struct cell **)space_unpack(callees->address))[hash >> callees->shift] = callee;
}
