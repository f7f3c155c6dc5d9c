/* Decides when a slice ends, and has it filled. Counts must be settled.
 *
 * Slices earn a share of the instructions that run, and spend what they are reckoned to cost. So a
 * large program gets fewer of them early on, and the details by context only now and then. */
#pragma once

#include "core/record/segment.h"

/* When the clock starts from zero. `start_us` is monotonic. */
void slicer_start(uint64_t start_us);

/* Before a thread goes on. Returns how many instructions may run before it is asked again. */
uint64_t slicer_check(void);
/* For whoever has asked the time anyway. */
void slicer_see_time(uint64_t now_us);

/* Around all else that a save gathers. */
void slicer_before_save(enum save_kind kind);
void slicer_save(struct segment *out);
