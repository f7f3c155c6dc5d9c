/* What a loop's source does with a plain variable. */
#pragma once

#include "shell/request/loop_text.h"

/* What an iteration does with a variable, as far as the source is plain about it. */
enum use {
    /* It is not assigned to by name, or is declared inside. */
    USE_NONE,
    /* It is assigned to before any other use: in every iteration, or in those that use it. */
    USE_ALWAYS_SET,
    USE_SET,
    /* It is first assigned to under a condition, and used outside that too. */
    USE_MAYBE_SET,
    /* Every iteration adds the same to it. */
    USE_STEPPED,
    /* It is only added to. */
    USE_SUMMED,
    /* It is only in `x = x || test`, or is a flag that is only raised; and the reverse. */
    USE_ANY,
    USE_ALL,
    USE_OTHER,
};

enum use loop_use_of(const struct loop_text *text, const char *name);
/* Interned: what every iteration adds to it, as a number or a name. NULL unless USE_STEPPED. */
const char *loop_step_of(const struct loop_text *text, const char *name);
/* False only if nothing can read what the loop leaves in it. */
bool loop_is_read_later(const struct loop_text *text, const char *name);
