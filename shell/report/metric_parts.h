/* What the reports and exports that take any metric share. */
#pragma once

#include "shell/query/metrics.h"
#include "shell/report/report.h"

/* Adds a note on whatever is not exact about the metric in the report's selection. */
void metric_parts_note(struct report *report, const struct metric *metric);

/* The metrics that the profile has, with those notes. */
GPtrArray *metric_parts_recorded(struct report *report);
