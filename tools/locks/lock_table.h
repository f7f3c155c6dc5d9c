/* The program's locks, and their figures since the last seal: the rows of RECORD_LOCKS.
 * A *class* is the locks at one offset of one global, of one site's blocks or of one function's
 * frames. A *use* is a class in the context of one call. */
#pragma once

#include "core/calls/contexts.h"
#include "core/code/code_map.h"
#include "core/heap/homes.h"

struct lock_use {
    struct table_link link;
    struct lock_class *class;
    const struct cell *cell;
    uint64_t figures[N_LOCK_FIGURES];
};

struct lock {
    struct table_link link;
    UWord subject;
    enum lock_kind kind;
    /* Of those that have no address; else NULL. */
    const struct function *function;
    struct residence residence;
    struct lock_class *class;
    struct lock_use *last_use;
    bool is_counted;
    /* For how long it was held alone, in the segment with that number. */
    uint32_t segment;
    uint64_t n_held;
};

/* `function` was called for it. Locks and uses never move. NULL if there is no room. */
struct lock *lock_table_find(UWord subject, enum lock_kind kind, const struct function *function);
struct lock_use *lock_table_use(struct lock *lock, const struct cell *cell);

void lock_table_add_held(struct lock *lock, struct lock_use *use, uint64_t n_instructions,
                         bool is_shared);

extern bool lock_table_is_starved;
void lock_table_save(struct segment *out);
