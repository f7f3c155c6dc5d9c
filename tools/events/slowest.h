/* Keeps the costs of each event's slowest occurrence in the open segment.
 *
 * Which is the slowest shows only at its end, so each open one has a log. Whenever the lane is
 * chosen anew, what ran until then goes into the logs of those that were open. */
#pragma once

#include "tools/events/event_log.h"

/* Counts must be settled. The open occurrences stay. */
void slowest_settle(void);
/* The same, before the lane is chosen; and then each occurrence that is open from now on. */
void slowest_choose_lane(void);
void slowest_follow(const struct occurrence *occurrence);
void slowest_lane_changed(void);

/* It frees the occurrence's log, if it has one. One of a parent process is not `own`. */
void slowest_end(const struct occurrence *occurrence, const struct cell *cell, uint64_t length,
                 bool is_own);

void slowest_save(struct segment *out);
