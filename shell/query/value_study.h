/* Finishes a function's graph of values: follows them through its variables in memory, finds
 * minima and maxima, and which values have an effect. */
#pragma once

#include "shell/query/value_shapes.h"

/* For value_graph_free. */
struct value_graph *value_study(struct machine *machine, const struct machine_graph *code);
