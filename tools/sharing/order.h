/* Which work of two threads could run at once, under any schedule.
 *
 * A thread's life is cut into numbered *epochs* wherever it starts or joins a thread or passes a
 * barrier. Locks order nothing here, since another run may take them in another order. Each thread
 * has a vector clock: for each *strand*, the last epoch that is sure to lie before its own. */
#pragma once

#include "core/calls/meetings.h"

/* A thread; or several, of which each ended before the next began. Strands never move. */
struct strand {
    uint32_t index;
    /* The number of its present thread. */
    uint32_t thread;
    /* Its own entry is its present epoch. */
    uint32_t *clock;
    struct strand *next_running;
    bool is_running;
    bool is_joined;
    /* All that others have done lies before its epoch, and none is left to do more. */
    bool is_alone;
    /* The thread's pthread_t, or 0; and the barrier at which it waits, or 0. */
    UWord handle;
    UWord barrier;
    struct strand *last_child;
    /* The one that it waits to join, or NULL. It does nothing until it is after all of that. */
    const struct strand *awaited;
    /* For sheets.h. */
    struct sheet *open_sheets;
    /* The last of its epochs that lies before all running threads, as of a generation. */
    uint32_t last_past;
    uint64_t last_past_generation;
};

/* `close` is called just before a strand's epoch ends. */
void order_init(void (*close)(struct strand *strand));
void order_clear(void);

uint32_t order_count_strands(void);
struct strand *order_strand(uint32_t index);

/* With no parent, nothing is known to lie before it. */
struct strand *order_start(uint32_t thread, struct strand *parent);
void order_end(struct strand *strand);
void order_name_last_child(struct strand *parent, UWord handle);
/* Before a join that waits for as long as it takes; with 0, after one that has failed. */
void order_await(struct strand *strand, UWord handle);
void order_join(struct strand *strand, UWord handle);
void order_meet(struct strand *strand, enum meeting what, UWord key);

static inline uint32_t strand_epoch(const struct strand *strand)
{
    return strand->clock[strand->index];
}

/* Whether that epoch lies before all that any other thread is yet to do. */
bool order_is_past(struct strand *strand, uint32_t epoch);
/* Whether any thread may come to be after the earlier epoch of the strand, but not the later. */
bool order_tells_apart(const struct strand *strand, uint32_t earlier, uint32_t later);
