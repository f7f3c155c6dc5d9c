/* A recorded profile as the programmer sees it: a shallow copy with more functions, call sites and
 * nodes. Whatever reads a profile reads this one too, and every recorded number holds in it. */
#pragma once

#include "shell/query/regrouping.h"
#include "shell/query/sharing.h"

#define HIDDEN_NAME "[hidden]"

struct profile_view {
    struct profile profile;
    /* All calling contexts. */
    struct frame_tree tree;
    /* The function that gets the cost of hidden frames with no kept one above. */
    uint32_t hidden_function;
    /* False if it was not asked to, or nothing is inlined. The next two are then empty. */
    bool is_expanded;
    struct expansion expansion;
    struct sharing sharing;
    /* Empty unless this is the profile of `profile.regrouped`. */
    struct regrouping regrouping;
    uint64_t n_updates;
};

/* The recorded profile owns it, and keeps it until it takes in an update. */
const struct profile_view *view_of(const struct profile *recorded, bool expands_inlined);

/* The same with `regions=on`; NULL if no body of a region has run. */
const struct profile_view *view_regrouped(const struct profile *recorded, bool expands_inlined);

/* The view whose profile that is, or NULL for a recorded one. */
static inline const struct profile_view *view_around(const struct profile *profile)
{
    return profile->recorded ? (const struct profile_view *)profile : NULL;
}

/* What a function was declared as, if the profile is an expanded view and knows; else NULL. */
static inline const struct declared *view_declared(const struct profile *profile, uint32_t function)
{
    const struct profile_view *view = view_around(profile);
    return view && view->is_expanded ? expansion_declared(&view->expansion, function) : NULL;
}

/* A flag for each compiled function that holds a copy of a function that the name means, for the
 * caller to free; NULL if there is none. */
bool *view_find_hosts(const struct profile *profile, const char *name);

/* The node that made a node's call, which in a view may be an inlined one. */
uint32_t view_parent_node(const struct profile *profile, uint32_t node);
