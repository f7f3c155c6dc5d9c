/* Growth of a plain array that is kept beside its length and capacity. */
#pragma once

#include "core/base/platform.h"

/* Returns `items`, moved if need be, with room for `n_wanted`. New items are not zeroed. */
static inline void *array_reserve(const char *tag, void *items, size_t item_bytes, size_t *capacity,
                                  size_t n_wanted)
{
    if (LIKELY_TRUE(n_wanted <= *capacity))
        return items;
    *capacity = n_wanted > 2 * *capacity ? n_wanted + 8 : 2 * *capacity;
    return platform_resize(tag, items, *capacity * item_bytes);
}
