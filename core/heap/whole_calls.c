#include "core/heap/whole_calls.h"

#include "core/calls/running.h"
#include "core/heap/allocators.h"
#include "core/heap/heap.h"
#include "core/heap/lifecycle.h"
#include "core/heap/listeners.h"
#include "core/heap/pool_members.h"

enum {
    N_HABITS = 8192,
};

/* What the calls in one context do. Finding that out is a long chain of loads. */
struct habit {
    const struct cell *cell;
    /* NULL until it has allocated. */
    struct heap_site *site;
    /* As in its allocator. */
    uint8_t size_argument, count_argument, block_argument;
    bool frees;
    bool uses_default_pool;
    bool suits;
} __attribute__((aligned(32)));

static struct {
    unsigned slot;
    /* The contexts_generation in which the habits hold. */
    uint64_t generation;
    struct habit habits[N_HABITS];
} whole;

void whole_calls_init(unsigned slot)
{
    whole.slot = slot;
}

/* Such a listener may look at the stack, which is not put back as it was. */
static bool has_close_listener(void)
{
    FOR_EACH_HEAP_LISTENER (each, allocating)
        return true;
    FOR_EACH_HEAP_LISTENER (each, freeing)
        return true;
    return false;
}

static __attribute__((noinline)) void learn(struct habit *habit, const struct cell *cell)
{
    const struct function *function = code_map_function_by_id(cell_function(cell));
    const struct allocator *allocator = &allocators_by_identity[function->roles[whole.slot]];
    *habit =
        (struct habit){ .cell = cell,
                        .size_argument = allocator->size_argument,
                        .count_argument = allocator->count_argument,
                        .block_argument = allocator->block_argument,
                        .frees = allocator->action == ALLOCATOR_FREES,
                        .uses_default_pool = allocator->uses_default_pool,
                        .suits = function->role_slots == 1U << whole.slot && allocator->is_plain &&
                                 !allocator->pool_argument && !has_close_listener() };
}

/* NULL if such a call must go the long way. Valid until the next. */
static struct habit *habit_of(const struct cell *cell)
{
    /* Cells lie an odd multiple of 16 bytes apart, where this runs. */
    struct habit *habit = &whole.habits[(Addr)cell / 16 % N_HABITS];
    if (RARELY_TRUE(habit->cell != cell))
        learn(habit, cell);
    bool has_pool = RARELY_TRUE(habit->uses_default_pool) && running.thread->attached[whole.slot];
    return LIKELY_TRUE(habit->suits && !has_pool) ? habit : NULL;
}

static UWord argument(const struct postponed *call, uint8_t number, UWord if_absent)
{
    return number ? call->values[number - 1] : if_absent;
}

/* NULL if it is yet to come, or a call inside does more than pass the work on, as those of
 * operator new and delete do. Sets `freed` to what they free, if anything. */
static const struct postponed *return_of(const struct postponed *call, const struct postponed *end,
                                         Addr *freed)
{
    for (const struct postponed *note = call + 1; note < end; note++) {
        if (LIKELY_TRUE(!note->cell)) {
            if (LIKELY_TRUE(note->frame == call->frame))
                return note;
            continue;
        }
        const struct habit *inner = habit_of(note->cell);
        if (!inner)
            return NULL;
        Addr address = inner->frees ? argument(note, inner->block_argument, 0) : *freed;
        if (*freed && address != *freed)
            return NULL;
        *freed = address;
    }
    return NULL;
}

static __attribute__((noinline)) bool take_resize(Addr old_address, Addr address, UWord size_bytes,
                                                  struct heap_site *site, uint64_t end_clock)
{
    uint32_t number = live_blocks_find(old_address, OWNER_MALLOC);
    if (!number || pool_members_pool_of(number))
        return false;
    struct live_block old = lifecycle_take(number);
    running.clock = end_clock;
    lifecycle_count_resize(&old, lifecycle_add(address, size_bytes, OWNER_MALLOC, site, &old));
    return true;
}

static bool take_allocation(struct habit *habit, const struct postponed *call,
                            const struct postponed *returned, Addr old)
{
    Addr address = returned->values[0];
    UWord element_bytes = argument(call, habit->size_argument, 0);
    UWord count = argument(call, habit->count_argument, 1);
    UWord size_bytes = 0;
    if (RARELY_TRUE(!address || __builtin_mul_overflow(element_bytes, count, &size_bytes)))
        return false;
    if (RARELY_TRUE(!habit->site))
        habit->site = ledger_site(call->cell);
    if (count > 1 && !habit->site->element_bytes)
        habit->site->element_bytes = element_bytes;
    uint64_t end_clock = running.clock + (returned->clock - call->clock);
    if (RARELY_TRUE(old))
        return take_resize(old, address, size_bytes, habit->site, end_clock);
    running.clock = end_clock;
    return lifecycle_add_plain(address, size_bytes, habit->site);
}

/* Returns the note of its return; or NULL, and then nothing is counted. */
static const struct postponed *take(const struct postponed *call, const struct postponed *end,
                                    uint64_t clock_offset)
{
    Addr freed_inside = 0;
    const struct postponed *returned = return_of(call, end, &freed_inside);
    struct habit *habit = returned ? habit_of(call->cell) : NULL;
    if (RARELY_TRUE(!habit))
        return NULL;
    Addr old = argument(call, habit->block_argument, 0);
    if (RARELY_TRUE(freed_inside && freed_inside != old))
        return NULL;
    running.clock = call->clock + clock_offset;
    if (habit->frees)
        return !old || lifecycle_free_plain(old) ? returned : NULL;
    return take_allocation(habit, call, returned, old) ? returned : NULL;
}

__attribute__((flatten)) const struct postponed *whole_calls_take(const struct postponed *first,
                                                                  const struct postponed *end)
{
    if (!heap_is_outside_allocator)
        return first;
    if (RARELY_TRUE(whole.generation != contexts_generation)) {
        whole.generation = contexts_generation;
        VG_(memset)(whole.habits, 0, sizeof whole.habits);
    }
    const struct frame *last_watched = stack_last_watched(running.stack);
    uint64_t clock_offset = running.stack->clock_offset;
    const struct postponed *call = first;
    while (call->cell && call->frame > last_watched) {
        const struct postponed *returned = take(call, end, clock_offset);
        if (RARELY_TRUE(!returned))
            break;
        call = returned + 1;
        if (call == end || call->log != returned->log)
            break;
    }
    return call;
}
