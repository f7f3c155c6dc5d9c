/* What a merge keeps of regions, of ranks, and of each process's work and waiting. */
#pragma once

#include "shell/merge/period.h"

/* A zeroed one is empty. */
struct team_sums {
    struct sums ranks;
    /* Of the process with the most work so far: how much, and how much by merged function. */
    uint64_t most_work;
    struct sums busiest;
};

void team_sums_clear(struct team_sums *sums);

/* `first` is the number that the profile's first process has in the merge. */
void team_sums_add(struct team_sums *sums, const struct selection *whole,
                   const struct renumbering *numbers, guint first);
void team_sums_add_period(struct period *period, const struct selection *range,
                          const struct renumbering *numbers, guint first);

/* After the processes. */
void team_sums_write(const struct team_sums *sums, struct segment *out);
void team_sums_write_period(const struct period *period, struct segment *out);
