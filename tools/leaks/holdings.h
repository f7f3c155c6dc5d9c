/* Folds the heap's dominator tree into one that fits in a profile.
 *
 * The blocks of one site below one group are a group. A block whose site is that of a group above
 * it joins that one, so a list or a tree is one group however long it is. */
#pragma once

#include "core/base/encoder.h"
#include "tools/leaks/heap_graph.h"

/* Writes the fields of a RECORD_OWNERS that follow the time. The graph gains the roots of what is
 * shared. False if there is not enough memory. */
bool holdings_encode(struct encoder *out, struct heap_graph *graph);
