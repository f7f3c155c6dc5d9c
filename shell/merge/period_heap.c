/* The heaps of all merged processes in a period. */
#include "shell/base/pair_map.h"
#include "shell/merge/period.h"
#include "shell/query/heap_usage.h"

static uint64_t lane_and_pool(const struct heap_site *site, const struct renumbering *numbers)
{
    uint64_t maker = site->pool_maker ? numbers->nodes[site->pool_maker] : 0;
    return numbers->lanes[site->lane] | maker << SITE_POOL_SHIFT;
}

/* The two keys of a site. */
#define SITE_KEYS(site)                                            \
    numbers->nodes[profile_heap_site(range->profile, site)->node], \
        lane_and_pool(profile_heap_site(range->profile, site), numbers)

static void add_sites(struct period *period, const struct selection *range,
                      const struct renumbering *numbers)
{
    struct sums *sites = &period->of[RECORD_HEAP_SITES];
    g_auto(owned_heap_usage) usage = { 0 };
    heap_usage_init(&usage, range);
    bool is_highest = usage.total.at_peak.bytes > period->peak.bytes;
    if (is_highest) {
        period->peak = usage.total.at_peak;
        period->peak_clock = usage.peak_clock;
        period->peak_overhead_bytes =
            profile_moment(range->profile, usage.peak_moment)->peak_overhead_bytes;
        for (guint i = 0; sums_row(sites, i); i++) {
            uint64_t *at_peak = sums_values(sites, 6, sums_row(sites, i), 2) + 4;
            at_peak[0] = at_peak[1] = 0;
        }
    }
    for (guint i = 0; i < range->profile->heap_sites->len; i++) {
        const struct heap_figures *of = &usage.by_site[i];
        struct holding at_peak = is_highest ? of->at_peak : (struct holding){ 0 };
        if (of->at_start.blocks | of->allocated.blocks | of->at_peak.blocks | of->at_end.blocks)
            sums_add(sites, 2,
                     NUMBERS(SITE_KEYS(i), (uint64_t)of->allocated.bytes,
                             (uint64_t)of->allocated.blocks, (uint64_t)of->at_end.bytes,
                             (uint64_t)of->at_end.blocks, (uint64_t)at_peak.bytes,
                             (uint64_t)at_peak.blocks));
    }
}

static void add_figures(struct sums *figures, const struct selection *range,
                        const struct renumbering *numbers)
{
    FOR_EACH_ROW (i, range, ROWS_FIGURES) {
        const struct figure_row *row = profile_figure_row(range->profile, i);
        uint64_t *value = sums_values(figures, 1, NUMBERS(SITE_KEYS(row->site), row->figure));
        bool is_maximum = row->figure == FIGURE_MAX_BYTES || row->figure == FIGURE_MAX_BLOCKS;
        *value = is_maximum ? MAX(*value, row->value) : *value + row->value;
    }
    /* Of live waste the last row holds. Zeros are kept, since they revoke the period before's. */
    g_autoptr(GHashTable) seen = pair_map_new();
    for (guint i = selection_end_row(range, ROWS_LIVE_WASTE); i-- > 0;) {
        const struct figure_row *row = profile_live_waste_row(range->profile, i);
        guint n_seen = g_hash_table_size(seen);
        if (pair_map_number(seen, row->site, row->figure) == n_seen)
            sums_add(figures, 3, NUMBERS(SITE_KEYS(row->site), row->figure, row->value));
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
        encode_numbers(sum, NUMBERS(length, a.n_reads + b.n_reads, a.n_writes + b.n_writes));
        a.length -= length;
        b.length -= length;
    }
    encoder_clear(&old);
}

static void free_maps(void *maps)
{
    encoder_clear(maps);
    encoder_clear((struct encoder *)maps + 1);
    g_free(maps);
}

static void add_accesses(struct period *period, enum record_kind kind, enum row_table table,
                         const struct selection *range, const struct renumbering *numbers)
{
    FOR_EACH_ROW (i, range, table) {
        const struct access_row *row = profile_traffic_row(range->profile, table, i);
        const struct traffic *traffic = &row->traffic;
        uint64_t *values =
            sums_add(&period->of[kind], 4,
                     NUMBERS(SITE_KEYS(row->site), numbers->lanes[row->lane], row->element_bytes,
                             traffic->n_reads, traffic->read_bytes, traffic->n_writes,
                             traffic->written_bytes));
        struct encoder *maps = g_hash_table_lookup(period->maps, values);
        if (!maps)
            g_hash_table_insert(period->maps, values, maps = g_new0(struct encoder, 2));
        add_map(&maps[0], row->head);
        add_map(&maps[1], row->folded);
    }
}

/* Each process's blocks were compared only with its own. */
static void add_copies(struct sums *copies, const struct selection *range,
                       const struct renumbering *numbers)
{
    const struct duplicate_scan *scan = heap_usage_copies_scan(range);
    for (guint i = 0; scan && i < scan->sites->len; i++) {
        const struct site_amount *row = &g_array_index(scan->sites, struct site_amount, i);
        sums_add(copies, 2, NUMBERS(SITE_KEYS(row->site), row->bytes, row->blocks));
    }
}

void period_add_heap(struct period *period, const struct selection *range,
                     const struct renumbering *numbers)
{
    if (!period->maps)
        period->maps = g_hash_table_new_full(NULL, NULL, NULL, free_maps);
    add_sites(period, range, numbers);
    add_figures(&period->of[RECORD_SITE_FIGURES], range, numbers);
    add_copies(&period->of[RECORD_DUPLICATES], range, numbers);
    add_accesses(period, RECORD_ACCESSES, ROWS_ACCESSES, range, numbers);
    add_accesses(period, RECORD_MISSES, ROWS_MISSES, range, numbers);
    const struct moment *end = profile_moment(range->profile, range->to);
    period->n_with_accesses +=
        end->n_with_accesses - profile_moment(range->profile, range->from)->n_with_accesses;
    period->overhead_bytes += end->overhead_bytes;
}

/* The element's size is a key of the sums, and follows the traffic in the record. */
static void write_accesses(const struct period *period, enum record_kind kind, struct segment *out)
{
    struct encoder *record = record_next(out, kind);
    const uint64_t *row = NULL;
    for (guint i = 0; (row = sums_row(&period->of[kind], i)); i++) {
        encode_numbers(record,
                       NUMBERS(row[0], row[1], row[2], row[4], row[5], row[6], row[7], row[3]));
        const struct encoder *maps = g_hash_table_lookup(period->maps, row + 4);
        encode_bytes(record, maps[0].bytes, maps[0].size_bytes);
        encode_bytes(record, maps[1].bytes, maps[1].size_bytes);
    }
}

void period_write_heap(const struct period *period, struct segment *out)
{
    sums_write(period->of, RECORD_HEAP_SITES, out);
    sums_write(period->of, RECORD_SITE_FIGURES, out);
    const uint64_t *row = NULL;
    for (guint i = 0; (row = sums_row(&period->of[RECORD_DUPLICATES], i)); i++) {
        if (!i)
            encode_number(record_next(out, RECORD_DUPLICATES), period->clock);
        encode_numbers(&out->bytes, row, 4);
    }
    write_accesses(period, RECORD_ACCESSES, out);
    write_accesses(period, RECORD_MISSES, out);
    encode_string(record_next(out, RECORD_COVERAGE), "accesses");
    encode_number(&out->bytes, period->n_with_accesses);
    encode_numbers(record_next(out, RECORD_HEAP_PEAK),
                   NUMBERS((uint64_t)period->peak.bytes, (uint64_t)period->peak.blocks,
                           period->peak_clock, period->peak_overhead_bytes,
                           period->overhead_bytes));
}
