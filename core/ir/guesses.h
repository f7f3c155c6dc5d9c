/* Valgrind sends each computed jump through its dispatcher, but chains constant ones. So a block
 * whose target can be guessed first tries that. */
#pragma once

#include "core/valgrind/api.h"

/* Adds the last statements to `out`, which is `in` instrumented. Call it just before `in` runs. */
void guesses_add_exit(IRSB *out, const IRSB *in);
