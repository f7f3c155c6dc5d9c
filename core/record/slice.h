/* A slice says what part of a segment's amounts fell into one stretch of time. The segment stays
 * whole without its slices, so a reader of the whole run skips them.
 *
 * Its rows are of three grades: some tables are complete, two lack their smallest rows, and the
 * rest lack those and may also cover several slices at once. */
#pragma once

#include "core/base/cursor.h"
#include "core/base/encoder.h"

enum slice_table {
    SLICE_FUNCTIONS,
    SLICE_HEAP_SITES,
    SLICE_EVENTS,
    SLICE_TALLIES,
    /* May be left out. */
    SLICE_LENGTHS,
    /* From here on, small rows may be missing. */
    SLICE_BLOCKS,
    SLICE_CONTEXTS,
    /* And from here on, rows are of the time from `details_from` to `details_to`. */
    SLICE_LATE_CONTEXTS,
    SLICE_METERS,
    SLICE_ACCESSES,
    SLICE_MISSES,
    N_SLICE_TABLES
};

enum {
    MAX_SLICE_FIELDS = 8,
    MAX_SLICE_ROW_BYTES = 10 * (1 + MAX_SLICE_FIELDS),
    /* The item of a row of SLICE_BLOCKS has the bank from this bit on. */
    SLICE_BANK_SHIFT = 32,
};

/* The fields of SLICE_HEAP_SITES. Each is bytes and then blocks; the last two are changes since the
 * slice's start. */
enum {
    SLICE_ALLOCATED = 2,
    SLICE_LIVE = SLICE_ALLOCATED + 2,
    SLICE_AT_PEAK = SLICE_LIVE + 2,
};

static const struct slice_layout {
    /* The first fields, which say what the row is about. The others are amounts. */
    uint8_t n_keys;
    uint8_t n_fields;
    /* Those from this one on may be negative. */
    uint8_t first_signed;
} slice_layouts[N_SLICE_TABLES] = {
    [SLICE_FUNCTIONS] = { 0, 1, 1 }, [SLICE_HEAP_SITES] = { 2, 8, SLICE_LIVE },
    [SLICE_EVENTS] = { 3, 8, 8 },    [SLICE_LENGTHS] = { 4, 5, 5 },
    [SLICE_TALLIES] = { 0, 1, 1 },   [SLICE_BLOCKS] = { 0, 1, 1 },
    [SLICE_CONTEXTS] = { 2, 4, 4 },  [SLICE_LATE_CONTEXTS] = { 2, 4, 4 },
    [SLICE_METERS] = { 3, 4, 4 },    [SLICE_ACCESSES] = { 3, 7, 7 },
    [SLICE_MISSES] = { 3, 7, 7 },
};

struct slice_row {
    /* It rises from row to row. In a table with keys it means nothing else. */
    uint64_t item;
    uint64_t fields[MAX_SLICE_FIELDS];
};

struct slice_head {
    uint64_t from_clock;
    uint64_t clock;
    uint64_t n_collected;
    /* When its first and its last instructions were seen to run, since the start. */
    uint64_t began_us;
    uint64_t ended_us;
    /* Equal if it has no such rows. */
    uint64_t details_from;
    uint64_t details_to;
    /* As in RECORD_HEAP_PEAK. */
    uint64_t peak_bytes;
    uint64_t peak_blocks;
    uint64_t peak_clock;
    uint64_t peak_overhead_bytes;
    uint64_t overhead_bytes;
};

/* It points into the bytes that it was read from. */
struct slice {
    struct slice_head head;
    struct cursor tables[N_SLICE_TABLES];
};

/* One that is being put together. A zeroed one is empty. */
struct slice_draft {
    struct slice_head head;
    struct encoder tables[N_SLICE_TABLES];
    uint64_t last_items[N_SLICE_TABLES];
    /* Whoever fills a table adds about the nanoseconds that it took. */
    uint64_t work;
};

static inline uint8_t *slice_put_number(uint8_t *next, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *next++ = (uint8_t)(value | 0x80);
    *next++ = (uint8_t)value;
    return next;
}

/* Inline, like slice_next_row, since most callers know the table. */
static inline __attribute__((always_inline)) void
slice_draft_add(struct slice_draft *draft, enum slice_table table, const struct slice_row *row)
{
    struct slice_layout layout = slice_layouts[table];
    struct encoder *out = &draft->tables[table];
    uint8_t *next = LIKELY_TRUE(out->size_bytes + MAX_SLICE_ROW_BYTES <= out->capacity_bytes)
                        ? out->bytes + out->size_bytes
                        : encode_space(out, MAX_SLICE_ROW_BYTES);
    next = slice_put_number(next, row->item - draft->last_items[table]);
    draft->last_items[table] = row->item;
    for (size_t i = 0; i < layout.n_fields; i++) {
        uint64_t value = row->fields[i];
        next =
            slice_put_number(next, i < layout.first_signed ? value : value << 1 ^ -(value >> 63));
    }
    out->size_bytes = (size_t)(next - out->bytes);
}

/* Writes the fields of a RECORD_SLICE, and leaves the draft empty but for its memory. */
void slice_draft_write(struct slice_draft *draft, struct encoder *out);
void slice_draft_clear(struct slice_draft *draft);

/* Takes a whole record. Its rows are checked only as they are read. */
struct slice slice_read(struct cursor *in);
/* `row` is the one before, or zeroed. False at the end, and at a fault. */
static inline __attribute__((always_inline)) bool
slice_next_row(struct cursor *in, enum slice_table table, struct slice_row *row)
{
    if (!cursor_has_more(in))
        return false;
    struct slice_layout layout = slice_layouts[table];
    struct cursor own = *in;
    row->item += cursor_number(&own);
    for (size_t i = 0; i < layout.n_fields; i++) {
        uint64_t value = cursor_number(&own);
        row->fields[i] = i < layout.first_signed ? value : value >> 1 ^ -(value & 1);
    }
    *in = own;
    return !own.is_bad;
}

/* Declares `row`. */
#define SLICE_FOR_EACH_ROW(row, slice, table)                                                  \
    for (struct cursor row##_in = (slice)->tables[table]; row##_in.next; row##_in.next = NULL) \
        for (struct slice_row row = { 0 }; slice_next_row(&row##_in, table, &(row));)

static inline uint64_t slice_length(const struct slice *slice)
{
    return slice->head.clock - slice->head.from_clock;
}

/* Where a context needs so many instructions for a row, a block needs this. Callers matter more
 * than lines. */
static inline uint64_t slice_least_executions(uint64_t least_instructions)
{
    return 2 * least_instructions;
}
