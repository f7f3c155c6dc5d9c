/* Makes moments of the bounds of slices, so that a range between them is one like any other.
 *
 * The parts of a segment always add up to it. What its slices do not place is shared out so that
 * each part keeps its total and each function its self cost; the moments say how much that was. */
#pragma once

#include "shell/profile/profile.h"

/* Changes the profile's moments and rows in place, and undoes any earlier cuts; so no selection of
 * it may be in use. Times that are no bound of a slice are left out. */
void cutting_apply(const struct profile *profile, const uint64_t *clocks, size_t n_clocks);
