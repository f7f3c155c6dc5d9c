/* The accesses of some sites' blocks, by field or by offset. */
#pragma once

#include "shell/query/heap_usage.h"
#include "shell/request/report.h"

/* `stacks` has a flag for each of the usage's stacks, and `node` is the first one's. It goes by the
 * request's `type=`, or else by the sites' own types. */
bool field_tables_add(struct report *report, const struct heap_usage *usage, const bool *stacks,
                      uint32_t node, GError **error);
