#include "core/copy/guards.h"

#include "core/copy/blind_spots.h"
#include "core/copy/borrowing.h"
#include "core/copy/memory_shape.h"
#include "core/copy/space.h"
#include "core/ir/watching.h"

enum {
    /* In %rflags: those that `lahf` copies. */
    LOW_FLAGS = 0xd5,
};

static uint8_t **const hot = &space_next[ZONE_HOT];
static uint8_t **const cold = &space_next[ZONE_COLD];

static bool is_of_interest(const struct shape_access *access, const struct watched *window)
{
    return window->kinds & (access->is_read * WATCHED_READS | access->is_written * WATCHED_WRITES);
}

static bool is_watched_constant(const struct shape_access *access)
{
    Addr address = (Addr)access->displacement;
    for (const struct watched *window = watching_windows(); window->kinds; window++)
        if (is_of_interest(access, window) && address < window->end &&
            address + access->size_bytes > window->start)
            return true;
    return false;
}

static bool needs_guard(const struct shape_access *access)
{
    for (const struct watched *window = watching_windows(); window->kinds; window++)
        if (is_of_interest(access, window))
            return !shape_access_is_constant(access);
    return false;
}

bool guards_plan(struct step *step)
{
    struct shape_access slot = { .displacement = (int64_t)step->stub_slot,
                                 .size_bytes = sizeof(Addr),
                                 .is_read = true };
    if (watching_suspects(step->address) || (step->stub_slot && is_watched_constant(&slot)))
        return false;
    struct memory_shape shape = memory_shape_of(step->address, &step->instruction);
    if (shape.kind == SHAPE_UNKNOWN_TO_VEX)
        blind_spots_note(step->address);
    for (unsigned i = 0; i < shape.n_accesses; i++) {
        if (shape_access_is_constant(&shape.accesses[i]) && is_watched_constant(&shape.accesses[i]))
            return false;
        step->is_guarded |= needs_guard(&shape.accesses[i]);
    }
    return shape.kind != SHAPE_IRREGULAR && step->instruction.kind != X86_REPEATED;
}

static bool fits_32_bits(int64_t value)
{
    return value == (int32_t)value;
}

static void put_comparison(const struct shape_access *access, const struct watched *window,
                           unsigned scratch)
{
    Addr first = window->start - (access->size_bytes - 1U);
    int64_t distance = access->displacement - (int64_t)first;
    bool is_near = fits_32_bits(distance);
    x86_put(hot, X86_LOAD_ADDRESS, scratch,
            x86_memory(access->base, access->index, access->scale_log2, is_near ? distance : 0));
    if (!is_near)
        x86_put(hot, X86_ADD, scratch, x86_variable(space_add_constant((uint64_t)distance)));
    if (access->adds_fs)
        x86_put(hot, X86_ADD, scratch, x86_variable(&shared.fs_base));
    uint64_t width = window->end - first;
    if (width <= INT8_MAX)
        x86_put_with(hot, X86_COMPARE_WITH_BYTE, x86_register(scratch), (int32_t)width);
    else
        x86_put(hot, X86_COMPARE, scratch, x86_variable(space_add_constant(width)));
    x86_put_branch(hot, X86_IF_BELOW, *cold);
}

static void put_saving_of_flags(unsigned scratch)
{
    x86_put(hot, X86_LOAD, scratch, x86_register(RAX));
    x86_put_load_of_flags(hot);
    x86_put_unary(hot, X86_SET_IF_OVERFLOW, x86_register(RAX));
    x86_put(hot, X86_STORE, RAX, x86_variable(&shared.saved_flags));
    x86_put(hot, X86_LOAD, RAX, x86_register(scratch));
}

/* Not %rax, which carries the flags, nor one that an address needs. */
static unsigned spare_register(const struct memory_shape *shape)
{
    unsigned taken = 1U << RAX | 1U << RSP;
    for (unsigned i = 0; i < shape->n_accesses; i++)
        taken |= 1U << shape->accesses[i].base | 1U << shape->accesses[i].index;
    return (unsigned)__builtin_ctz(~taken);
}

void guards_put(const struct step *step, struct hazard *state)
{
    struct memory_shape shape = memory_shape_of(step->address, &step->instruction);
    unsigned scratch = state->spilled[SPILL_SECOND];
    bool borrows = scratch == X86_NO_REGISTER || scratch == RAX;
    if (borrows) {
        scratch = spare_register(&shape);
        borrowing_put_spill(hot, SPILL_THIRD, scratch);
    }
    if (!state->has_saved_flags)
        put_saving_of_flags(scratch);
    state->has_saved_flags = true;
    for (unsigned i = 0; i < shape.n_accesses; i++)
        for (const struct watched *window = watching_windows(); window->kinds; window++)
            if (is_of_interest(&shape.accesses[i], window) && needs_guard(&shape.accesses[i]))
                put_comparison(&shape.accesses[i], window, scratch);
    struct hazard trip = *state;
    /* The next instruction may be a hazard too. */
    trip.host = space_pack(*hot) - 1;
    trip.spilled[SPILL_THIRD] = (uint8_t)(borrows ? scratch : X86_NO_REGISTER);
    pieces_add_hazard(trip);
    x86_put_with(cold, X86_SET_32, x86_variable(&shared.subject), (int32_t)trip.host);
    x86_put_jump(cold, routines_trip);
    if (borrows)
        borrowing_put_reload(hot, SPILL_THIRD, scratch);
}

void guards_put_flags_back(unsigned traits, struct hazard *state)
{
    if (!state->has_saved_flags || traits & (X86_IGNORES_FLAGS | X86_OVERWRITES_FLAGS))
        return;
    x86_put(hot, X86_STORE, RAX, x86_variable(&shared.rax));
    x86_put(hot, X86_LOAD, RAX, x86_variable(&shared.saved_flags));
    borrowing_put_restore_of_flags(hot);
    state->has_saved_flags = false;
}

uint64_t guards_mend_flags(uint64_t flags)
{
    return (flags & ~(uint64_t)(LOW_FLAGS | 1 << OVERFLOW_BIT)) |
           (shared.saved_flags >> 8 & LOW_FLAGS) | (shared.saved_flags & 1) << OVERFLOW_BIT;
}
