/* Copied code logs its accesses for the modules that have `see_accesses`. They are told before
 * anything else happens in C, so they find the heap and the lane as each access did. */
#pragma once

#include "core/copy/pieces.h"
#include "core/copy/routines.h"
#include "core/copy/scan.h"

/* The code before `step`, which is logged. `end` is that of its block. It borrows two registers for
 * as many steps as it can, and says so in `state`. */
void logging_put(const struct step *step, const struct step *end, struct hazard *state);

void logging_reset(void);
void logging_pass_on(const struct logged_access *first, const struct logged_access *end);
/* Whether a fault at that address only means that the log is full. */
bool logging_is_overflow(Addr address);
