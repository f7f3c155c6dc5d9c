/* What the code of all merged processes cost in a period, and how long each analysis was on. */
#include "shell/base/arrays.h"
#include "shell/base/ranking.h"
#include "shell/merge/period.h"
#include "shell/query/meter_rows.h"

#include <string.h>

static void add_meters(struct sums *of, const struct selection *range,
                       const struct renumbering *numbers)
{
    const struct profile *profile = range->profile;
    struct meter_rows rows;
    meter_rows_init(&rows, range, ROWS_CONTEXT_METERS);
    FOR_EACH_ROW (i, range, ROWS_CONTEXT_METERS) {
        const struct context_meter_row *row = profile_context_meter_row(profile, i);
        if (meter_rows_count(&rows, i, row->meter))
            sums_add(&of[RECORD_CONTEXT_METERS], 3,
                     NUMBERS(numbers->nodes[row->node], numbers->lanes[row->lane], row->meter,
                             row->amount));
    }
    meter_rows_init(&rows, range, ROWS_SPOT_METERS);
    FOR_EACH_ROW (i, range, ROWS_SPOT_METERS) {
        const struct spot_meter_row *row = profile_spot_meter_row(profile, i);
        if (meter_rows_count(&rows, i, row->meter))
            sums_add(&of[RECORD_SPOT_METERS], 4,
                     NUMBERS(numbers->lane_of_bank[row->spot.bank],
                             numbers->blocks[row->spot.block], row->spot.offset_bytes, row->meter,
                             row->amount));
    }
    FOR_EACH_ROW (i, range, ROWS_COVERAGE) {
        const struct coverage_row *row = profile_coverage_row(profile, i);
        /* Accesses are merged only with their heap. */
        if (strcmp(row->analysis, "accesses") != 0)
            sums_add(&of[RECORD_COVERAGE], 1,
                     NUMBERS(g_quark_from_string(row->analysis), row->n_instructions));
    }
}

void period_add_costs(struct period *period, const struct selection *range,
                      const struct renumbering *numbers)
{
    const struct profile *profile = range->profile;
    struct sums *of = period->of;
    FOR_EACH_ROW (i, range, ROWS_COSTS) {
        const struct cost_row *row = profile_cost_row(profile, i);
        sums_add(&of[RECORD_COSTS], 2,
                 NUMBERS(numbers->nodes[row->node], numbers->lanes[row->lane],
                         row->self_instructions, row->n_calls));
    }
    FOR_EACH_ROW (i, range, ROWS_BASIC_BLOCKS) {
        const struct basic_block_row *row = profile_basic_block_row(profile, i);
        sums_add(
            &of[RECORD_BASIC_BLOCK_COUNTS], 2,
            NUMBERS(numbers->lane_of_bank[row->bank], numbers->blocks[row->block], row->count));
    }
    add_meters(of, range, numbers);
    FOR_EACH_ROW (i, range, ROWS_JUMPS) {
        const struct jump_row *row = profile_jump_row(profile, i);
        sums_add(&of[RECORD_JUMPS], 4,
                 NUMBERS(numbers->lane_of_bank[row->spot.bank], numbers->blocks[row->spot.block],
                         row->spot.offset_bytes * N_JUMP_KINDS + row->kind,
                         jump_encode_distance(row->distance_bytes), row->n_executed, row->n_taken));
    }
    FOR_EACH_ROW (i, range, ROWS_EVENTS) {
        const struct event_row *row = profile_event_row(profile, i);
        uint64_t *counts =
            sums_values(&of[RECORD_EVENT_COUNTS], N_EVENT_COUNTS,
                        NUMBERS(numbers->events[row->event], numbers->nodes[row->node],
                                numbers->lanes[row->lane]));
        joined_event_add(counts, (uint64_t[]){ row->n_begun, row->n_ended, row->sum_instructions,
                                               row->min_instructions, row->max_instructions });
    }
    FOR_EACH_ROW (i, range, ROWS_LENGTHS) {
        const struct length_row *row = profile_length_row(profile, i);
        sums_add(&of[RECORD_EVENT_LENGTHS], 4,
                 NUMBERS(numbers->events[row->event], numbers->nodes[row->node],
                         numbers->lanes[row->lane], row->bucket, row->count));
    }
    FOR_EACH_ROW (i, range, ROWS_STACK_DEPTHS) {
        const struct stack_depth_row *row = profile_stack_depth_row(profile, i);
        uint64_t *most = sums_values(&of[RECORD_STACK_DEPTHS], 1, NUMBERS(row->thread));
        *most = MAX(*most, row->size_bytes);
    }
    for (enum tally_kind kind = 0; kind < N_TALLY_KINDS; kind++)
        sums_add(&of[RECORD_TALLIES], 1, NUMBERS(kind, selection_tally(range, kind)));
    period->clock += profile_moment(profile, range->to)->clock;
    period->elapsed_us = MAX(period->elapsed_us, profile_moment(profile, range->to)->elapsed_us);
}

/* Each bank has a record, with its blocks in order. */
static void write_blocks(const struct sums *sums, const struct tables *tables, struct segment *out)
{
    g_autoptr(GArray) ranking = ranking_new();
    const uint64_t *row = NULL;
    for (guint i = 0; (row = sums_row(sums, i)); i++)
        ranking_add(ranking, (struct rank){ -(int64_t)tables_bank(tables, (uint32_t)row[0]),
                                            -(int64_t)row[1], .index = i });
    ranking_sort(ranking);
    uint64_t last_bank = UINT64_MAX;
    uint64_t last_block = 0;
    FOR_EACH_ITEM (const struct rank, rank, ranking) {
        row = sums_row(sums, rank->index);
        if ((uint64_t)-rank->key != last_bank) {
            encode_number(record_next(out, RECORD_BASIC_BLOCK_COUNTS),
                          last_bank = (uint64_t)-rank->key);
            last_block = 0;
        }
        encode_numbers(&out->bytes, NUMBERS(row[1] - last_block, row[2]));
        last_block = row[1];
    }
}

/* For rows that start with a bank, or end with a meter and its amount, or both. */
static void write_rows(const struct sums *sums, enum record_kind kind, const struct tables *tables,
                       struct segment *out)
{
    size_t n_plain = sums[kind].n_columns - (kind == RECORD_JUMPS ? 0 : 2);
    struct encoder *record = record_next(out, kind);
    uint64_t amounts[MAX_METERS] = { 0 };
    const uint64_t *row = NULL;
    for (guint i = 0; (row = sums_row(&sums[kind], i)); i++) {
        encode_number(
            record, kind == RECORD_CONTEXT_METERS ? row[0] : tables_bank(tables, (uint32_t)row[0]));
        encode_numbers(record, row + 1, n_plain - 1);
        if (kind == RECORD_JUMPS)
            continue;
        size_t meter = row[n_plain];
        amounts[meter] = row[n_plain + 1];
        meter_encode_amounts(record, amounts, meter + 1);
        amounts[meter] = 0;
    }
}

void period_write_costs(const struct period *period, const struct tables *tables,
                        struct segment *out)
{
    sums_write(period->of, RECORD_COSTS, out);
    sums_write(period->of, RECORD_EVENT_COUNTS, out);
    sums_write(period->of, RECORD_EVENT_LENGTHS, out);
    sums_write(period->of, RECORD_TALLIES, out);
    sums_write(period->of, RECORD_STACK_DEPTHS, out);
    write_rows(period->of, RECORD_CONTEXT_METERS, tables, out);
    write_rows(period->of, RECORD_SPOT_METERS, tables, out);
    struct encoder *record = record_next(out, RECORD_COVERAGE);
    const uint64_t *row = NULL;
    for (guint i = 0; (row = sums_row(&period->of[RECORD_COVERAGE], i)); i++) {
        encode_string(record, g_quark_to_string((GQuark)row[0]));
        encode_number(record, row[1]);
    }
    write_blocks(&period->of[RECORD_BASIC_BLOCK_COUNTS], tables, out);
    write_rows(period->of, RECORD_JUMPS, tables, out);
    encode_numbers(record_next(out, RECORD_CLOCK), NUMBERS(period->clock, period->elapsed_us));
}
