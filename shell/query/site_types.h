/* The type of the blocks that a site allocates, as far as the debug information proves it. */
#pragma once

#include "shell/profile/data_type.h"
#include "shell/profile/profile.h"

enum block_shape {
    /* Each block is one object. */
    BLOCK_SINGLE,
    BLOCK_ARRAY,
    /* One object, whose last member is an array that fills the block. */
    BLOCK_FLEXIBLE,
    /* Bytes that the type does not describe follow one object. */
    BLOCK_WITH_TAIL,
    /* A hash table of Rust's: an array, and then a byte for each element. */
    BLOCK_TABLE,
};

struct site_typing {
    /* NULL if unknown. For an array or a container's buffer it is the element's. */
    const struct data_type *type;
    enum block_shape shape;
    /* What comes before it: a wrapper's header, or the count of `new[]`. */
    uint64_t start_bytes;
};

/* `node` is the allocator's, as in a `struct heap_site`. The answer is kept until the profile
 * changes, so asking again is cheap. */
struct site_typing site_typing_of(const struct profile *profile, uint32_t node);

/* The type, where offsets in a block can be taken for offsets in it or in an array of it; or NULL.
 */
const struct data_type *site_type(const struct profile *profile, uint32_t node);
