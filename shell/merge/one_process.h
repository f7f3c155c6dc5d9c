/* `process=PID`: one process of a merged profile, from the file that it came from. */
#pragma once

#include "shell/profile/profile.h"

/* Sets `*found` to a new profile, or to NULL if `whole` is that process's already. Several images
 * of one process are added up. */
bool one_process_open(const struct profile *whole, const char *pid, char *const *words,
                      struct profile **found, GError **error);

/* A range or a mark of the whole, or NULL, as that process knows it: with `now` for a mark that
 * came after its end, and `start` for one that came before it began. Interned. */
const char *one_process_range(const struct profile *whole, const struct profile *one,
                              const char *range);

/* Whether all but the first of a tree did no more than start a program that is not profiled. */
bool one_process_is_alone(const struct profile *sum);
