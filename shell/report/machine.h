/* The parts of reports that are about caches, branches and system calls as a whole. */
#pragma once

#include "shell/report/report.h"

/* As Callgrind and the options call them, by `enum cache_level`. */
extern const char *const machine_cache_names[N_CACHE_LEVELS];

/* The totals in `summary`, of whatever was recorded. */
void machine_summarize(struct report *report, uint64_t n_instructions);
/* A note if the analysis was not on throughout the selection, or lost anything. */
void machine_note(struct report *report, enum metered analysis);
/* A note if two profiles simulated different machines. */
void machine_note_difference(struct report *report, const struct profile *other);
