/* What the reports on memory share. */
#pragma once

#include "shell/query/heap_usage.h"
#include "shell/report/report.h"

/* heap_usage_init for the report's selection, with a note on whatever is not exact. */
void heap_parts_usage(struct report *report, struct heap_usage *usage);

/* {peak_bytes, live_bytes, allocated_bytes, allocations, ...} */
json_t *heap_parts_json_totals(const struct heap_usage *usage);
void heap_parts_print_totals(const struct report *report, const struct heap_usage *usage);

/* The callers of the allocator's node, innermost first. */
json_t *heap_parts_json_stack(const struct profile *profile, uint32_t node);
/* The same, a frame a line, up to `main` or to the report's depth. */
void heap_parts_print_stack(const struct report *report, uint32_t node);
