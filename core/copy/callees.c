#include "core/copy/callees.h"

#include "core/base/array.h"
#include "core/copy/routines.h"
#include "core/copy/space.h"

enum {
    ENTRY_BYTES = sizeof(struct cell *),
    MAX_FIRST_ENTRIES = 4,
    MAX_ENTRIES = 4096,
    MAX_COLLISIONS = 255,
};

/* Its edge is neither a call's nor NO_EDGE. */
static _Alignas(2 * CALLEE_MARK) struct cell no_callee = { .edge = NO_EDGE - 1 };
static struct cell *empty_table[] = { &no_callee };

static struct {
    uint64_t generation;
    /* By function. */
    uint32_t *n_places;
    size_t n_functions;
} tables;

uint8_t callees_generation;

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
    INVARIANT(!((Addr)cell & CALLEE_MARK) || cell == &running.stack->resolver_cell);
    cell_charge(cell, 0);
    cell->callees = (struct callees){ space_pack(empty_table), 0, 0, callees_generation };
}

uint32_t callees_new_place(uint32_t function)
{
    size_t n_known = tables.n_functions;
    tables.n_places = array_reserve("copy.places", tables.n_places, sizeof *tables.n_places,
                                    &tables.n_functions, function + 1);
    VG_(memset)(tables.n_places + n_known, 0, (tables.n_functions - n_known) * sizeof(uint32_t));
    return tables.n_places[function]++ * ENTRY_BYTES;
}

static size_t count_entries(const struct callees *callees)
{
    return callees->mask / ENTRY_BYTES + 1U;
}

static struct cell **entry_at(const struct callees *callees, size_t place)
{
    return space_unpack(callees->address + (uint32_t)(place & callees->mask));
}

/* Each entry goes to all the places that it may belong in. */
static bool grow(struct callees *callees, size_t n_entries)
{
    if (!space_make_room(ZONE_CALLEES, n_entries * ENTRY_BYTES)) {
        contexts_generation++;
        return false;
    }
    struct cell **table = space_take(ZONE_CALLEES, n_entries * ENTRY_BYTES);
    for (size_t i = 0; i < n_entries; i++)
        table[i] = *entry_at(callees, i * ENTRY_BYTES);
    callees->address = space_pack(table);
    callees->mask = (uint16_t)((n_entries - 1) * ENTRY_BYTES);
    callees->n_collisions = 0;
    return true;
}

void callees_add(struct cell *caller, uint32_t place, struct cell *callee)
{
    struct callees *callees = &caller->callees;
    if (!callees->mask && !grow(callees, place < 2 * ENTRY_BYTES ? 2 : MAX_FIRST_ENTRIES))
        return;
    size_t n_entries = count_entries(callees);
    const struct cell *old = *entry_at(callees, place);
    const struct cell *twin = *entry_at(callees, place + n_entries / 2 * ENTRY_BYTES);
    /* So a table's memory is paid for by the misses that it would have spared. */
    bool collides = old != callee && old != &no_callee && old != twin;
    bool is_crowded = collides && (++callees->n_collisions >= n_entries / 2 ||
                                   callees->n_collisions == MAX_COLLISIONS);
    if (!is_crowded || n_entries == MAX_ENTRIES || grow(callees, 2 * n_entries))
        *entry_at(callees, place) = callee;
}
