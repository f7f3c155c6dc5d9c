#include "tools/locks/held_meter.h"

#include "core/calls/lanes.h"
#include "core/calls/meters.h"
#include "core/code/basic_blocks.h"
#include "core/record/notes.h"

/* The rows by instruction. A seal clears the blocks' counters before the modules save. */
static struct encoder spots;

/* Returns how many contexts it has looked at. */
static uint64_t update_contexts(void)
{
    uint64_t n_cells = 0;
    FOR_EACH_CHANGE (struct cell, cell, &contexts_cells, SAVE_WHOLE) {
        meters_update_held(cell);
        n_cells++;
    }
    return n_cells;
}

static void encode_bank(unsigned bank)
{
    const uint64_t *counters = basic_blocks_use_bank(bank);
    for (uint32_t block = 0; block < basic_blocks_count(); block++) {
        if (!counters[block])
            continue;
        const uint64_t amounts[N_METERS] = { [METER_HELD] = counters[block] };
        struct block_origin origin = basic_blocks_origin(block);
        struct spot spot = { block, 0 };
        for (uint32_t i = 0; i < origin.n_instructions; spot.offset_bytes += origin.lengths[i++])
            meters_encode_spot(&spots, spot, bank, amounts);
    }
}

static void encode_spots(void)
{
    uint64_t banks = 0;
    for (uint32_t id = 0; id < lanes_count(); id++)
        if (lanes_at(id)->key.is_holding && lanes_at(id)->bank != SCRAP_BANK)
            banks |= UINT64_C(1) << lanes_at(id)->bank;
    if (banks >> SHARED_BANK & 1)
        notes_add("`locks` came on when no counters by line were left, so `held` is whole only by "
                  "function. Switch it on from the start, with --with=locks.");
    for (unsigned bank = SHARED_BANK + 1; bank < MAX_BANKS; bank++)
        if (banks >> bank & 1)
            encode_bank(bank);
}

void held_meter_before_seal(void)
{
    if (lanes_any_holds)
        encode_spots();
}

void held_meter_save(struct segment *out)
{
    if (!lanes_any_holds)
        return;
    update_contexts();
    if (!out->is_sealing)
        encode_spots();
    encode_raw(segment_begin_record(out, RECORD_SPOT_METERS), spots.bytes, spots.size_bytes);
    segment_end_record(out);
    encoder_clear(&spots);
}

void held_meter_slice(struct slice_draft *draft)
{
    enum {
        WORK_PER_CONTEXT = 8
    };
    if (lanes_any_holds)
        draft->work += update_contexts() * WORK_PER_CONTEXT;
}
