/* The slices of time that a profile holds. Their rows are read only by those who ask. */
#pragma once

#include "shell/profile/profile.h"

/* A recorded segment as a slice with no rows. */
struct slice slices_whole_segment(const struct profile *profile, guint segment);
/* Appends the slices of a recorded segment, in order and with no gap. False if it has none; it is
 * then appended whole, unless no instruction ran in it. */
bool slices_append(const struct profile *profile, guint segment, GArray *slices);
/* The same for the whole run; of struct slice, for the caller to free. */
GArray *slices_list(const struct profile *profile);

/* The bound that is nearest to that share of the instructions. */
uint64_t slices_nearest_bound(const struct profile *profile, double share);
/* Where the slices begin that mostly ran in so long a time before the last save. */
uint64_t slices_bound_of_last(const struct profile *profile, uint64_t duration_us);
