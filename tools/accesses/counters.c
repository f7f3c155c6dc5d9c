#include "tools/accesses/counters.h"

UWord counters_head_bytes = 4096;
bool counters_are_starved;

static struct change_list all[N_COUNTED] = {
    CHANGE_LIST_OF("accesses.counters", struct access_counters),
    CHANGE_LIST_OF("accesses.misses", struct access_counters),
};
static struct table by_key[N_COUNTED];

static size_t counters_hash(const void *item)
{
    const struct access_counters *counters = item;
    return hash_pair((uintptr_t)counters->site, counters->lane->id);
}

void counters_init(void)
{
    for (enum counted counted = 0; counted < N_COUNTED; counted++)
        table_init(&by_key[counted], counters_hash);
}

__attribute__((noinline)) struct access_counters *
counters_find(enum counted counted, const struct heap_site *site, const struct lane *lane,
              UWord (*element_size_of)(const struct heap_site *site))
{
    TABLE_FOR_MATCHES (struct access_counters, counters, &by_key[counted],
                       hash_pair((uintptr_t)site, lane->id))
        if (counters->site == site && counters->lane == lane)
            return counters;
    struct access_counters *counters = change_list_add(&all[counted]);
    *counters = (struct access_counters){ .lane = lane,
                                          .site = site,
                                          .counted = (uint8_t)counted,
                                          .element_bytes = element_size_of(site) };
    table_add(&by_key[counted], counters);
    return counters;
}

static __attribute__((noinline)) bool grow(struct offset_map *map, size_t n_steps)
{
    /* One of the usual size can draw on the reserve. */
    enum {
        SURE_BYTES = 128 << 10
    };
    size_t size_bytes = n_steps * sizeof *map->steps;
    if (size_bytes > SURE_BYTES && !platform_has_room(size_bytes)) {
        counters_are_starved = true;
        return false;
    }
    struct offset_map old = *map;
    *map = (struct offset_map){ platform_alloc("accesses.map", size_bytes), n_steps };
    VG_(memcpy)(map->steps, old.steps, old.n_steps * sizeof *old.steps);
    platform_free(old.steps);
    return true;
}

static inline void add_run(struct offset_map *map, UWord limit, enum access_kind kind, UWord start,
                           UWord end, uint64_t times)
{
    if (RARELY_TRUE(end >= map->n_steps) &&
        !grow(map, (end + end / 4 + 32 < limit ? end + end / 4 + 32 : limit) + 1))
        return;
    map->steps[start][kind] += times;
    map->steps[end][kind] -= times;
}

void counters_add(struct access_counters *counters, enum access_kind kind, UWord start, UWord end,
                  uint64_t times)
{
    UWord head = counters_head_bytes;
    UWord element = counters->element_bytes;
    change_list_note(&all[counters->counted], counters, &counters->changes);
    counters->by_kind[kind].n_accesses += times;
    if (start < head)
        add_run(&counters->head, head, kind, start, end < head ? end : head, times);
    if (end <= head)
        return;
    start = start > head ? start : head;
    counters->by_kind[kind].n_later_bytes += (end - start) * times;
    if (!element)
        return;
    UWord first = start % element;
    UWord last = first + (end - start);
    add_run(&counters->folded, element, kind, first, last < element ? last : element, times);
    if (last > element) {
        add_run(&counters->folded, element, kind, 0, element, (last / element - 1) * times);
        add_run(&counters->folded, element, kind, 0, last % element, times);
    }
}

static uint64_t bytes_in(const struct offset_map *map, enum access_kind kind)
{
    uint64_t total = 0;
    for (uint64_t at = 0, count = 0; at < map->n_steps; at++)
        total += count += map->steps[at][kind];
    return total;
}

/* As runs of bytes with equal counts. */
static void encode_map(struct encoder *out, struct offset_map *map, bool is_sealing)
{
    struct encoder runs = { 0 };
    uint64_t counts[N_ACCESS_KINDS] = { 0 };
    for (size_t at = 0, run_start = 0; at < map->n_steps; at++) {
        if (!(map->steps[at][ACCESS_READ] | map->steps[at][ACCESS_WRITE]))
            continue;
        if (at)
            encode_number(&runs, at - run_start);
        for (enum access_kind kind = 0; kind < N_ACCESS_KINDS; kind++) {
            if (at)
                encode_number(&runs, counts[kind]);
            counts[kind] += map->steps[at][kind];
        }
        run_start = at;
    }
    encode_bytes(out, runs.bytes, runs.size_bytes);
    encoder_clear(&runs);
    if (is_sealing) {
        platform_free(map->steps);
        *map = (struct offset_map){ 0 };
    }
}

void counters_save(enum counted counted, struct segment *out)
{
    struct encoder *record =
        segment_begin_record(out, counted == COUNTED_MISSES ? RECORD_MISSES : RECORD_ACCESSES);
    TAKE_EACH_CHANGE (struct access_counters, counters, &all[counted], out->kind) {
        if (!counters->lane->key.is_collecting || !(counters->by_kind[ACCESS_READ].n_accesses |
                                                    counters->by_kind[ACCESS_WRITE].n_accesses))
            continue;
        ledger_encode_site(record, counters->site);
        encode_number(record, counters->lane->id);
        for (enum access_kind kind = 0; kind < N_ACCESS_KINDS; kind++) {
            encode_number(record, counters->by_kind[kind].n_accesses);
            encode_number(record,
                          bytes_in(&counters->head, kind) + counters->by_kind[kind].n_later_bytes);
        }
        encode_number(record, counters->element_bytes);
        encode_map(record, &counters->head, out->is_sealing);
        encode_map(record, &counters->folded, out->is_sealing);
        if (out->is_sealing) {
            VG_(memset)(counters->by_kind, 0, sizeof counters->by_kind);
            VG_(memset)(counters->sliced, 0, sizeof counters->sliced);
        }
    }
    segment_end_record(out);
}

void counters_slice(enum counted counted, struct slice_draft *draft)
{
    enum {
        WORK_PER_COUNTERS = 3,
        STEPS_PER_WORK = 4,
    };
    for (uint32_t number = 0; number < all[counted].pool.n_items; number++) {
        struct access_counters *counters = pool_at(&all[counted].pool, number);
        draft->work += WORK_PER_COUNTERS;
        if (!counters->lane->key.is_collecting ||
            (counters->by_kind[ACCESS_READ].n_accesses == counters->sliced[ACCESS_READ][0] &&
             counters->by_kind[ACCESS_WRITE].n_accesses == counters->sliced[ACCESS_WRITE][0]))
            continue;
        struct slice_row row = { number,
                                 { counters->site->cell->node, ledger_site_lane(counters->site),
                                   counters->lane->id } };
        uint64_t *amount = row.fields + slice_layouts[SLICE_ACCESSES].n_keys;
        for (enum access_kind kind = 0; kind < N_ACCESS_KINDS; kind++) {
            const uint64_t now[] = { counters->by_kind[kind].n_accesses,
                                     bytes_in(&counters->head, kind) +
                                         counters->by_kind[kind].n_later_bytes };
            for (size_t i = 0; i < N_ITEMS(now); i++) {
                *amount++ = now[i] - counters->sliced[kind][i];
                counters->sliced[kind][i] = now[i];
            }
        }
        slice_draft_add(draft, counted == COUNTED_MISSES ? SLICE_MISSES : SLICE_ACCESSES, &row);
        draft->work += counters->head.n_steps / STEPS_PER_WORK;
    }
}
