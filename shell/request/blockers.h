/* The variables that keep iterations or calls in order. */
#pragma once

#include "shell/request/dep_names.h"

struct blocker {
    /* Interned. */
    const char *name;
    uintptr_t identity;
    /* The name is no variable's. */
    bool is_described;
    /* RAW if any of its dependences is. The rest is of the commonest of that kind. */
    enum dep_kind kind;
    /* In the function that has the loop or the calls. */
    int from_line;
    int to_line;
    /* The accesses, as near as the user's code comes to them. */
    struct source_frame from;
    struct source_frame to;
    /* The least, in iterations; 0 if unknown. */
    uint64_t distance;
    uint64_t count;
    /* Unless REDUCE_NONE, it is only updated, by this operation. */
    enum reduction_op op;
};

GArray *blockers_new(void);
/* Each variable is kept once. `home` is as for dep_name_of. */
void blockers_add(GArray *blockers, const struct dep_sources *sources, const struct loop_fact *fact,
                  const struct dep_name *name, const struct source_spot *home);
/* Values that are passed on come before memory that is only reused, then variables before other
 * memory, and then the commonest. */
void blockers_sort(GArray *blockers);
