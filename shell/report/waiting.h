/* What `summary`, `threads`, `processes` and `diff` say of waiting, and of who is waited for. */
#pragma once

#include "shell/query/comparison.h"
#include "shell/query/process_work.h"
#include "shell/request/report.h"

/* "Rank 3 (out.3)", or the like; for the caller to free. */
char *waiting_name_process(const struct profile *profile, const struct process_work *all,
                           guint process);

/* A line that says who has the most work, and how much that is beside the mean. */
void waiting_add_headline(struct report *report, const char *who, uint64_t most, uint64_t sum,
                          guint n_members);
/* The table of the functions in which one member works more than the mean. `own` has its work by
 * function, and the selection that of all. */
void waiting_add_excess(struct report *report, const char *who, const uint64_t *own,
                        guint n_members);

void waiting_summarize(struct report *report);
void waiting_compare(struct report *report, const struct comparison *comparison);
