#pragma once

#include "shell/request/report.h"

/* The totals of each kind, for the summary. The profile must have a scan. */
void leaks_summarize(struct report *report);
