/* The heap analysis. It watches the program's own allocator at entry and return. */
#pragma once

#include "core/run/running.h"

extern const struct analysis heap_analysis;
extern unsigned heap_slot;

bool heap_is_inside_allocator(void);

/* A quick test that is seldom true when that is false, and never the other way. */
static inline bool heap_may_be_inside_allocator(void)
{
    return running.stack->innermost_watch[heap_slot] != 0;
}

/* A free of what is no live block. */
void heap_count_bad_free(const struct cell *cell);
