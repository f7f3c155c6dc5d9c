/* What is recorded of events: their names, how often they happened and how long they took, and
 * the order of the first of them. An event's total cost is not here: that is its lanes'. */
#pragma once

#include "core/calls/contexts.h"
#include "core/record/slice.h"

enum {
    MAX_EVENT_NAME_BYTES = 200
};

struct event {
    struct table_link link;
    char *name;
    uint32_t id;
};

/* One occurrence that has begun. */
struct occurrence {
    const struct event *event;
    struct event_counts *counts;
    /* On whichever clock measures this kind of event. */
    uint64_t start;
    uint32_t thread;
    uint32_t n_forks_before;
    uint64_t start_clock;
    /* For slowest.h; NULL inside another of the same event. */
    struct cost_log *log;
};

void event_log_init(void);

/* NULL past the limit on names, which is tallied. */
const struct event *event_log_intern(const char *name);
const struct event *event_log_find(const char *name);
/* A new one, which does not count toward that limit. */
const struct event *event_log_add_labelled(const char *name);

/* The occurrence has its event and its log. `cell` is where it begins, in a lane that has the
 * event. */
void event_log_begin(struct occurrence *occurrence, const struct cell *cell, uint32_t thread,
                     uint64_t start);
/* False if it began in the parent, and is that process's occurrence. */
bool event_log_end(const struct occurrence *occurrence, uint64_t end);
const struct cell *event_log_cell(const struct occurrence *occurrence);

void event_log_save(struct segment *out);
void event_log_slice(struct slice_draft *draft);
void event_log_forked(void);
