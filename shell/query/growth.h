/* Containers that grow step by step to about the same size. The profile has each site's count of
 * blocks by power of two, and every such container passes through the same ones. */
#pragma once

#include "shell/query/heap_usage.h"

struct growth {
    /* 0 if the stack's blocks show no such thing. */
    uint64_t n_containers;
    /* What most of them end with. */
    uint64_t final_bytes;
    /* Of the blocks that they outgrew. */
    uint64_t outgrown_bytes;
};

/* One for each of `stacks`, which is from heap_usage_stacks; for the caller to free. */
struct growth *growth_find(const struct selection *selection, const struct heap_usage *usage,
                           const GArray *stacks);
