/* Asks the kernel which of the program's pages are resident, and tells what they hold.
 * The tool's own mappings are left out. */
#pragma once

#include "core/base/encoder.h"
#include "core/base/memory_format.h"
#include "core/base/range_set.h"

struct census {
    uint64_t bytes[N_MEMORY_PARTS];
    /* Rows of a heap site and its bytes that are not resident. */
    struct encoder sites;
};

/* `page_map` is open on /proc/self/pagemap. `shares_pages` is set once the process has been on
 * either side of a fork. False, with nothing to clear, if it cannot be taken. */
bool census_take(struct census *census, int page_map, const struct range_set *stacks,
                 bool shares_pages);

static inline uint64_t census_resident_bytes(const struct census *census)
{
    uint64_t sum = 0;
    for (int part = 0; part < MEMORY_RESERVED; part++)
        sum += census->bytes[part];
    return sum;
}
