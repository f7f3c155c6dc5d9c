/* Copied code logs its accesses for the modules that have `see_accesses`. */
#pragma once

#include "core/copy/pieces.h"
#include "core/copy/scan.h"

/* The code before `step`, which is logged and has its registers. `end` is that of its block. */
void logging_put(const struct step *step, const struct step *end, struct hazard *state);

void logging_reset(void);
void logging_pass_on(const struct logged_access *first, const struct logged_access *end);
/* Whether a fault at that address only means that the log is full. */
bool logging_is_overflow(Addr address);
