#include "shell/merge/slice_sums.h"

#include "shell/profile/slice_rows.h"
#include "shell/profile/slices.h"

#include <string.h>

struct adder {
    const struct profile *profile;
    const struct renumbering *numbers;
    struct slicing slicing;
    bool has_heap;
};

static void free_sum(void *item)
{
    struct slice_sum *sum = item;
    for (size_t table = 0; sum && table < N_SLICE_TABLES; table++)
        joined_rows_clear(&sum->of[table].rows);
    g_free(sum);
}

void slice_sums_clear(struct slice_sums *sums)
{
    for (size_t i = 0; i < N_MERGED_SLICES; i++)
        free_sum(sums->slices[i]);
    g_clear_pointer(&sums->slowest, g_hash_table_unref);
}

static void renumber(const struct renumbering *numbers, enum slice_table table,
                     struct slice_row *row)
{
    uint64_t *keys = row->fields;
    if (table == SLICE_FUNCTIONS)
        row->item = numbers->functions[row->item];
    if (table == SLICE_BLOCKS)
        row->item = (uint64_t)numbers->lane_of_bank[row->item >> SLICE_BANK_SHIFT]
                        << SLICE_BANK_SHIFT |
                    numbers->blocks[(uint32_t)row->item];
    if (!slice_layouts[table].n_keys)
        return;
    if (table == SLICE_EVENTS || table == SLICE_LENGTHS) {
        keys[0] = numbers->events[keys[0]];
        keys++;
    }
    uint64_t maker = keys[1] >> SITE_POOL_SHIFT;
    keys[0] = numbers->nodes[keys[0]];
    keys[1] = numbers->lanes[(uint32_t)keys[1]] |
              (maker ? (uint64_t)numbers->nodes[maker] << SITE_POOL_SHIFT : 0);
    if (table >= SLICE_ACCESSES)
        keys[2] = numbers->lanes[keys[2]];
}

static void add_row(const struct adder *adder, struct slice_sum *sum, enum slice_table table,
                    struct slice_row row)
{
    if (!adder->has_heap && (table == SLICE_HEAP_SITES || table >= SLICE_ACCESSES))
        return;
    renumber(adder->numbers, table, &row);
    struct slice_layout layout = slice_layouts[table];
    size_t n_amounts = (size_t)(layout.n_fields - layout.n_keys);
    uint64_t *amounts =
        sums_values(&sum->of[table == SLICE_LATE_CONTEXTS ? SLICE_CONTEXTS : table], n_amounts,
                    layout.n_keys ? row.fields : &row.item, MAX(layout.n_keys, 1));
    if (table == SLICE_EVENTS)
        joined_event_add(amounts, row.fields + layout.n_keys);
    for (size_t i = 0; table != SLICE_EVENTS && i < n_amounts; i++)
        amounts[i] += row.fields[layout.n_keys + i];
}

static void add_tables(const struct adder *adder, struct slice_sum *sum, const struct slice *slice,
                       enum slice_table end)
{
    for (enum slice_table table = 0; table < end; table++) {
        SLICE_FOR_EACH_ROW (row, slice, table) {
            struct slice_row checked = row;
            if (slice_rows_check(adder->profile, table, &checked))
                add_row(adder, sum, table, checked);
        }
    }
}

#define ADD_ROW(table, item, ...) \
    add_row(adder, sum, table, (struct slice_row){ item, { __VA_ARGS__ } })

static void add_heap_changes(const struct adder *adder, struct slice_sum *sum,
                             const struct selection *segment)
{
    const struct profile *profile = adder->profile;
    g_autofree struct holding *before = g_new0(struct holding, profile->heap_sites->len + 1);
    for (guint i = 0; i < selection_end_row(segment, ROWS_HEAP); i++) {
        const struct heap_row *row = profile_heap_row(profile, i);
        const struct heap_site *site = profile_heap_site(profile, row->site);
        if (i >= selection_first_row(segment, ROWS_HEAP))
            ADD_ROW(SLICE_HEAP_SITES, 0, site->node, heap_site_lane(site),
                    (uint64_t)row->allocated.bytes, (uint64_t)row->allocated.blocks,
                    (uint64_t)(row->live.bytes - before[row->site].bytes),
                    (uint64_t)(row->live.blocks - before[row->site].blocks));
        before[row->site] = row->live;
    }
}

/* Segments that have no slices, and lie in one merged slice. */
static void add_segments(const struct adder *adder, struct slice_sum *sum,
                         const struct selection *range)
{
    const struct profile *profile = adder->profile;
    FOR_EACH_ROW (i, range, ROWS_COSTS) {
        const struct cost_row *row = profile_cost_row(profile, i);
        ADD_ROW(SLICE_FUNCTIONS, profile_node(profile, row->node)->function,
                row->self_instructions);
        ADD_ROW(SLICE_CONTEXTS, 0, row->node, row->lane, row->self_instructions, row->n_calls);
        sum->head.n_collected += row->self_instructions;
    }
    FOR_EACH_ROW (i, range, ROWS_BASIC_BLOCKS) {
        const struct basic_block_row *row = profile_basic_block_row(profile, i);
        ADD_ROW(SLICE_BLOCKS, (uint64_t)row->bank << SLICE_BANK_SHIFT | row->block, row->count);
    }
    FOR_EACH_ROW (i, range, ROWS_EVENTS) {
        const struct event_row *row = profile_event_row(profile, i);
        ADD_ROW(SLICE_EVENTS, 0, row->event, row->node, row->lane, row->n_begun, row->n_ended,
                row->sum_instructions, row->min_instructions, row->max_instructions);
    }
    FOR_EACH_ROW (i, range, ROWS_LENGTHS) {
        const struct length_row *row = profile_length_row(profile, i);
        ADD_ROW(SLICE_LENGTHS, 0, row->event, row->node, row->lane, row->bucket, row->count);
    }
    for (enum tally_kind kind = 0; kind < N_TALLY_KINDS; kind++)
        if (selection_tally(range, kind))
            ADD_ROW(SLICE_TALLIES, kind, selection_tally(range, kind));
    if (selection_first_row(range, ROWS_HEAP) != selection_end_row(range, ROWS_HEAP))
        add_heap_changes(adder, sum, range);
}

static guint place_of(const struct adder *adder, const struct slice_head *head)
{
    const struct moment *now = profile_last_moment(adder->profile);
    if (adder->slicing.kind == SLICING_BY_AGE)
        return (double)now->elapsed_us - ((double)head->began_us + (double)head->ended_us) / 2 <=
               (double)adder->slicing.recent_us;
    double share = ((double)head->from_clock + (double)head->clock) / 2 / ((double)now->clock + 1);
    return (guint)(MIN(share, 0.999) * N_MERGED_SLICES);
}

static struct slice_sum *count_in(const struct adder *adder, struct slice_sums *sums, guint place,
                                  const struct slice_head *head)
{
    struct slice_sum *sum = sums->slices[place] =
        sums->slices[place] ? sums->slices[place] : g_new0(struct slice_sum, 1);
    sum->head.clock += head->clock - head->from_clock;
    sum->head.n_collected += head->n_collected;
    bool is_by_age = adder->slicing.kind == SLICING_BY_AGE;
    sum->head.began_us = is_by_age ? place * UINT64_MAX : MAX(sum->head.began_us, head->began_us);
    sum->head.ended_us = is_by_age ? place * UINT64_MAX : MAX(sum->head.ended_us, head->ended_us);
    return sum;
}

static void add_slices(const struct adder *adder, struct slice_sums *sums, const GArray *slices)
{
    guint place = 0;
    uint64_t entered_clock = 0;
    FOR_EACH_ITEM (const struct slice, slice, slices) {
        if (place_of(adder, &slice->head) > place)
            entered_clock = slice->head.from_clock;
        place = MAX(place, place_of(adder, &slice->head));
        /* Details that reach into another merged slice are left to be estimated. */
        bool has_details = slice->head.details_from >= entered_clock &&
                           slice->head.details_to <= slice->head.clock;
        add_tables(adder, count_in(adder, sums, place, &slice->head), slice,
                   has_details ? N_SLICE_TABLES : SLICE_LATE_CONTEXTS);
    }
}

static void add_time(const struct adder *adder, struct slice_sums *sums,
                     const struct selection *range)
{
    g_autoptr(GArray) slices = g_array_new(FALSE, FALSE, sizeof(struct slice));
    struct selection bare = *range;
    guint bare_place = 0;
    for (bare.to = bare.from; bare.to < range->to; bare.to++) {
        bool is_sliced = slices_append(adder->profile, bare.to, g_array_set_size(slices, 0));
        struct slice_head head = slices_whole_segment(adder->profile, bare.to).head;
        if (bare.from < bare.to && (is_sliced || place_of(adder, &head) != bare_place)) {
            add_segments(adder, sums->slices[bare_place], &bare);
            bare.from = bare.to;
        }
        if (is_sliced) {
            add_slices(adder, sums, slices);
            bare.from++;
        } else {
            count_in(adder, sums, bare_place = place_of(adder, &head), &head);
        }
    }
    if (bare.from < bare.to)
        add_segments(adder, sums->slices[bare_place], &bare);
}

static void add_slowest(const struct adder *adder, GHashTable *slowest,
                        const struct slowest_row *row)
{
    uint32_t event = adder->numbers->events[row->event];
    struct slice_sum *sum = g_hash_table_lookup(slowest, GUINT_TO_POINTER(event));
    if (sum && sum->head.n_collected >= row->costs.head.n_collected)
        return;
    sum = g_new(struct slice_sum, 1);
    *sum = (struct slice_sum){ row->costs.head, .event = event, .thread = row->thread };
    add_tables(adder, sum, &row->costs, N_SLICE_TABLES);
    g_hash_table_insert(slowest, GUINT_TO_POINTER(event), sum);
}

void slice_sums_add(struct slice_sums *sums, const struct selection *range,
                    const struct renumbering *numbers, struct slicing slicing, bool has_heap)
{
    struct adder adder = { range->profile, numbers, slicing, has_heap };
    if (slicing.kind != SLICING_NONE)
        add_time(&adder, sums, range);
    if (!sums->slowest)
        sums->slowest = g_hash_table_new_full(NULL, NULL, NULL, free_sum);
    FOR_EACH_ROW (i, range, ROWS_SLOWEST)
        add_slowest(&adder, sums->slowest, profile_slowest_row(range->profile, i));
}

static int compare_items(const void *one, const void *other)
{
    return COMPARE(((const struct slice_row *)one)->item, ((const struct slice_row *)other)->item);
}

/* With `peak_share` at 0 or 1, the heap's peak is at the slice's start or end; else it stays. */
static void draft_rows(struct slice_draft *draft, const struct slice_sum *sum,
                       const struct tables *tables, int peak_share)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct slice_row));
    for (enum slice_table table = 0; table < N_SLICE_TABLES; table++) {
        struct slice_layout layout = slice_layouts[table];
        const uint64_t *fields = NULL;
        for (guint i = 0; (fields = sums_row(&sum->of[table], i)); i++) {
            struct slice_row row = { layout.n_keys ? i : *fields++ };
            memcpy(row.fields, fields, layout.n_fields * sizeof *fields);
            if (table == SLICE_BLOCKS)
                row.item = (uint64_t)tables_bank(tables, (uint32_t)(row.item >> SLICE_BANK_SHIFT))
                               << SLICE_BANK_SHIFT |
                           (uint32_t)row.item;
            for (size_t unit = 0; table == SLICE_HEAP_SITES && peak_share >= 0 && unit < 2; unit++)
                row.fields[SLICE_AT_PEAK + unit] = peak_share ? row.fields[SLICE_LIVE + unit] : 0;
            g_array_append_val(rows, row);
        }
        g_array_sort(rows, compare_items);
        FOR_EACH_ITEM (const struct slice_row, row, rows)
            slice_draft_add(draft, table, row);
        g_array_set_size(rows, 0);
    }
}

static void move_heap(struct holding *live, const struct slice_sum *sum)
{
    const uint64_t *row = NULL;
    for (guint i = 0; (row = sums_row(&sum->of[SLICE_HEAP_SITES], i)); i++)
        *live = (struct holding){ (int64_t)((uint64_t)live->bytes + row[SLICE_LIVE]),
                                  (int64_t)((uint64_t)live->blocks + row[SLICE_LIVE + 1]) };
}

static void write_slices(const struct slice_sums *sums, const struct tables *tables, uint64_t clock,
                         struct holding *live, struct segment *out)
{
    guint n_slices = 0;
    for (size_t i = 0; i < N_MERGED_SLICES; i++)
        n_slices += sums->slices[i] && sums->slices[i]->head.clock;
    struct slice_draft draft = { 0 };
    for (size_t i = 0; i < N_MERGED_SLICES; i++) {
        const struct slice_sum *sum = sums->slices[i];
        struct holding before = *live;
        if (sum)
            move_heap(live, sum);
        if (!sum || n_slices < 2)
            continue;
        bool has_grown = live->bytes > before.bytes;
        draft_rows(&draft, sum, tables, has_grown);
        /* The rows of one with no instructions go with the next. */
        if (!sum->head.clock)
            continue;
        uint64_t end = clock + sum->head.clock;
        struct holding peak = has_grown ? *live : before;
        draft.head = (struct slice_head){
            clock, end, sum->head.n_collected, sum->head.began_us,    sum->head.ended_us,
            clock, end, (uint64_t)peak.bytes,  (uint64_t)peak.blocks, has_grown ? end : clock
        };
        slice_draft_write(&draft, record_next(out, RECORD_SLICE));
        clock = end;
    }
    slice_draft_clear(&draft);
}

static int compare_events(const void *one, const void *other)
{
    return COMPARE(((const struct slice_sum *)one)->event,
                   ((const struct slice_sum *)other)->event);
}

void slice_sums_write(const struct slice_sums *sums, const struct tables *tables, uint64_t clock,
                      struct holding *live, struct segment *out)
{
    write_slices(sums, tables, clock, live, out);
    g_autoptr(GList) slowest = g_list_sort(g_hash_table_get_values(sums->slowest), compare_events);
    struct slice_draft draft = { 0 };
    for (const GList *each = slowest; each; each = each->next) {
        const struct slice_sum *sum = each->data;
        draft.head = sum->head;
        draft_rows(&draft, sum, tables, -1);
        encode_numbers(record_next(out, RECORD_SLOWEST), NUMBERS(sum->event, sum->thread));
        slice_draft_write(&draft, &out->bytes);
    }
    slice_draft_clear(&draft);
}
