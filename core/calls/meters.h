/* The amounts of the meters, by `enum meter`: for each context, and for each instruction. An
 * analysis adds every amount to both. A seal sets them to 0, unless their span is SPAN_LAST. */
#pragma once

#include "core/base/meter_table.h"
#include "core/calls/contexts.h"
#include "core/record/slice.h"

/* An instruction: its block, and its distance from the block's start. */
struct spot {
    uint32_t block;
    uint32_t offset_bytes;
};

struct context_meters {
    /* That of the lane. */
    uint32_t bank;
    uint64_t amounts[N_METERS];
    struct cell *cell;
    /* As of the last slice that had details. */
    uint64_t sliced[N_METERS];
};

/* The running context's. It never moves, and is in the top frame's cell from then on, unless that
 * is the lazy resolver's. */
struct context_meters *meters_of_context(void);
/* Only contexts that have changed are saved. Call this when adding to one that is not running. */
static inline void meters_note_change(const struct context_meters *meters)
{
    cell_charge(meters->cell, 0);
}

/* METER_HELD is a context's own instructions if its lane holds a lock. This brings it up to date.
 */
void meters_update_held(const struct cell *cell);

/* The amounts of an instruction in a bank. They never move. */
uint64_t *meters_of_spot(struct spot spot, unsigned bank);

/* A row of RECORD_SPOT_METERS, for an analysis that keeps its own counts by instruction. */
void meters_encode_spot(struct encoder *record, struct spot spot, unsigned bank,
                        const uint64_t amounts[N_METERS]);

/* For the first segment of a profile. */
void meters_describe(struct segment *out);
/* After the analyses have saved, since that may add to the amounts; and before the contexts. */
void meters_save(struct segment *out);
/* The same for a slice. It has only the meters that add up. */
void meters_slice(struct slice_draft *draft);
