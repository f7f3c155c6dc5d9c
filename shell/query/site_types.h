/* The type of the blocks that a site allocates, as far as the debug information proves it. */
#pragma once

#include "shell/profile/data_type.h"
#include "shell/profile/profile.h"

/* `node` is the allocator's, as in a `struct heap_site`. For an array or a container's buffer it is
 * the element's type. NULL if unknown. The answer is kept, so asking again is cheap. */
const struct data_type *site_type(const struct profile *profile, uint32_t node);
