/* Numbers for heap sites that follow from their calls alone. The sum of a tree is made anew for
 * each report, and its nodes move up whenever an earlier process has run new code; these stay. They
 * are the same in each process's own profile. */
#pragma once

#include "shell/profile/profile.h"

enum {
    /* No profile has so many nodes. */
    FIRST_LASTING_ID = 100000000
};

/* By node, for the caller to free. No two nodes of heap sites have the same. */
uint32_t *lasting_ids_new(const struct profile *profile);
