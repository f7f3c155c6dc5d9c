#include "tools/accesses/slow_path.h"

#include "core/calls/running.h"
#include "core/heap/block_index.h"
#include "core/heap/block_use.h"
#include "core/heap/listeners.h"
#include "tools/accesses/elements.h"
#include "tools/accesses/fast_path.h"

/* Returns the block's counters; NULL if the access is not counted. */
static inline struct access_counters *count(uint32_t number, Addr address, UWord size_bytes,
                                            enum access_kind kind)
{
    struct live_block *block = &live_blocks[number];
    UWord start = address - block->address;
    if (start >= block->size_bytes || !heap_is_outside_allocator)
        return NULL;
    struct heap_site *site = block->site;
    struct access_counters *counters = site->attached;
    if (RARELY_TRUE(!counters || counters->lane != running.lane))
        site->attached = counters =
            counters_find(COUNTED_ACCESSES, site, running.lane, elements_size_of);
    elements_see_block(counters, block->size_bytes);
    /* String functions read past a block's end, and only its own bytes count. */
    UWord end = size_bytes < block->size_bytes - start ? start + size_bytes : block->size_bytes;
    block_use_add(block, kind == ACCESS_READ, end);
    counters_add(counters, kind, start, end, 1);
    return counters;
}

__attribute__((flatten)) void slow_path_count_and_open(Addr address, UWord size_bytes,
                                                       enum access_kind kind)
{
    /* Code that was translated before `disable` may still be running. */
    if (!heap_listeners.see_accesses)
        return;
    fast_path_resume(address);
    uint32_t number = block_index_guess(address);
    if (address - live_blocks[number].address >= live_blocks[number].size_bytes && number)
        number = block_index_find(address);
    struct access_counters *counters = count(number, address, size_bytes, kind);
    if (counters)
        fast_path_open(address, number, counters);
    else if (block_index_guess(address) == NO_BLOCK)
        fast_path_open_unused(address);
}

bool slow_path_count_elements(Addr address, UWord element_bytes, UWord n_elements,
                              enum access_kind kind)
{
    uint32_t number = block_index_find(address);
    const struct live_block *block = &live_blocks[number];
    UWord size_bytes = element_bytes * n_elements;
    if (!number || block->has_pieces || address + size_bytes > block->address + block->size_bytes)
        return false;
    count(number, address, size_bytes, kind)->by_kind[kind].n_accesses += n_elements - 1;
    return true;
}

void slow_path_count(Addr address, UWord size_bytes, enum access_kind kind)
{
    count(block_index_find(address), address, size_bytes, kind);
}
