#include "core/calls/meters.h"

#include "core/calls/running.h"
#include "core/code/basic_blocks.h"

struct spot_meters {
    struct table_link link;
    struct spot spot;
    uint32_t bank;
    uint64_t amounts[N_METERS];
};

static struct {
    struct pool of_contexts;
    struct pool of_spots;
    struct table by_spot;
} meters = {
    .of_contexts = { "meters.context", sizeof(struct context_meters) },
    .of_spots = { "meters.spot", sizeof(struct spot_meters) },
};

static struct context_meters *meters_of_cell(struct cell *cell, const struct lane *lane)
{
    if (!cell->meters) {
        cell->meters = pool_add(&meters.of_contexts);
        cell->meters->bank = lane->bank;
        cell->meters->cell = cell;
    }
    return cell->meters;
}

struct context_meters *meters_of_context(void)
{
    struct context_meters *found = meters_of_cell((struct cell *)running_cell(), running.lane);
    meters_note_change(found);
    return found;
}

void meters_update_held(const struct cell *cell)
{
    const struct lane *lane = lanes_at(cell->lane);
    if (lane->key.is_holding && cell->self_instructions)
        meters_of_cell((struct cell *)cell, lane)->amounts[METER_HELD] = cell->self_instructions;
}

static size_t spot_hash(const void *item)
{
    const struct spot_meters *each = item;
    return hash_pair(each->spot.block, each->bank);
}

uint64_t *meters_of_spot(struct spot spot, unsigned bank)
{
    if (!meters.by_spot.buckets)
        table_init(&meters.by_spot, spot_hash);
    TABLE_FOR_MATCHES (struct spot_meters, each, &meters.by_spot, hash_pair(spot.block, bank))
        if (each->spot.block == spot.block && each->spot.offset_bytes == spot.offset_bytes &&
            each->bank == bank)
            return each->amounts;
    struct spot_meters *added = pool_add(&meters.of_spots);
    added->spot = spot;
    added->bank = bank;
    table_add(&meters.by_spot, added);
    return added->amounts;
}

static void encode_row(struct encoder *record, const uint32_t *keys, size_t n_keys,
                       const uint64_t amounts[N_METERS])
{
    uint64_t any = 0;
    for (enum meter meter = 0; meter < N_METERS; meter++)
        any |= amounts[meter];
    if (!any)
        return;
    for (size_t i = 0; i < n_keys; i++)
        encode_number(record, keys[i]);
    meter_encode_amounts(record, amounts, N_METERS);
}

void meters_encode_spot(struct encoder *record, struct spot spot, unsigned bank,
                        const uint64_t amounts[N_METERS])
{
    const uint32_t keys[] = { bank, spot.block, spot.offset_bytes };
    if (bank != SCRAP_BANK)
        encode_row(record, keys, N_ITEMS(keys), amounts);
}

void meters_describe(struct segment *out)
{
    struct encoder *record = segment_begin_record(out, RECORD_METERS);
    for (size_t i = 0; i < N_METERS; i++)
        meter_encode_description(record, &meter_table[i]);
    segment_end_record(out);
}

static void restart(uint64_t amounts[N_METERS])
{
    for (size_t i = 0; i < N_METERS; i++)
        if (meter_table[i].span != SPAN_LAST)
            amounts[meter_table[i].number] = 0;
}

static void save_context(struct segment *out, struct context_meters *each)
{
    const uint32_t keys[] = { each->cell->node, each->cell->lane };
    if (each->bank != SCRAP_BANK)
        encode_row(&out->bytes, keys, N_ITEMS(keys), each->amounts);
    if (out->is_sealing) {
        restart(each->amounts);
        restart(each->sliced);
    }
}

/* Every segment states a level, whether or not it has changed. */
static bool has_levels(void)
{
    for (size_t i = 0; i < N_METERS; i++)
        if (meter_table[i].span == SPAN_LAST)
            return true;
    return false;
}

void meters_save(struct segment *out)
{
    if (!meters.of_contexts.n_items)
        return;
    struct encoder *record = segment_begin_record(out, RECORD_CONTEXT_METERS);
    if (has_levels()) {
        for (uint32_t i = 0; i < meters.of_contexts.n_items; i++)
            save_context(out, pool_at(&meters.of_contexts, i));
    } else {
        FOR_EACH_CHANGE (struct cell, cell, &contexts_cells, SAVE_WHOLE)
            if (cell->meters)
                save_context(out, cell->meters);
    }
    segment_end_record(out);

    record = segment_begin_record(out, RECORD_SPOT_METERS);
    for (uint32_t i = 0; i < meters.of_spots.n_items; i++) {
        struct spot_meters *each = pool_at(&meters.of_spots, i);
        meters_encode_spot(record, each->spot, each->bank, each->amounts);
        if (out->is_sealing)
            restart(each->amounts);
    }
    segment_end_record(out);
}

void meters_slice(struct slice_draft *draft)
{
    /* A fraction of the real work, since the run is slower too. */
    enum {
        WORK_PER_CONTEXT = 8
    };
    for (uint32_t number = 0; number < meters.of_contexts.n_items; number++) {
        struct context_meters *each = pool_at(&meters.of_contexts, number);
        for (size_t i = 0; i < N_METERS && each->bank != SCRAP_BANK; i++) {
            enum meter meter = meter_table[i].number;
            uint64_t amount = each->amounts[meter] - each->sliced[meter];
            if (!amount || meter_table[i].span != SPAN_SUM)
                continue;
            each->sliced[meter] = each->amounts[meter];
            struct slice_row row = { (uint64_t)number * N_METERS + i,
                                     { each->cell->node, each->cell->lane, meter, amount } };
            slice_draft_add(draft, SLICE_METERS, &row);
        }
    }
    draft->work += (uint64_t)meters.of_contexts.n_items * WORK_PER_CONTEXT;
}
