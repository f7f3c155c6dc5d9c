/* The verdicts of a profile that has no code, as those of the first release have not. They go by
 * the lines of the dependences, and may err to either side. */
#pragma once

#include "shell/query/verdict.h"

/* Appends the function's loops. */
void loop_guesses_add(const struct dep_survey *survey, uint32_t function, const GArray *dependences,
                      GArray *verdicts);
