/* Finds what a lane has cost since it was last looked at, in time that goes with what changed.
 *
 * No call says which contexts it touches. But one can have changed only if its caller has, or if it
 * was on the stack; and the clock says when all are found. */
#pragma once

#include "core/calls/lanes.h"
#include "tools/events/cost_log.h"

/* When a lane with events begins to run. Others may have freed its blocks meanwhile. */
void lane_changes_enter(void);
/* It has run so many instructions, starting in that node. Every stretch that a lane with events
 * runs must be taken. */
void lane_changes_take(const struct lane *lane, uint32_t node, uint64_t n_instructions,
                       struct cost_log *log);
/* The counters start again from zero. */
void lane_changes_forget(void);
