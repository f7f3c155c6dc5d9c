/* Where regrouping.h puts each context of OpenMP's workers, and the sharing out of their rows. */
#pragma once

#include "shell/profile/profile.h"

/* Where some of a worker's context goes. */
struct place {
    uint32_t node;
    /* The body's context above it, or the node itself. */
    uint32_t start;
    double weight;
};

struct span_of_places {
    guint first;
    guint n_places;
};

struct placement {
    const struct profile *recorded;
    struct profile *extended;
    /* By recorded node. One that stays has no places. */
    const struct span_of_places *spans;
    const GArray *places;
};

/* Fills the extended profile's empty rows of costs and of context meters, and sets its moments. */
void placement_split_rows(const struct placement *placement);
