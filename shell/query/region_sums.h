/* The parallel regions of a selection, and what they leave of its work for one thread to do.
 * A run is in the selection if the call that started it is. */
#pragma once

#include "shell/query/outlined.h"
#include "shell/query/selection.h"

struct region_thread {
    uint32_t thread;
    uint64_t figures[N_REGION_FIGURES];
};

struct region_sum {
    uint32_t body;
    struct outlined source;
    uint64_t figures[N_REGION_FIGURES];
    /* Of struct region_thread, by their numbers. */
    GArray *threads;
    /* Some of its runs were inside other regions. */
    bool is_nested;
};

struct region_sums {
    /* Of struct region_sum. */
    GArray *regions;
    /* Work in no region, and in the outermost ones. */
    uint64_t serial;
    uint64_t parallel;
    /* The second, if each phase took as long on all its threads as on the busiest. */
    double occupied;
};

void region_sums_init(struct region_sums *sums, const struct selection *selection);
void region_sums_clear(struct region_sums *sums);

typedef struct region_sums owned_region_sums;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(owned_region_sums, region_sums_clear)

/* REGION_BUSIEST or REGION_PATH, over the mean. A range that cuts a run could make it less than 1.
 */
static inline double region_ratio(const struct region_sum *region, enum region_figure figure)
{
    uint64_t mean = region->figures[REGION_MEAN];
    return mean && region->figures[figure] > mean ? (double)region->figures[figure] / (double)mean
                                                  : 1;
}

/* What its threads could have run while they stood at barriers. */
static inline uint64_t region_idle(const struct region_sum *region)
{
    double idle = (double)region->figures[REGION_WORK] * (region_ratio(region, REGION_PATH) - 1);
    return idle < 0x1p63 ? (uint64_t)idle : INT64_MAX;
}

/* By Amdahl's law; with the regions in perfect balance, or in that which they have. */
double region_sums_speed_up(const struct region_sums *sums, unsigned n_cores, bool is_balanced);
