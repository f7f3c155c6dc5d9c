/* Where threads synchronise under any schedule. Whoever watches a runtime tells of that, in the
 * running thread, and one analysis listens. A key is any word but 0 that names the occasion. */
#pragma once

#include "core/valgrind/api.h"

enum meeting {
    MEETING_RELEASE,
    MEETING_ACQUIRE,
    MEETING_FORGET,
    MEETING_ARRIVE,
    MEETING_LEAVE,
};

extern void (*meetings_listener)(enum meeting what, UWord key);

/* NULL for none. All functions get their roles anew. */
void meetings_listen(void (*listener)(enum meeting what, UWord key));

static inline bool meetings_are_wanted(void)
{
    return meetings_listener != NULL;
}

static inline void meetings_tell(enum meeting what, UWord key)
{
    if (meetings_listener)
        meetings_listener(what, key);
}

/* All that this thread has done comes before what any does after a later acquire of the key. */
static inline void meetings_release(UWord key)
{
    meetings_tell(MEETING_RELEASE, key);
}

static inline void meetings_acquire(UWord key)
{
    meetings_tell(MEETING_ACQUIRE, key);
}

/* Nobody will acquire what was released so far. */
static inline void meetings_forget(UWord key)
{
    meetings_tell(MEETING_FORGET, key);
}

/* The two sides of a barrier. One key may serve for any number of rounds. */
static inline void meetings_arrive(UWord key)
{
    meetings_tell(MEETING_ARRIVE, key);
}

static inline void meetings_leave(UWord key)
{
    meetings_tell(MEETING_LEAVE, key);
}
