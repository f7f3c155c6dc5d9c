/* What each context is to OpenMP and MPI. Above all: whether its own instructions are waiting.
 *
 * The libraries are mostly stripped, so this goes by the entry point that a context lies under, and
 * by what it leads to. It needs nothing but the tree, and so holds in any range and in a merge. */
#pragma once

#include "core/base/name_parallel.h"
#include "shell/profile/profile.h"

enum node_part {
    NODE_WAITS = 1,
    /* Its function is a region's or a task's body; and it is that or lies below one. */
    NODE_IS_BODY = 2,
    NODE_IN_BODY = 4,
    /* In a thread that an OpenMP runtime has started, from the runtime's first function on. */
    NODE_IN_WORKER = 8,
};

struct parallel_nodes {
    /* By node, an enum node_part. NULL if neither OpenMP nor MPI has run. */
    uint8_t *parts;
    /* By function, an enum parallel_call. */
    uint8_t *calls;
    bool has_bodies;
    bool has_mpi;
    /* Threads have claimed chunks or run tasks. */
    bool has_jobs;
    uint64_t n_updates;
};

/* The profile, which may be a view, owns it until it takes in an update. */
const struct parallel_nodes *parallel_nodes_of(const struct profile *profile);

static inline bool parallel_node_is(const struct parallel_nodes *nodes, uint32_t node,
                                    enum node_part part)
{
    return nodes->parts && nodes->parts[node] & part;
}
