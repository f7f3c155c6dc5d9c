/* Whether the iterations of a function's loops could run in parallel. */
#pragma once

#include "shell/query/verdict.h"

void loop_verdict_clear(struct loop_verdict *verdict);

extern const char *const verdict_names[N_VERDICTS];

/* A struct loop_verdict for each of the function's loops that ran, by line. The array clears them.
 */
GArray *loop_verdicts_of(const struct dep_survey *survey, uint32_t function,
                         const GArray *dependences);
