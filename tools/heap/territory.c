#include "tools/heap/territory.h"

enum {
    /* Room for an allocator's header and padding between two blocks. */
    MAX_GAP_BYTES = 64
};

static struct range_set ranges;
static struct range last_hit;

void territory_add(uintptr_t start, uintptr_t end)
{
    range_set_add(&ranges, (struct range){ start, end, NULL }, MAX_GAP_BYTES);
}

static bool is_inside(const struct range *range, uintptr_t address, uintptr_t size_bytes)
{
    return address >= range->start && address + size_bytes <= range->end;
}

void territory_add_block(uintptr_t address, uintptr_t size_bytes)
{
    if (LIKELY_TRUE(is_inside(&last_hit, address, size_bytes)))
        return;
    size_t index = range_set_seek(&ranges, address);
    if (index < ranges.n_items && is_inside(&ranges.items[index], address, size_bytes))
        last_hit = ranges.items[index];
    else
        territory_add(address, address + size_bytes);
}

void territory_remove(uintptr_t start, uintptr_t end)
{
    last_hit = (struct range){ 0 };
    range_set_remove(&ranges, start, end, NULL);
}

const struct range_set *territory_ranges(void)
{
    return &ranges;
}
