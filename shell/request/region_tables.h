/* The tables about parallel regions, for the reports and the page. Each is new and not yet added.
 */
#pragma once

#include "shell/query/region_sums.h"
#include "shell/request/report.h"

extern const struct column region_columns[];

/* A row's origin is its region's number. They are not sorted. */
struct table *regions_table(const struct region_sums *sums);
struct table *regions_thread_table(const struct region_sum *region);
struct table *regions_speed_up_table(const struct region_sums *sums);

/* On what the figures assume, and on what they miss. */
void regions_note(struct report *report, const struct region_sums *sums);
