/* Dependences as tables, for `deps` and for the page. The caller owns each new one. */
#pragma once

#include "shell/request/dep_study.h"
#include "shell/request/loop_tables.h"

struct table *deps_function_table(uint64_t total);
void deps_add_function(struct table *table, const struct dep_survey *survey, uint32_t function);
struct table *deps_pair_table(const struct profile *profile, const struct dep_study *study);
/* Those between the lines of `function`, or with NULL between events. People see the dependences
 * that `is_shown` flags, with `max_channels` of what each flows through. Scripts get the others
 * too if it `has_rest`. */
struct table *deps_dependence_table(const struct profile *profile, const char *function,
                                    const GArray *dependences, const bool *is_shown,
                                    guint max_channels, bool has_rest);
