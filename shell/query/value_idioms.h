/* Puts one operation in place of the several that compilers make of it. */
#pragma once

#include "shell/query/value_shapes.h"

/* Calls such as `fmax` and `std::min`. Before the cells are found. */
void idioms_replace_calls(struct value_graph *graph);
/* Minima and maxima by masks, conditional moves and branches. It must be known which values have an
 * effect, which this then changes. */
void idioms_find_extremes(struct value_graph *graph);
/* Whether the call was to `std::min` or `std::max`, whose reads now count as the caller's. */
bool idioms_is_choice(const struct machine *machine, uint32_t callee);
