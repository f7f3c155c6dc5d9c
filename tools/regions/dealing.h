/* Deals the jobs of one phase out as a real machine would: each to the thread that is free first.
 * Under Valgrind, whichever thread has the CPU takes them all. */
#pragma once

#include "core/base/platform.h"

enum {
    /* Only the last ones decide how evenly the threads end. */
    N_KEPT_JOBS = 256
};

/* A zeroed one has none, and its first job has number 0. */
struct jobs {
    /* The numbers of those that are kept. */
    uint64_t first;
    uint64_t end;
    uint64_t kept[N_KEPT_JOBS];
    /* Of the earlier ones. */
    uint64_t sum;
    uint64_t largest;
};

/* `size` is all that the job has come to, with this amount. */
void jobs_add(struct jobs *jobs, uint64_t job, uint64_t amount, uint64_t size);
/* Adds them to the threads' loads, and forgets them. There is at least one thread. */
void jobs_deal(struct jobs *jobs, uint64_t *loads, uint32_t n_threads);
