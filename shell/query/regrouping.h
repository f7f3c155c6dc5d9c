/* The step for `regions=on`: outlined bodies are named for their source, and what OpenMP's workers
 * ran moves under the contexts in which the same body was started.
 *
 * A profile does not say for which of those a worker ran. With one, all is exact. With several, the
 * costs are shared out as the starting thread's are, or as --with=regions has counted. */
#pragma once

#include "shell/query/frame_tree.h"

struct regrouping {
    struct regrouped result;
    /* For each body whose workers were shared out: the number of its contexts, and then those. */
    GArray *shared;
};

/* `extended` has copies of the recorded nodes and moments, to which this adds, and empty rows of
 * costs and of context meters, which it fills. Every recorded number keeps its meaning. */
void regrouping_init(struct regrouping *regrouping, const struct profile *recorded,
                     struct profile *extended);
void regrouping_clear(struct regrouping *regrouping);

/* Gives the workers' recorded nodes the frames of those that stand for them. */
void regrouping_redirect(const struct regrouped *regrouped, struct frame_tree *tree);
