/* What a profile tells of the sizes of each site's blocks, over the whole run. It has sums and
 * powers of two, not each size. */
#pragma once

#include "shell/profile/profile.h"

struct block_sizes {
    /* Of struct holding: some sets of its blocks. */
    GArray *sets;
    /* The most that its smallest block can have, leaving out empty ones. */
    uint64_t least_bytes;
    /* If all that is known says that they have one size, that; else 0. */
    uint64_t only_bytes;
    bool has_empty;
};

/* From the allocator's node to its struct block_sizes. */
GHashTable *block_sizes_gather(const struct profile *profile);

/* Whether each block may be `start_bytes` and then a whole number of elements. */
bool block_sizes_fit(const struct block_sizes *sizes, uint64_t start_bytes, uint64_t element_bytes);
