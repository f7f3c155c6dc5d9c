#include "shell/merge/period.h"

#include "shell/merge/sums.h"
#include "shell/query/heap_usage.h"

/* The columns of each are those of its record, but for those that are not plain. */
enum sum_kind {
    SUMS_COSTS,
    SUMS_EVENTS,
    SUMS_TALLIES,
    SUMS_STACK_DEPTHS,
    SUMS_HEAP,
    SUMS_FIGURES,
    SUMS_CONTEXT_METERS,
    N_PLAIN_SUMS,
    SUMS_BLOCKS = N_PLAIN_SUMS,
    SUMS_SPOT_METERS,
    SUMS_JUMPS,
    SUMS_ACCESSES,
    SUMS_MISSES,
    N_SUMS
};

static const struct {
    enum record_kind record;
    size_t n_keys;
    size_t n_values;
} layouts[N_SUMS] = {
    [SUMS_COSTS] = { RECORD_COSTS, 2, 2 },
    [SUMS_EVENTS] = { RECORD_EVENT_COUNTS, 3, 5 },
    [SUMS_TALLIES] = { RECORD_TALLIES, 1, 1 },
    [SUMS_STACK_DEPTHS] = { RECORD_STACK_DEPTHS, 1, 1 },
    [SUMS_HEAP] = { RECORD_HEAP_SITES, 2, 6 },
    [SUMS_FIGURES] = { RECORD_SITE_FIGURES, 3, 1 },
    [SUMS_CONTEXT_METERS] = { RECORD_CONTEXT_METERS, 3, 1 },
    /* These two have a lane in place of the bank. */
    [SUMS_SPOT_METERS] = { RECORD_SPOT_METERS, 4, 1 },
    [SUMS_JUMPS] = { RECORD_JUMPS, 4, 2 },
    /* Lane and block; executions. */
    [SUMS_BLOCKS] = { RECORD_BLOCK_COUNTS, 2, 1 },
    /* The three keys of the record, and the element's size; the traffic. */
    [SUMS_ACCESSES] = { RECORD_ACCESSES, 4, 4 },
    [SUMS_MISSES] = { RECORD_MISSES, 4, 4 },
};

struct peak_share {
    /* In SUMS_HEAP. */
    guint row;
    struct holding holding;
};

struct period {
    struct sums sums[N_SUMS];
    /* Two encoders for each row of accesses, and of misses. */
    GArray *maps[N_SUMS - SUMS_ACCESSES];
    /* At its end: the sum of the processes' own, and the longest. */
    uint64_t clock;
    uint64_t elapsed_us;
    uint64_t n_with_accesses;
    uint64_t n_metered[N_METERED];
    uint64_t overhead_bytes;
    /* Peaks do not add up, so these are of the process that has the highest. */
    struct holding peak;
    uint64_t peak_clock;
    uint64_t peak_overhead_bytes;
    GArray *peak_shares;
};

struct period *period_new(void)
{
    struct period *period = g_new0(struct period, 1);
    for (size_t kind = 0; kind < N_SUMS; kind++)
        sums_init(&period->sums[kind], layouts[kind].n_keys, layouts[kind].n_values);
    for (size_t i = 0; i < G_N_ELEMENTS(period->maps); i++) {
        period->maps[i] = g_array_new(FALSE, TRUE, sizeof(struct encoder));
        g_array_set_clear_func(period->maps[i], (GDestroyNotify)encoder_clear);
    }
    period->peak_shares = g_array_new(FALSE, FALSE, sizeof(struct peak_share));
    return period;
}

void period_free(struct period *period)
{
    for (size_t kind = 0; kind < N_SUMS; kind++)
        sums_clear(&period->sums[kind]);
    for (size_t i = 0; i < G_N_ELEMENTS(period->maps); i++)
        g_array_unref(period->maps[i]);
    g_array_unref(period->peak_shares);
    g_free(period);
}

static void add_event_row(struct sums *sums, const struct event_row *row,
                          const struct renumbering *numbers)
{
    uint64_t *values =
        sums_values(sums, (uint64_t[]){ numbers->events[row->event], numbers->nodes[row->node],
                                        numbers->lanes[row->lane] });
    enum {
        BEGUN,
        ENDED,
        SUM,
        LEAST,
        MOST
    };
    if (row->n_ended && (!values[ENDED] || row->min_instructions < values[LEAST]))
        values[LEAST] = row->min_instructions;
    values[MOST] = MAX(values[MOST], row->max_instructions);
    values[BEGUN] += row->n_begun;
    values[ENDED] += row->n_ended;
    values[SUM] += row->sum_instructions;
}

static void add_meters(struct period *period, const struct selection *range,
                       const struct renumbering *numbers)
{
    const struct profile *profile = range->profile;
    FOR_EACH_ROW (i, range, ROWS_CONTEXT_METERS) {
        const struct context_meter_row *row = profile_context_meter_row(profile, i);
        sums_add(&period->sums[SUMS_CONTEXT_METERS],
                 (uint64_t[]){ numbers->nodes[row->node], numbers->lanes[row->lane],
                               1U << row->meter, row->amount });
    }
    FOR_EACH_ROW (i, range, ROWS_SPOT_METERS) {
        const struct spot_meter_row *row = profile_spot_meter_row(profile, i);
        sums_add(&period->sums[SUMS_SPOT_METERS],
                 (uint64_t[]){ numbers->lane_of_bank[row->spot.bank],
                               numbers->blocks[row->spot.block], row->spot.offset_bytes,
                               1U << row->meter, row->amount });
    }
    FOR_EACH_ROW (i, range, ROWS_JUMPS) {
        const struct jump_row *row = profile_jump_row(profile, i);
        sums_add(&period->sums[SUMS_JUMPS],
                 (uint64_t[]){
                     numbers->lane_of_bank[row->spot.bank], numbers->blocks[row->spot.block],
                     row->spot.offset_bytes * N_JUMP_KINDS + row->kind,
                     jump_encode_distance(row->distance_bytes), row->n_executed, row->n_taken });
    }
    for (enum metered each = 0; each < N_METERED; each++)
        period->n_metered[each] += profile_moment(profile, range->to)->n_metered[each] -
                                   profile_moment(profile, range->from)->n_metered[each];
}

void period_add_costs(struct period *period, const struct selection *range,
                      const struct renumbering *numbers)
{
    const struct profile *profile = range->profile;
    FOR_EACH_ROW (i, range, ROWS_COSTS) {
        const struct cost_row *row = profile_cost_row(profile, i);
        sums_add(&period->sums[SUMS_COSTS],
                 (uint64_t[]){ numbers->nodes[row->node], numbers->lanes[row->lane],
                               row->self_instructions, row->n_calls });
    }
    FOR_EACH_ROW (i, range, ROWS_BLOCKS) {
        const struct block_row *row = profile_block_row(profile, i);
        sums_add(&period->sums[SUMS_BLOCKS],
                 (uint64_t[]){ numbers->lane_of_bank[row->bank], numbers->blocks[row->block],
                               row->count });
    }
    add_meters(period, range, numbers);
    FOR_EACH_ROW (i, range, ROWS_EVENTS)
        add_event_row(&period->sums[SUMS_EVENTS], profile_event_row(profile, i), numbers);
    FOR_EACH_ROW (i, range, ROWS_STACK_DEPTHS) {
        const struct stack_depth_row *row = profile_stack_depth_row(profile, i);
        uint64_t *most = sums_values(&period->sums[SUMS_STACK_DEPTHS], (uint64_t[]){ row->thread });
        *most = MAX(*most, row->size_bytes);
    }
    for (enum tally_kind kind = 0; kind < N_TALLY_KINDS; kind++)
        sums_add(&period->sums[SUMS_TALLIES], (uint64_t[]){ kind, selection_tally(range, kind) });
    period->clock += profile_moment(profile, range->to)->clock;
    period->elapsed_us = MAX(period->elapsed_us, profile_moment(profile, range->to)->elapsed_us);
}

static void add_sites(struct period *period, const struct selection *range,
                      const struct renumbering *numbers)
{
    const struct profile *profile = range->profile;
    struct heap_usage usage;
    heap_usage_init(&usage, range);
    bool is_highest = usage.total.at_peak.bytes > period->peak.bytes;
    if (is_highest) {
        period->peak = usage.total.at_peak;
        period->peak_clock = usage.peak_clock;
        period->peak_overhead_bytes =
            profile_moment(profile, usage.peak_moment)->peak_overhead_bytes;
        g_array_set_size(period->peak_shares, 0);
    }
    for (guint i = 0; i < profile->heap_sites->len; i++) {
        const struct heap_site *site = profile_heap_site(profile, i);
        const struct heap_figures *of = &usage.by_site[i];
        if (!(of->at_start.blocks | of->allocated.blocks | of->at_peak.blocks | of->at_end.blocks))
            continue;
        const uint64_t row[] = { numbers->nodes[site->node],
                                 numbers->lanes[site->lane],
                                 (uint64_t)of->allocated.bytes,
                                 (uint64_t)of->allocated.blocks,
                                 (uint64_t)of->at_end.bytes,
                                 (uint64_t)of->at_end.blocks,
                                 0,
                                 0 };
        struct peak_share share = { sums_add(&period->sums[SUMS_HEAP], row), of->at_peak };
        if (is_highest)
            g_array_append_val(period->peak_shares, share);
    }
    heap_usage_clear(&usage);
}

static void add_figures(struct period *period, const struct selection *range,
                        const struct renumbering *numbers)
{
    const struct profile *profile = range->profile;
    FOR_EACH_ROW (i, range, ROWS_FIGURES) {
        const struct figure_row *row = profile_figure_row(profile, i);
        const struct heap_site *site = profile_heap_site(profile, row->site);
        bool is_of_live = row->figure >= FIGURE_FIRST_OF_LIVE && row->figure < N_SITE_FIGURES;
        if (is_of_live && i < profile_moment(profile, range->to - 1)->n_rows[ROWS_FIGURES])
            continue;
        uint64_t *value = sums_values(
            &period->sums[SUMS_FIGURES],
            (uint64_t[]){ numbers->nodes[site->node], numbers->lanes[site->lane], row->figure });
        bool is_maximum = row->figure == FIGURE_MAX_BYTES || row->figure == FIGURE_MAX_BLOCKS;
        *value = is_maximum ? MAX(*value, row->value) : *value + row->value;
    }
}

struct run {
    uint64_t length;
    uint64_t n_reads;
    uint64_t n_writes;
};

/* After the last run, one that has no accesses and no end. */
static void next_run(struct cursor *map, struct run *run)
{
    while (!run->length && cursor_has_more(map)) {
        run->length = cursor_index(map, UINT32_MAX);
        run->n_reads = cursor_number(map);
        run->n_writes = cursor_number(map);
    }
    if (!run->length)
        *run = (struct run){ UINT64_MAX };
}

static void add_map(struct encoder *sum, struct cursor more)
{
    struct encoder old = *sum;
    struct cursor known = { old.bytes, old.bytes ? old.bytes + old.size_bytes : NULL, false };
    *sum = (struct encoder){ 0 };
    for (struct run a = { 0 }, b = { 0 };;) {
        next_run(&known, &a);
        next_run(&more, &b);
        uint64_t length = MIN(a.length, b.length);
        if (length > UINT32_MAX)
            break;
        encode_number(sum, length);
        encode_number(sum, a.n_reads + b.n_reads);
        encode_number(sum, a.n_writes + b.n_writes);
        a.length -= length;
        b.length -= length;
    }
    encoder_clear(&old);
}

static struct encoder *maps_of(const struct period *period, enum sum_kind kind, guint row)
{
    return &g_array_index(period->maps[kind - SUMS_ACCESSES], struct encoder, 2 * row);
}

static void add_accesses(struct period *period, enum sum_kind kind, const struct selection *range,
                         const struct renumbering *numbers)
{
    const struct profile *profile = range->profile;
    struct sums *accesses = &period->sums[kind];
    enum row_table table = kind == SUMS_MISSES ? ROWS_MISSES : ROWS_ACCESSES;
    FOR_EACH_ROW (i, range, table) {
        const struct access_row *row = profile_traffic_row(profile, table, i);
        const struct heap_site *site = profile_heap_site(profile, row->site);
        const struct traffic *traffic = &row->traffic;
        guint number =
            sums_add(accesses, (uint64_t[]){ numbers->nodes[site->node], numbers->lanes[site->lane],
                                             numbers->lanes[row->lane], row->element_bytes,
                                             traffic->n_reads, traffic->read_bytes,
                                             traffic->n_writes, traffic->written_bytes });
        g_array_set_size(period->maps[kind - SUMS_ACCESSES], 2 * sums_count(accesses));
        add_map(&maps_of(period, kind, number)[0], row->head);
        add_map(&maps_of(period, kind, number)[1], row->folded);
    }
}

void period_add_heap(struct period *period, const struct selection *range,
                     const struct renumbering *numbers)
{
    const struct profile *profile = range->profile;
    add_sites(period, range, numbers);
    add_figures(period, range, numbers);
    add_accesses(period, SUMS_ACCESSES, range, numbers);
    add_accesses(period, SUMS_MISSES, range, numbers);
    const struct moment *end = profile_moment(profile, range->to);
    period->n_with_accesses +=
        end->n_with_accesses - profile_moment(profile, range->from)->n_with_accesses;
    period->overhead_bytes += end->overhead_bytes;
}

static int compare_blocks(const void *first, const void *second)
{
    const struct block_row *a = first;
    const struct block_row *b = second;
    return a->bank != b->bank ? (int)a->bank - (int)b->bank
                              : (a->block > b->block) - (a->block < b->block);
}

static void write_blocks(const struct sums *sums, const struct tables *tables, struct segment *out)
{
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(struct block_row));
    for (guint i = 0; i < sums_count(sums); i++) {
        const uint64_t *row = sums_row(sums, i);
        struct block_row counted = { (uint32_t)row[1], tables_bank(tables, (uint32_t)row[0]),
                                     row[2] };
        g_array_append_val(sorted, counted);
    }
    g_array_sort(sorted, compare_blocks);
    const struct block_row *rows = (void *)sorted->data;
    for (guint i = 0; i < sorted->len;) {
        uint32_t bank = rows[i].bank;
        struct encoder *record = segment_begin_record(out, RECORD_BLOCK_COUNTS);
        encode_number(record, bank);
        for (uint32_t last = 0; i < sorted->len && rows[i].bank == bank; last = rows[i++].block) {
            encode_number(record, rows[i].block - last);
            encode_number(record, rows[i].count);
        }
        segment_end_record(out);
    }
}

static void write_by_bank(const struct period *period, enum sum_kind kind,
                          const struct tables *tables, struct segment *out)
{
    const struct sums *sums = &period->sums[kind];
    struct encoder *record = segment_begin_record(out, layouts[kind].record);
    for (guint number = 0; number < sums_count(sums); number++) {
        const uint64_t *row = sums_row(sums, number);
        encode_number(record, tables_bank(tables, (uint32_t)row[0]));
        for (size_t column = 1; column < sums->n_columns; column++)
            encode_number(record, row[column]);
    }
    segment_end_record(out);
}

static void write_accesses(const struct period *period, enum sum_kind kind, struct segment *out)
{
    static const size_t order[] = { 0, 1, 2, 4, 5, 6, 7, 3 };
    const struct sums *sums = &period->sums[kind];
    struct encoder *record = segment_begin_record(out, layouts[kind].record);
    for (guint number = 0; number < sums_count(sums); number++) {
        for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
            encode_number(record, sums_row(sums, number)[order[i]]);
        for (const struct encoder *map = maps_of(period, kind, number);
             map < maps_of(period, kind, number) + 2; map++)
            encode_bytes(record, map->bytes, map->size_bytes);
    }
    segment_end_record(out);
}

static void write_coverage(const struct period *period, struct segment *out)
{
    struct encoder *record = segment_begin_record(out, RECORD_COVERAGE);
    encode_string(record, "accesses");
    encode_number(record, period->n_with_accesses);
    for (enum metered each = 0; each < N_METERED; each++) {
        encode_string(record, metered_names[each]);
        encode_number(record, period->n_metered[each]);
    }
    segment_end_record(out);
}

static void write_numbers(struct segment *out, enum record_kind kind, const uint64_t *numbers,
                          size_t n_numbers)
{
    struct encoder *record = segment_begin_record(out, kind);
    for (size_t i = 0; i < n_numbers; i++)
        encode_number(record, numbers[i]);
    segment_end_record(out);
}

void period_write(struct period *period, const struct tables *tables, struct segment *out)
{
    for (guint i = 0; i < period->peak_shares->len; i++) {
        const struct peak_share *share = &g_array_index(period->peak_shares, struct peak_share, i);
        uint64_t *end = sums_row(&period->sums[SUMS_HEAP], share->row + 1);
        end[-2] += (uint64_t)share->holding.bytes;
        end[-1] += (uint64_t)share->holding.blocks;
    }
    for (size_t kind = 0; kind < N_PLAIN_SUMS; kind++) {
        sums_encode(&period->sums[kind], segment_begin_record(out, layouts[kind].record));
        segment_end_record(out);
    }
    write_blocks(&period->sums[SUMS_BLOCKS], tables, out);
    write_by_bank(period, SUMS_SPOT_METERS, tables, out);
    write_by_bank(period, SUMS_JUMPS, tables, out);
    write_accesses(period, SUMS_ACCESSES, out);
    write_accesses(period, SUMS_MISSES, out);
    write_coverage(period, out);
    const uint64_t peak[] = { (uint64_t)period->peak.bytes, (uint64_t)period->peak.blocks,
                              period->peak_clock, period->peak_overhead_bytes,
                              period->overhead_bytes };
    write_numbers(out, RECORD_HEAP_PEAK, peak, G_N_ELEMENTS(peak));
    write_numbers(out, RECORD_CLOCK, (uint64_t[]){ period->clock, period->elapsed_us }, 2);
}
