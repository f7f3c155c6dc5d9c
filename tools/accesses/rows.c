#include "tools/accesses/rows.h"

struct row {
    struct access_counters *counters;
    /* The lowest one that the counters treat alike. */
    UWord offset;
    /* To the block's end, or ROW_SPAN_BYTES if that is less. */
    uint16_t n_left;
    uint16_t next_in_bucket;
    /* A guess at the row of the next bytes. */
    uint16_t successor;
};

uint32_t rows_counts[N_ACCESS_KINDS][ROW_SIZES][ROW_BYTES][ROWS_COLUMN_ITEMS]
    __attribute__((aligned(64)));

static struct {
    struct row all[MAX_ROWS];
    uint16_t buckets[2 * MAX_ROWS];
    uint32_t n_used;
} rows;

uint32_t rows_count_spare(void)
{
    return MAX_ROWS - rows.n_used;
}

static bool fits(uint32_t number, const struct row *wanted)
{
    const struct row *row = &rows.all[number];
    return row->counters == wanted->counters && row->offset == wanted->offset &&
           row->n_left == wanted->n_left;
}

static uint16_t look_up(struct row wanted)
{
    size_t hash = hash_pair((uintptr_t)wanted.counters + wanted.n_left, wanted.offset);
    uint16_t *bucket = &rows.buckets[hash % N_ITEMS(rows.buckets)];
    for (uint16_t number = *bucket; number; number = rows.all[number].next_in_bucket)
        if (fits(number, &wanted))
            return number;
    wanted.next_in_bucket = *bucket;
    rows.all[rows.n_used] = wanted;
    return *bucket = (uint16_t)rows.n_used++;
}

uint32_t rows_find(struct access_counters *counters, UWord offset, UWord size_bytes,
                   uint32_t before)
{
    UWord n_left = size_bytes - offset;
    struct row wanted = { counters, counters_lowest_alike(counters, offset),
                          (uint16_t)(n_left < ROW_SPAN_BYTES ? n_left : ROW_SPAN_BYTES) };
    uint16_t *guess = before ? &rows.all[before].successor : &counters->last_row;
    if (*guess >= rows.n_used || !fits(*guess, &wanted))
        *guess = look_up(wanted);
    return *guess;
}

/* Returns a bit for each of the rows from `first` on that had a count. */
static uint32_t drain_line(uint32_t first, enum access_kind kind, unsigned size_log2, UWord start)
{
    uint32_t *counts = &rows_counts[kind][size_log2][start][first];
    uint64_t any = 0;
    /* The CPU follows no stream among so many columns. */
    __builtin_prefetch(counts + ROWS_PER_LINE);
#pragma GCC unroll 8
    for (size_t i = 0; i < ROWS_PER_LINE / 2; i++)
        any |= ((const uint64_t *)counts)[i];
    if (!any)
        return 0;
    /* As a mask, since no CPU could predict a branch on each count. */
    uint32_t busy = 0;
#pragma GCC unroll 16
    for (unsigned i = 0; i < ROWS_PER_LINE; i++)
        busy |= (uint32_t)(counts[i] != 0) << i;
    for (uint32_t left = busy; left; left &= left - 1) {
        unsigned i = (unsigned)__builtin_ctz(left);
        const struct row *row = &rows.all[first + i];
        /* SCRAP_ROW has no bytes left. */
        UWord end = VG_MIN(start + (1U << size_log2), row->n_left);
        if (start < end)
            counters_add(row->counters, kind, row->offset + start, row->offset + end, counts[i]);
        counts[i] = 0;
    }
    return busy;
}

bool rows_drain(void)
{
    enum {
        /* So few are looked through in no time. */
        FEW_ROWS = 256,
        IDLE_ROWS_PER_BUSY = 16,
    };
    /* The counts may have been given back. */
    if (rows.n_used <= SCRAP_ROW + 1)
        return false;
    uint32_t n_busy = 0;
    for (uint32_t first = 0; first < rows.n_used; first += ROWS_PER_LINE) {
        uint32_t busy = 0;
        for (enum access_kind kind = 0; kind < N_ACCESS_KINDS; kind++)
            for (unsigned size_log2 = 0; size_log2 < ROW_SIZES; size_log2++)
                for (UWord start = 0; start < ROW_BYTES; start++)
                    busy |= drain_line(first, kind, size_log2, start);
        n_busy += (uint32_t)__builtin_popcount(busy);
    }
    return rows.n_used > FEW_ROWS + IDLE_ROWS_PER_BUSY * n_busy;
}

void rows_reset(void)
{
    rows_drain();
    VG_(memset)(rows.buckets, 0, sizeof rows.buckets);
    rows.n_used = SCRAP_ROW + 1;
}
