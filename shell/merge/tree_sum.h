/* The sum of a tree of processes as it is now, those that have ended included. */
#pragma once

#include "shell/profile/profile.h"

struct tree_member {
    /* Its profile. `process=` opens that again, so it is absolute. */
    const char *path;
    /* Open on the same, or -1. */
    int fd;
    /* As `ps` shows it; NULL if it has ended. */
    const char *title;
};

/* A merged profile with no file, for the caller to free. The root comes first, and a process's
 * images in their order. The marks are the root's, and those of at least half of the processes that
 * run. A file that cannot be read is named in a remark; it fails only if none can. It has
 * slices only if the words of the command that it is for need them. */
struct profile *tree_sum(const struct tree_member *members, size_t n_members, char *const *words,
                         struct binaries *binaries, GError **error);
