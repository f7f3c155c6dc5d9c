/* How much each process of a merge has worked, and how much it has waited. */
#pragma once

#include "shell/query/work_split.h"

struct process_work {
    struct work_split split;
    /* False if a release that kept neither has merged it. It then has the instructions of its whole
     * run, and no waiting. */
    bool is_known;
    bool has_rank;
    uint32_t rank;
};

/* One for each process, for the caller to free. Only the selection's range counts, and that must
 * lie between marks. */
struct process_work *process_work_list(const struct selection *selection);
