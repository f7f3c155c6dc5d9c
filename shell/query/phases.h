/* The stretches of a run in which clearly different code was at work. */
#pragma once

#include "shell/profile/profile.h"

struct phase {
    /* Bounds of slices. */
    uint64_t from_clock;
    uint64_t to_clock;
    uint64_t n_instructions;
    /* The outermost function that has most of it and little of its neighbours; or failing that, the
     * one whose self cost sets it apart most. */
    uint32_t function;
};

/* In order, for the caller to free. It is empty unless there are a few, and unlike each other. */
GArray *phases_find(const struct profile *profile);
