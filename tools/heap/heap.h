/* The heap analysis. It watches the program's own allocator at entry and return. */
#pragma once

#include "core/run/running.h"

extern const struct analysis heap_analysis;

bool heap_is_inside_allocator(void);

/* For an analysis to remember that the program was outside any allocator, in this lane. The heap
 * sets it to NULL whenever that may have changed. */
extern const struct lane *heap_lane_outside_allocator;

/* A free of what is no live block. */
void heap_count_bad_free(const struct cell *cell);
