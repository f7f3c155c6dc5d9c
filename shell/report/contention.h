/* What other reports show of shared lines and of locks. */
#pragma once

#include "shell/query/comparison.h"
#include "shell/request/report.h"

/* A line for each analysis that was on. */
void contention_summarize(struct report *report);
/* A table for each analysis that both sides have. */
void contention_compare(struct report *report, const struct comparison *comparison);
