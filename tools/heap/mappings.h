/* Follows mmap, munmap, mremap and brk: for the allocators' territory, and for --pages-as-heap. */
#pragma once

#include "core/analysis.h"

extern const struct analysis mappings_analysis;

/* Whether mapped pages stand in the ledger, instead of blocks. */
bool mappings_replace_heap(void);
/* Whether the file is an allocator and nothing else, so that all its data is allocator state. */
bool mappings_is_allocator_library(const char *path);
