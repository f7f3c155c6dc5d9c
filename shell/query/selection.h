/* The part of a profile that a report is about: a range of time, some lanes, and some contexts. */
#pragma once

#include "shell/base/arrays.h"
#include "shell/profile/function_names.h"
#include "shell/profile/view_options.h"
#include "shell/query/hiding.h"
#include "shell/query/stacks.h"
#include "shell/query/time_bounds.h"

/* What a user asked for. NULL means no restriction. The profile must have been cut for its time. */
struct filter {
    const char *range;
    const char *under;
    const char *thread;
    const char *event;
    struct view_options view;
    /* The tree is to be the view's. Otherwise it is the recorded one, unless `under` is inlined. */
    bool shows_functions;
    /* Further words that name functions. One that exists only inlined turns that part of the view
     * on. */
    const char *named[2];
    /* A duration, in place of the range. */
    const char *last;
    /* In place of both: 1 + the number of one that one_occurrence.h has arranged; or 0. */
    guint occurrence;
};

struct selection {
    /* The one that was given, or a view of it. */
    const struct profile *profile;
    /* Moments. */
    guint from;
    guint to;
    /* A flag for each lane. */
    bool *has_lane;
    /* The calling contexts, after the filter's steps. */
    struct frame_tree tree;
    /* A flag for each event that the filter names; NULL if it names none. */
    bool *has_event;
    /* ALL_THREADS unless the filter names one. */
    uint32_t thread;
    bool limits_lanes;
    bool limits_nodes;
    bool expands_inlined;
    /* It would by default, but only the C library has inlined code, and the program is running. */
    bool spares_c_library;
    /* A flag for each function that `under` names; NULL without that. */
    bool *is_root;
    /* One of those is inlined and was in gaps, so not all that ran under it is known. */
    bool is_partial;
    struct hiding hiding;
    /* Those of `hide=` and `keep=`, and the heap's stacks under the view. */
    struct frame_patterns *patterns;
    struct stack_view *stacks;
    /* For extra_amounts.h. */
    GPtrArray *amounts_store;
};

bool selection_init(struct selection *selection, const struct profile *profile,
                    const struct filter *filter, GError **error);
void selection_clear(struct selection *selection);

/* names_match, with all copies of a function as the one that stands for them. */
bool *selection_match(const struct selection *selection, const char *name, GError **error);
/* names_event_fits; and failing the closest fit, a function's name means all of its labels. */
bool selection_event_fits(const char *event, const char *wanted, enum name_fit fit);
/* Whether the name means no compiled function, but an inlined one. */
bool selection_is_only_inlined(const struct profile *profile, const char *name);
/* The innermost copy around an inlined one whose function is not hidden, or 0. */
uint32_t selection_kept_copy(const struct selection *selection, uint32_t copy);

/* Ends the range at a mark inside it. */
bool selection_end_at(struct selection *selection, const char *mark, GError **error);

static inline const char *selection_moment_name(const struct profile *profile, guint moment)
{
    return time_moment_name(profile, moment);
}

/* Whether either end is the bound of a slice, and no mark. */
static inline bool selection_is_cut(const struct selection *selection)
{
    return profile_moment(selection->profile, selection->from)->is_cut ||
           profile_moment(selection->profile, selection->to)->is_cut;
}

static inline bool selection_has(const struct selection *selection, uint32_t node, uint32_t lane)
{
    return frame_of_node(&selection->tree, node) && selection->has_lane[lane];
}

static inline bool selection_hides(const struct selection *selection, uint32_t node)
{
    const bool *is_hidden = selection->hiding.is_hidden;
    return is_hidden && is_hidden[profile_node(selection->profile, node)->function];
}

static inline bool selection_has_segment(const struct selection *selection, uint32_t index)
{
    return index >= selection->from && index < selection->to;
}

static inline guint selection_first_row(const struct selection *selection, enum row_table table)
{
    return profile_moment(selection->profile, selection->from)->n_rows[table];
}

static inline guint selection_end_row(const struct selection *selection, enum row_table table)
{
    return profile_moment(selection->profile, selection->to)->n_rows[table];
}

#define FOR_EACH_ROW(index, range, table)                     \
    for (guint index = selection_first_row(range, table),     \
               index##_end = selection_end_row(range, table); \
         (index) < index##_end; (index)++)

static inline uint64_t selection_tally(const struct selection *selection, enum tally_kind kind)
{
    return profile_moment(selection->profile, selection->to)->tallies[kind] -
           profile_moment(selection->profile, selection->from)->tallies[kind];
}
