#include "tools/heap/heap.h"

#include "core/arch/arch.h"
#include "core/calls/routes.h"
#include "core/record/tally.h"
#include "core/run/running.h"
#include "core/valgrind/system.h"
#include "tools/heap/allocators.h"
#include "tools/heap/ledger.h"
#include "tools/heap/live_blocks.h"

/* An allocator's call that has not returned yet. */
struct request {
    const struct allocator *allocator;
    const struct cell *cell;
    UWord size_bytes;
    Addr result_address;
    /* Retired at entry, since another thread may get the address before this call returns. */
    struct live_block old;
};
_Static_assert(sizeof(struct request) <= WATCH_NOTE_BYTES, "a request must fit in a watch");

static unsigned heap_slot;

static void start(unsigned slot)
{
    heap_slot = slot;
    ledger_init();
    live_blocks_init();
}

static uint8_t role_of(const struct function *function)
{
    return allocators_identify(function->names);
}

static bool retire(Addr address, struct live_block *block)
{
    if (!live_blocks_take(address, block))
        return false;
    ledger_release(block->site, block->size_bytes, running.clock);
    return true;
}

static void add_block(Addr address, UWord size_bytes, const struct cell *cell)
{
    /* The allocator has reused a block that was freed where we could not see. */
    struct live_block stale;
    retire(address, &stale);
    struct heap_site *site = ledger_site(cell);
    live_blocks_add((struct live_block){ address, size_bytes, site });
    ledger_allocate(site, size_bytes, running.clock);
}

static void restore(const struct live_block *block)
{
    struct live_block stale;
    retire(block->address, &stale);
    live_blocks_add(*block);
    ledger_restore(block->site, block->size_bytes, running.clock);
}

/* 0 if the call failed. */
static Addr new_block_of(const struct request *request, const VexGuestArchState *guest)
{
    Addr stored = 0;
    switch (request->allocator->action) {
    case ALLOCATOR_RETURNS_BLOCK:
        return arch_result(guest);
    case ALLOCATOR_STORES_BLOCK:
        if ((int)arch_result(guest) == 0)
            client_read(request->result_address, &stored, sizeof stored);
        return stored;
    case ALLOCATOR_RESIZES_IN_PLACE:
        return arch_result(guest) >= request->size_bytes ? request->old.address : 0;
    default:
        return 0;
    }
}

static void returned(const struct watch *watch, const VexGuestArchState *guest)
{
    const struct request *request = (const void *)watch->note;
    Addr address = guest ? new_block_of(request, guest) : 0;
    if (address)
        add_block(address, request->size_bytes, request->cell);
    /* With a size of 0, the block was freed and NULL is no failure. */
    else if (request->old.address && request->size_bytes)
        restore(&request->old);
}

static UWord argument(const VexGuestArchState *guest, uint8_t number, UWord if_absent)
{
    return number ? arch_argument(guest, number - 1U) : if_absent;
}

static bool is_inside_allocator(void)
{
    const struct watch *watch = stack_innermost_watch(running.stack, heap_slot);
    return watch && ((const struct request *)watch->note)->allocator->action != ALLOCATOR_CALLS_OUT;
}

/* When a thread ends, glibc calls its own free on its caches, which were never the program's. */
static bool is_housekeeping(const struct function *allocator)
{
    const struct function *caller = routes_site_of(running.stack->top->cell)->function;
    if (caller->object == allocator->object && VG_(strstr)(caller->object->path, ".so"))
        return true;
    return caller->names[0] &&
           (VG_(strcmp)(caller->names[0], "tcache_thread_shutdown") == 0 ||
            VG_(strcmp)(caller->names[0], "__malloc_arena_thread_freeres") == 0);
}

/* Only the outermost call counts: operator new calls malloc, and realloc may too. */
static void entered(const struct function *function, uint8_t role, const VexGuestArchState *guest)
{
    if (!guest)
        return;
    const struct allocator *allocator = allocators_get(role);
    Addr old_address = argument(guest, allocator->block_argument, 0);
    if (is_inside_allocator() && allocator->action != ALLOCATOR_CALLS_OUT) {
        /* But a new-handler frees blocks of the program's. */
        struct live_block freed;
        if (allocator->action == ALLOCATOR_FREES)
            retire(old_address, &freed);
        return;
    }
    struct request *request = (void *)stack_watch(running.stack, heap_slot, returned)->note;
    request->allocator = allocator;
    request->cell = running.stack->top->cell;
    request->result_address = arch_argument(guest, 0);
    request->old.address = 0;
    if (__builtin_mul_overflow(argument(guest, allocator->size_argument, 0),
                               argument(guest, allocator->count_argument, 1), &request->size_bytes))
        request->size_bytes = (UWord)-1;
    if (old_address && !retire(old_address, &request->old) && !is_housekeeping(function))
        tally_add(TALLY_UNKNOWN_FREES);
}

static void save(struct segment *out)
{
    ledger_save(out, running.clock);
}

const struct analysis heap_analysis = {
    .name = "heap",
    .start = start,
    .role_of = role_of,
    .entered = entered,
    .save = save,
    .forked = ledger_inherit,
};
