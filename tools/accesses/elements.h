/* The size by which the later offsets of a site's blocks are folded. */
#pragma once

#include "core/valgrind/api.h"
#include "tools/accesses/counters.h"

/* Takes the value of --element-size, as a `struct tool_option` would. */
const char *elements_declare(const char *value);
/* 0 if it is not known. */
UWord elements_size_of(const struct heap_site *site);

/* If a block of this size is an array, a multiple of the size of its elements, but for rare ones.
 */
UWord elements_guess_period(UWord size_bytes);

/* Before an access to such a block is counted. The first that is longer than the head decides. */
static inline void elements_see_block(struct access_counters *counters, UWord size_bytes)
{
    if (RARELY_TRUE(size_bytes > counters_head_bytes && !counters->element_bytes))
        counters->element_bytes = elements_guess_period(size_bytes);
}
