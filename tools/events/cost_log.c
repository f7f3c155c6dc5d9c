#include "tools/events/cost_log.h"

#include "core/base/array.h"
#include "core/heap/ledger.h"
#include "core/record/join_rows.h"

enum {
    FIRST_FOLD_ENTRIES = 1 << 12,
    MAX_SPARE_LOGS = 16,
    /* Of a folded row. */
    N_KEYS = 2,
    N_FIELDS = N_KEYS + 3,
    IS_USED = N_FIELDS - 1,
};

static struct {
    struct cost_log *first;
    unsigned n_logs;
} spare;

struct cost_log *cost_log_new(void)
{
    struct cost_log *log = spare.first;
    if (!log)
        return platform_alloc("events.log", sizeof *log);
    spare.first = log->next;
    spare.n_logs--;
    return log;
}

void cost_log_free(struct cost_log *log)
{
    if (spare.n_logs == MAX_SPARE_LOGS) {
        platform_free(log->entries);
        platform_free(log);
        return;
    }
    *log = (struct cost_log){ log->entries, 0, log->capacity, .next = spare.first };
    spare.first = log;
    spare.n_logs++;
}

void cost_log_grow(struct cost_log *log, size_t n_more)
{
    log->entries = array_reserve("events.log", log->entries, sizeof *log->entries, &log->capacity,
                                 log->n_entries + n_more);
}

static uint64_t second_key(uint32_t kind, uint32_t detail)
{
    return (uint64_t)detail << 32 | kind;
}

static void sum_entries(const struct cost_log *log, struct joined_rows *sums)
{
    for (size_t number = 0; number < log->n_entries; number++) {
        const struct cost_entry *entry = &log->entries[number];
        const uint64_t keys[] = { entry->subject, second_key(entry->kind, entry->detail) };
        uint64_t *row = joined_rows_find(sums, keys, N_KEYS, N_FIELDS);
        for (size_t i = 0; i < 2; i++) {
            uint64_t *sum = &row[N_KEYS + i];
            if (entry->kind == COST_EXTREMES)
                *sum = entry->amounts[i] > *sum ? entry->amounts[i] : *sum;
            else if (entry->kind != COST_LIVE_BEFORE || !row[IS_USED])
                *sum += entry->amounts[i];
        }
        row[IS_USED] = true;
    }
}

static struct cost_entry entry_of(const uint64_t *row)
{
    return (struct cost_entry){
        row[0], (uint32_t)row[1], (uint32_t)(row[1] >> 32), { row[N_KEYS], row[N_KEYS + 1] }
    };
}

static void fold(struct cost_log *log)
{
    struct joined_rows sums = { 0 };
    sum_entries(log, &sums);
    for (log->n_entries = 0; log->n_entries < sums.all.n_items; log->n_entries++)
        log->entries[log->n_entries] = entry_of(joined_rows_at(&sums, (uint32_t)log->n_entries));
    log->n_distinct = log->n_entries;
    joined_rows_clear(&sums);
}

void cost_log_append(struct cost_log *log, const struct cost_log *more)
{
    if (log->n_entries > FIRST_FOLD_ENTRIES + 2 * log->n_distinct)
        fold(log);
    cost_log_grow(log, more->n_entries);
    __builtin_memcpy(log->entries + log->n_entries, more->entries,
                     more->n_entries * sizeof *more->entries);
    log->n_entries += more->n_entries;
    log->n_instructions += more->n_instructions;
    if (more->n_entries > log->n_distinct)
        log->n_distinct = more->n_entries;
}

void cost_log_take_over(struct cost_log *log, struct cost_log *more)
{
    if (log->n_entries) {
        cost_log_append(log, more);
    } else {
        struct cost_log empty = *log;
        *log = *more;
        log->n_distinct = log->n_entries;
        *more = empty;
    }
}

static const uint64_t *amounts_of_twin(const struct joined_rows *sums,
                                       const struct cost_entry *entry, enum cost_kind kind)
{
    const uint64_t keys[] = { entry->subject, second_key(kind, entry->detail) };
    return joined_rows_look_up(sums, keys, N_KEYS) + N_KEYS;
}

static uint64_t growth(uint64_t before, uint64_t after, uint64_t allocated)
{
    return after < before ? 0 : after - before < allocated ? after - before : allocated;
}

static struct slice_row row_of_site(const struct joined_rows *sums, const struct cost_entry *entry)
{
    const struct heap_site *site = (const void *)(uintptr_t)entry->subject;
    const uint64_t *before = amounts_of_twin(sums, entry, COST_LIVE_BEFORE);
    uint64_t n_bytes = growth(before[0], site->live.bytes, entry->amounts[0]);
    uint64_t n_blocks = growth(before[1], site->live.blocks, entry->amounts[1]);
    return (struct slice_row){ 0,
                               { site->cell->node, ledger_site_lane(site), entry->amounts[0],
                                 entry->amounts[1], n_bytes, n_blocks, n_bytes, n_blocks } };
}

static void write_entry(const struct joined_rows *sums, const struct cost_entry *entry,
                        struct slice_draft *draft)
{
    const struct cell *cell = (const void *)(uintptr_t)entry->subject;
    const uint64_t *amounts = entry->amounts;
    if (entry->kind == COST_OF_BLOCK) {
        slice_draft_add(draft, SLICE_BLOCKS, &(struct slice_row){ entry->subject, { amounts[0] } });
    } else if (entry->kind == COST_OF_CONTEXT) {
        struct slice_row row = { 0, { cell->node, cell->lane, amounts[0], amounts[1] } };
        slice_draft_add(draft, SLICE_CONTEXTS, &row);
    } else if (entry->kind == COST_OF_METER) {
        struct slice_row row = { 0, { cell->node, cell->lane, entry->detail, amounts[0] } };
        slice_draft_add(draft, SLICE_METERS, &row);
    } else if (entry->kind == COST_ALLOCATED) {
        struct slice_row row = row_of_site(sums, entry);
        slice_draft_add(draft, SLICE_HEAP_SITES, &row);
    } else if (entry->kind == COST_OF_EVENT) {
        const uint64_t *extremes = amounts_of_twin(sums, entry, COST_EXTREMES);
        struct slice_row row = { 0,
                                 { entry->detail, cell->node, cell->lane, amounts[0], amounts[0],
                                   amounts[1], ~extremes[0], extremes[1] } };
        slice_draft_add(draft, SLICE_EVENTS, &row);
    }
}

void cost_log_write(const struct cost_log *log, struct slice_draft *draft)
{
    struct joined_rows sums = { 0 };
    sum_entries(log, &sums);
    for (uint32_t number = 0; number < sums.all.n_items; number++) {
        struct cost_entry entry = entry_of(joined_rows_at(&sums, number));
        write_entry(&sums, &entry, draft);
    }
    joined_rows_clear(&sums);
}
