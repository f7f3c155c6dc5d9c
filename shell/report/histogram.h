/* How the lengths of one event's occurrences are spread. */
#pragma once

#include "shell/query/event_lengths.h"
#include "shell/request/report.h"

/* The lengths must have their buckets. */
void histogram_add(struct report *report, const char *event, const struct event_lengths *lengths);
