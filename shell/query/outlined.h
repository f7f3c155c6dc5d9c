/* Where in the source the bodies of OpenMP's regions and tasks come from. Compilers make functions
 * of them, with such names as `solve._omp_fn.0` and `.omp_outlined.`. */
#pragma once

#include "shell/profile/profile.h"

enum outlined_kind {
    OUTLINED_NONE,
    OUTLINED_REGION,
    OUTLINED_TASK,
    /* Without optimisation, clang's body only calls another function. */
    OUTLINED_INNER,
};

/* Its strings are interned. */
struct outlined {
    enum outlined_kind kind;
    /* The function that holds the directive. */
    const char *function;
    /* NULL and 0 where unknown. */
    const char *file;
    int line;
    /* `solve (parallel region at solve.c:41)` */
    const char *name;
    /* A context of the call that starts the region or makes the task; or 0. */
    uint32_t origin;
};

/* One for each recorded function, for the caller to free. */
struct outlined *outlined_list(const struct profile *profile);
