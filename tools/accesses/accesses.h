/* Counts the program's reads and writes of heap blocks, by allocation site and by offset. */
#pragma once

#include "core/analysis.h"

extern const struct analysis accesses_analysis;

/* The access at this address missed the first-level cache. Does nothing while the analysis is off.
 */
void accesses_count_miss(Addr address, bool misses_last_level);
