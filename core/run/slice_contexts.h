/* Fills a slice's tables of contexts. Looking at all of them may cost too much to do each time, so
 * the hot ones are watched in between. Rows below `least` instructions are left out. */
#pragma once

#include "core/record/slice.h"

/* The memory that a slice may take, and the work of a scan of all. */
size_t slice_contexts_growth_bytes(bool scans_all);
uint64_t slice_contexts_scan_work(void);

/* For each slice: the watched ones, and those that are new. */
void slice_contexts_watch(struct slice_draft *draft, uint64_t least);
/* After that, now and then: all others, since the last such scan. It chooses which to watch. */
void slice_contexts_scan(struct slice_draft *draft, uint64_t least);

/* The counters start again from zero. */
void slice_contexts_forget(void);
