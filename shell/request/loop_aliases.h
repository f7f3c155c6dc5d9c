/* A clause gives the loop's own text a new variable. Whatever else leads to the old one goes on
 * using that, and the run need not show it: the compiler may have seen through it. */
#pragma once

#include "shell/request/loop_text.h"

/* Whether the loop also reaches the variable through a callee, or through a pointer or reference
 * that was made before it. */
bool loop_has_alias_of(const struct loop_text *text, const char *name);

/* Whether the callee has the variable that the name means in the loop. */
bool loop_shares_with(const struct loop_text *text, const struct source_callee *callee,
                      const char *name);
