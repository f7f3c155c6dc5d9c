/* What other reports say of parallel regions. */
#pragma once

#include "shell/query/comparison.h"
#include "shell/request/report.h"

/* These add nothing unless the regions were followed; the second, on both sides. */
void regions_summarize(struct report *report);
void regions_compare(struct report *report, const struct comparison *comparison);
