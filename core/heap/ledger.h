/* Who holds how much of the heap: now, at the peak, and in all.
 *
 * Each segment has a peak of its own, as has each slice, so any range has an exact one. No snapshot
 * is taken at a peak: a site puts its figures aside the first time that it changes after one. */
#pragma once

#include "core/calls/contexts.h"
#include "core/record/slice.h"

struct holding {
    uint64_t bytes;
    uint64_t blocks;
};

/* The allocations from one context in one lane, into no pool or into those of one maker. */
struct heap_site {
    struct table_link link;
    const struct cell *cell;
    struct holding live;
    /* Stale, and equal to `live`, unless `peak_serial` is the current peak's. */
    struct holding at_peak;
    uint64_t peak_serial;
    /* Since the last seal. */
    struct holding allocated;
    bool has_changed;
    /* A bit for each of the live blocks' figures that the file may hold, and that is
     * therefore saved even if it is 0. */
    uint8_t saved_waste;
    uint8_t changes;
    /* Its next change clears this and lists it for ledger_take_changed_watched. It may be set only
     * while the site is not on that list. */
    bool is_watched;
    /* The node that made those pools, or 0. */
    uint32_t pool_maker;
    /* Those of the live blocks stand. The others are since the last seal. */
    uint64_t figures[N_SITE_FIGURES];
    struct rare_figure *rare_figures;
    /* From the first calloc of an array; else 0. */
    uintptr_t element_bytes;
    /* The listener that sees accesses may keep what it last used here. */
    void *attached;
    /* As of the end of the last slice. */
    struct holding sliced_live;
    struct holding sliced_allocated;
    /* At the highest peak of the segment's ended slices. It is stale, and equal to `sliced_live`,
     * unless the serial is that peak's. */
    struct holding at_earlier_peak;
    uint64_t earlier_serial;
    struct heap_site *next_changed_watched;
};

struct heap_totals {
    struct holding live;
    uint64_t peak_bytes;
    struct holding allocated;
};

void ledger_init(void);
struct heap_site *ledger_site(const struct cell *cell);
/* In the order in which they were made; NULL after the last. */
struct heap_site *ledger_site_at(uint32_t number);
/* NULL if there are no more. */
struct heap_site *ledger_take_changed_watched(void);

/* `maker` is from ledger_count_new_pool. */
struct heap_site *ledger_site_in_pool(const struct heap_site *site, const struct heap_site *maker);

static inline uint64_t ledger_site_lane(const struct heap_site *site)
{
    return site->cell->lane | (uint64_t)site->pool_maker << SITE_POOL_SHIFT;
}

/* The two numbers by which records refer to it: its node and that. */
void ledger_encode_site(struct encoder *out, const struct heap_site *site);

/* Returns the site that counts the pools of that context. */
struct heap_site *ledger_count_new_pool(const struct cell *maker);
void ledger_count_pool_end(struct heap_site *maker);

/* Counts a new block. */
void ledger_allocate(struct heap_site *site, uint64_t size_bytes, uint64_t clock);
/* Any other change. */
void ledger_change(struct heap_site *site, int64_t n_bytes, int n_blocks, uint64_t clock);
void ledger_add(struct heap_site *site, enum site_figure figure, uint64_t amount);
/* `figure` is the count of such blocks among those that died. */
void ledger_change_live_waste(struct heap_site *site, enum site_figure figure, int n_blocks,
                              int64_t n_bytes);

/* Changes the estimate of what the allocator uses beyond the bytes asked for. Call it first. */
void ledger_change_overhead(int64_t n_bytes);

/* When a block is born, in a form that also holds in a forked child. */
uint64_t ledger_birth(uint64_t clock);
/* In instructions. A child's clock starts again, and so do the ages of what it inherits. */
uint64_t ledger_age(uint64_t birth, uint64_t clock);
/* A time that is in the segment and slice of that birth, the same for all of its births. */
uint64_t ledger_segment_of(uint64_t birth);

/* `ring` is called once, at the first change that leaves more than `limit_bytes` live. */
void ledger_set_alarm(uint64_t limit_bytes, void (*ring)(void));

/* Over the whole life of the process. */
const struct heap_totals *ledger_totals(void);

void ledger_save(struct segment *out, uint64_t clock);
void ledger_slice(struct slice_draft *draft);
/* In a forked child: the live blocks are news to its file, and nothing else has happened. */
void ledger_inherit(void);
