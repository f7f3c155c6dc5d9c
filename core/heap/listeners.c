#include "core/heap/listeners.h"

#include "core/heap/block_use.h"
#include "core/heap/heap.h"
#include "core/heap/ledger.h"

struct heap_listeners heap_listeners;

static void tell_of_excess(void);

static void set_alarm(void)
{
    uint64_t lowest_bytes = UINT64_MAX;
    FOR_EACH_HEAP_LISTENER (each, exceeded)
        lowest_bytes = each->limit_bytes < lowest_bytes ? each->limit_bytes : lowest_bytes;
    ledger_set_alarm(lowest_bytes, tell_of_excess);
}

static void tell_of_excess(void)
{
    FOR_EACH_HEAP_LISTENER (each, exceeded) {
        if (ledger_totals()->live.bytes > each->limit_bytes) {
            each->limit_bytes = UINT64_MAX;
            each->exceeded();
        }
    }
    set_alarm();
}

/* Their later accesses go unseen, so they cannot be called wasted. */
static void stop_judging_live_blocks(void)
{
    for (uint32_t number = FIRST_BLOCK; number < live_blocks_end(); number++) {
        if (live_blocks[number].site)
            block_use_count_live(&live_blocks[number], -1);
        live_blocks[number].is_observed = false;
    }
}

void heap_listen(struct heap_listener *listener, bool is_on)
{
    struct heap_listener **link = &heap_listeners.first;
    while (*link && *link != listener)
        link = &(*link)->next;
    if (is_on && !*link) {
        listener->next = NULL;
        *link = listener;
    } else if (!is_on && *link) {
        *link = listener->next;
    }

    /* One with a limit must hear of each block at once. */
    contexts_generation++;
    bool saw_accesses = heap_listeners.see_accesses;
    heap_listeners.see_accesses = heap_listeners.hear_misses = false;
    FOR_EACH_HEAP_LISTENER (each, sees_accesses)
        heap_listeners.see_accesses = true;
    FOR_EACH_HEAP_LISTENER (each, missed)
        heap_listeners.hear_misses = true;
    if (saw_accesses && !heap_listeners.see_accesses)
        stop_judging_live_blocks();
    set_alarm();
}

void heap_tell_of_miss(Addr address, bool misses_last_level)
{
    const struct live_block *block = &live_blocks[block_index_find(address)];
    UWord offset = address - block->address;
    if (offset >= block->size_bytes || !heap_is_outside_allocator)
        return;
    FOR_EACH_HEAP_LISTENER (each, missed)
        each->missed(block, offset, misses_last_level);
}
