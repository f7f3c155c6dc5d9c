/* Makes one slice of two neighbours, or a smaller one of one. */
#pragma once

#include "core/record/slice.h"

/* `second` may be NULL. Contexts with fewer instructions than `least` are left out, and the other
 * tables' rows of a like share. The draft must be empty. */
void slice_join(struct slice_draft *draft, const struct slice *first, const struct slice *second,
                uint64_t least);
