/* Copied code logs its accesses for the modules that have `see_accesses`. */
#pragma once

#include "core/copy/pieces.h"
#include "core/copy/scan.h"

/* The code before `step`, which is logged and has its registers. `end` is that of its block. */
void logging_put(const struct step *step, const struct step *end, struct hazard *state);

/* Before and after a `rep`, in the usual state. Each of its pointers takes two entries. */
void logging_put_string_starts(const struct step *step, struct hazard *state);
void logging_put_string_ends(const struct step *step, struct hazard *state);
/* In the place of the second, after a fault. */
void logging_end_strings(unsigned n_entries, int64_t n_steps_up);

void logging_reset(void);
void logging_pass_on(const struct logged_access *first, const struct logged_access *end);
/* Whether a fault at that address only means that the log is full. */
bool logging_is_overflow(Addr address);
