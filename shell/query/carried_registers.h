/* What an optimiser may have meant by a register that a loop carries. */
#pragma once

#include "shell/query/loop_scope.h"

/* A compiler may keep a counter's last value beside the counter. */
bool carried_follows_counter(const struct loop_scope *scope, const struct value *carried,
                             struct offset_value *step);
/* A compiler may keep a value that it has loaded for the next iteration, and so may the source. */
bool carried_is_only_loaded(const struct loop_scope *scope, const struct value *carried);
/* What a call leaves in a register that holds no result is no value. */
bool carried_is_debris(const struct loop_scope *scope, const struct value *carried);
/* Whether copies take it to a call within the loop. */
bool carried_reaches_call(const struct loop_scope *scope, const struct value *carried);
/* Whether one that steps stands for memory, which no clause makes linear. */
bool carried_is_foreign(const struct loop_scope *scope, const struct value *carried,
                        bool is_counter);
/* Whether the value is also what some variable takes into the next iteration. */
bool carried_is_copied(const struct loop_scope *scope, const struct value *value);
