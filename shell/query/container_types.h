/* The types that the frames of the standard libraries of C++ and Rust allocate for. */
#pragma once

#include "shell/profile/data_type.h"
#include "shell/profile/profile.h"

struct container_type {
    /* NULL if the frames do not say. */
    const struct data_type *element;
    /* A hash table of Rust's, which keeps a byte for each element after them all. */
    bool has_tail;
    /* The call is of such a library, so its own pointers say nothing. */
    bool is_library;
};

/* `node` is the allocator's. */
struct container_type container_type_of(const struct profile *profile, uint32_t node);

/* The result of an allocator's `allocate` among the frames of the node's call; or NULL. */
const struct data_type *container_type_allocated(const struct profile *profile, uint32_t node);
