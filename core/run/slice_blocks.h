/* Fills a slice's tables of blocks and functions, by comparing the counters with what they were. So
 * no call pays for slices, and the engines need not know of them. */
#pragma once

#include "core/record/slice.h"

/* How many counters the next scan looks at, and the memory that it may take. */
size_t slice_blocks_count(void);
size_t slice_blocks_growth_bytes(void);

/* `least` is as for a context. */
void slice_blocks_scan(struct slice_draft *draft, uint64_t least);

/* The counters start again from zero. */
void slice_blocks_forget(void);
