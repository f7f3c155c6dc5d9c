/* Live heap bytes over a selection's range, drawn in text, with its marks below. */
#pragma once

#include "shell/query/selection.h"

#include <stdio.h>

/* Draws nothing if the heap stayed empty or no time passed. */
void heap_chart_print(const struct selection *selection, FILE *out);
