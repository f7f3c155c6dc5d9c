/* The room that is left under the limits on memory, which the program, Valgrind and the tool share.
 *
 * Valgrind ends the process when an allocation fails, so none may: a reserve stays free, and what
 * the tool cannot do without comes out of that. The listener then makes room again.
 * Room is measured by mapping it for a moment, so the kernel is the judge of every kind of limit.
 */
#pragma once

#include "core/valgrind/api.h"

enum {
    /* What Valgrind maps at once for more translations. */
    ROOM_SECTOR_BYTES = 16 << 20,
};

struct room_listener {
    /* Called from inside an allocation, which will succeed. */
    void (*running_short)(void);
    /* The same, for one that is too large for the reserve. It is the end of the process. */
    void (*exhausted)(const char *tag, size_t size_bytes);
};

void room_listen(const struct room_listener *listener);

/* Before each allocation. */
void room_take(const char *tag, size_t size_bytes);
/* These follow what may double at any time, and cannot be refused then. `old` may be NULL. */
void room_follow_array(const void *old, const void *moved, size_t size_bytes);
void room_follow_pages(ptrdiff_t change_bytes);

/* Whether the tighter limit is `ulimit -d`, which counts only private pages that can be written. */
bool room_is_limited_by_data(void);
/* False if the program's seccomp filter forbids it. Room is then taken on trust. */
bool room_may_remap(void);
/* Whether so much could be mapped now. */
bool room_holds(uint64_t size_bytes);
/* With less, the tool is not sure to get through its next step. */
uint64_t room_needed_bytes(void);
/* With less, the tool should not grow. */
uint64_t room_wanted_bytes(void);
/* All that the tool has allocated, freed or not. */
uint64_t room_taken_bytes(void);
/* Somebody else may have taken some. */
void room_doubt(void);

/* When Valgrind may map another sector. The tool always leaves room for one that can come, and
 * the program only for one that is near. */
enum room_sector {
    SECTOR_FAR,
    SECTOR_NEAR,
    SECTOR_NEVER,
};
void room_expect_sector(enum room_sector when);
/* Whether one fits beside the reserve now, but may not after the tool's next allocation. */
bool room_barely_holds_sector(void);

/* The program is to leave this much: a little more than the reserve, so that it does not end its
 * own profile. */
uint64_t room_withheld_bytes(void);
/* Keeps that from everybody; or if there is less, what Valgrind needs besides a sector. */
void room_withhold(bool is_withheld);

/* Takes the whole pages of a zeroed static array out of the limits' count, and puts them back.
 * Valgrind is not told, so it gives their addresses to nobody. False if there is no room. */
void room_shelve(void *start, size_t size_bytes);
bool room_unshelve(void *start, size_t size_bytes);

/* For tests: from that allocation on, counted from 1, it seems that no room is left. */
void room_fail_at(uint64_t number);
void room_stop_failing(void);
