#include "core/heap/allocator_memory.h"

enum {
    /* Room for an allocator's header and padding between two blocks. */
    MAX_GAP_BYTES = 64
};

static struct range_set ranges;
static struct range last_hit;

void allocator_memory_add(uintptr_t start, uintptr_t end)
{
    range_set_add(&ranges, (struct range){ start, end, NULL }, MAX_GAP_BYTES);
}

static bool is_inside(const struct range *range, uintptr_t address, uintptr_t size_bytes)
{
    return address >= range->start && address + size_bytes <= range->end;
}

static __attribute__((noinline)) void add_elsewhere(uintptr_t address, uintptr_t size_bytes)
{
    size_t index = range_set_seek(&ranges, address);
    if (index < ranges.n_items && is_inside(&ranges.items[index], address, size_bytes))
        last_hit = ranges.items[index];
    else
        allocator_memory_add(address, address + size_bytes);
}

void allocator_memory_add_block(uintptr_t address, uintptr_t size_bytes)
{
    if (RARELY_TRUE(!is_inside(&last_hit, address, size_bytes)))
        add_elsewhere(address, size_bytes);
}

void allocator_memory_remove(uintptr_t start, uintptr_t end)
{
    last_hit = (struct range){ 0 };
    range_set_remove(&ranges, start, end, NULL);
}

const struct range_set *allocator_memory_ranges(void)
{
    return &ranges;
}
