/* Cuts what is counted by instruction. Blocks that the slices do not place fill what is left of
 * their function's cost. Meters and jumps follow their blocks. */
#include "shell/query/cutter.h"

#include <string.h>

static uint64_t item_of(uint32_t bank, uint32_t block)
{
    return (uint64_t)bank << SLICE_BANK_SHIFT | block;
}

static void take(const struct cutter *cutter, uint64_t *needs, uint32_t number, guint part,
                 uint64_t count)
{
    const struct basic_block *block = profile_basic_block(cutter->profile, number);
    uint64_t *left = &cutter_of_function(cutter, needs, block->start.function)[part];
    *left -= MIN(*left, count * block->n_instructions);
}

static void claim_blocks(const struct cutter *cutter, struct joined_rows *claims, uint64_t *needs)
{
    FOR_EACH_PART (p, cutter) {
        for (guint i = cutter->parts[p].first; i < cutter->parts[p].end; i++) {
            SLICE_FOR_EACH_ROW (row, &cutter->slices[i], SLICE_BLOCKS) {
                if ((uint32_t)row.item >= cutter->profile->basic_blocks->len)
                    continue;
                claims_find(cutter, claims, SLICE_BLOCKS, &row.item)[p] += row.fields[0];
                take(cutter, needs, (uint32_t)row.item, p, row.fields[0]);
            }
        }
    }
}

/* `placed` gets each block's counts, unless it is NULL. */
static void cut_blocks(const struct cutter *cutter, struct joined_rows *placed)
{
    const struct profile *profile = cutter->profile;
    size_t n_needs = ((size_t)profile->functions->len + 1) * cutter->n_parts;
    g_autofree uint64_t *needs = g_new(uint64_t, n_needs);
    memcpy(needs, cutter->by_function, n_needs * sizeof *needs);
    struct joined_rows claims = { 0 };
    claim_blocks(cutter, &claims, needs);
    FOR_EACH_UNCUT (struct basic_block_row, row, cutter, ROWS_BASIC_BLOCKS) {
        const struct basic_block *block = profile_basic_block(profile, row.block);
        uint64_t item = item_of(row.bank, row.block);
        uint64_t counts[MAX_SEGMENT_SLICES];
        uint64_t more[MAX_SEGMENT_SLICES];
        uint64_t *weights = cutter_of_function(cutter, needs, block->start.function);
        if (!cutter_sum(cutter, weights))
            weights = cutter_of_function(cutter, cutter->by_function, block->start.function);
        uint64_t rest =
            claims_grant(cutter, claims_look_up(&claims, SLICE_BLOCKS, &item), row.count, counts);
        bool is_sure = cutter_share(cutter, rest, weights, row_at, more);
        FOR_EACH_PART (p, cutter) {
            take(cutter, needs, row.block, p, more[p]);
            cutter->parts[p].moment.n_estimated_lines +=
                is_sure ? 0 : more[p] * block->n_instructions;
            row.count = counts[p] + more[p];
            if (row.count)
                cutter_put(cutter, p, ROWS_BASIC_BLOCKS, &row);
            if (placed)
                claims_find(cutter, placed, SLICE_BLOCKS, &item)[p] += row.count;
        }
    }
    joined_rows_clear(&claims);
}

static const uint64_t *weights_of(const struct cutter *cutter, const struct joined_rows *placed,
                                  struct spot spot)
{
    const uint64_t *counts =
        claims_look_up(placed, SLICE_BLOCKS, &(uint64_t){ item_of(spot.bank, spot.block) });
    return counts ? counts : cutter->lengths;
}

static bool has_rows(const struct cutter *cutter, enum row_table table)
{
    return cutter->to->n_rows[table] > cutter->from->n_rows[table];
}

void cut_code(struct cutter *cutter)
{
    struct joined_rows placed = { 0 };
    cut_blocks(cutter,
               has_rows(cutter, ROWS_SPOT_METERS) || has_rows(cutter, ROWS_JUMPS) ? &placed : NULL);
    uint64_t shares[MAX_SEGMENT_SLICES];
    uint64_t taken[MAX_SEGMENT_SLICES];
    FOR_EACH_UNCUT (struct spot_meter_row, row, cutter, ROWS_SPOT_METERS) {
        cutter_share(cutter, row.amount, weights_of(cutter, &placed, row.spot), row_at, shares);
        FOR_EACH_PART (p, cutter)
            if ((row.amount = shares[p]))
                cutter_put(cutter, p, ROWS_SPOT_METERS, &row);
    }
    FOR_EACH_UNCUT (struct jump_row, row, cutter, ROWS_JUMPS) {
        cutter_share(cutter, row.n_executed, weights_of(cutter, &placed, row.spot), row_at, shares);
        cutter_share(cutter, row.n_taken, shares, row_at, taken);
        FOR_EACH_PART (p, cutter) {
            row.n_taken = taken[p];
            if ((row.n_executed = shares[p]))
                cutter_put(cutter, p, ROWS_JUMPS, &row);
        }
    }
    joined_rows_clear(&placed);
}
