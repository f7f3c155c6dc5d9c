/* The words that name a moment: marks, shares such as `25%`, `last-call`, and the duration of
 * `last=`. */
#pragma once

#include "shell/query/last_call.h"

/* A mark's name, `start`, `now`, or the share at which a cut lies; NULL for any other moment. */
const char *time_moment_name(const struct profile *profile, guint moment);

/* False unless the word is a share, and no mark has that name. `share` is from 0 to 1. */
bool time_is_share(const struct profile *profile, const char *word, double *share);

/* These append to `clocks` where the profile must be cut for a range or a moment, and for `last=`.
 * They leave mistakes to the next three. */
void time_add_cuts(const struct profile *profile, const char *range, GArray *clocks);
void time_add_last_cut(const struct profile *profile, const char *duration, GArray *clocks);

bool time_find_moment(const struct profile *profile, const char *word, guint *moment,
                      GError **error);
/* It leaves alone an end that the range leaves open. */
bool time_find_range(const struct profile *profile, const char *range, guint *from, guint *to,
                     GError **error);
bool time_find_last(const struct profile *profile, const char *duration, guint *from,
                    GError **error);
