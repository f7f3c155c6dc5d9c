/* Follows mmap, munmap, mremap and brk: for the allocators' memory, and for --pages-as-heap. */
#pragma once

#include "core/base/range_set.h"
#include "core/module.h"

extern const struct module mappings_module;

/* Whether mapped pages stand in the ledger, instead of blocks. */
bool mappings_replace_heap(void);
/* Those pages; the values are their heap sites. */
const struct range_set *mappings_pages(void);
/* Whether the file is an allocator and nothing else, so that all its data is allocator state. */
bool mappings_is_allocator_library(const char *path);
