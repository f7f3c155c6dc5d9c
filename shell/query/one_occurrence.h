/* Puts single occurrences of an event in place of a profile's run, so that any report can show one.
 */
#pragma once

#include "shell/query/selection.h"

enum {
    MAX_OCCURRENCES = 2
};

struct wanted_occurrence {
    /* With an event, and no `occurrence`. The profile must have been cut for its time. */
    struct filter filter;
    bool is_mean;
    /* These are filled in: how many it is the mean of, or else the one that was found. */
    uint64_t n_occurrences;
    uint32_t event;
    uint32_t thread;
};

/* Afterwards, number i is the range from moment 2i to the next. No selection may be in use. */
bool one_occurrence_arrange(const struct profile *profile, struct wanted_occurrence *wanted,
                            size_t n_wanted, GError **error);
