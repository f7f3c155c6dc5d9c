#include "core/record/slice.h"

enum {
    N_HEAD_FIELDS = sizeof(struct slice_head) / sizeof(uint64_t),
    MAX_NUMBER_BYTES = 10,
};

const struct slice_layout slice_layouts[N_SLICE_TABLES] = {
    [SLICE_FUNCTIONS] = { 0, 1, 1 }, [SLICE_HEAP_SITES] = { 2, 8, SLICE_LIVE },
    [SLICE_EVENTS] = { 3, 8, 8 },    [SLICE_LENGTHS] = { 4, 5, 5 },
    [SLICE_TALLIES] = { 0, 1, 1 },   [SLICE_BLOCKS] = { 0, 1, 1 },
    [SLICE_CONTEXTS] = { 2, 4, 4 },  [SLICE_LATE_CONTEXTS] = { 2, 4, 4 },
    [SLICE_METERS] = { 3, 4, 4 },    [SLICE_ACCESSES] = { 3, 7, 7 },
    [SLICE_MISSES] = { 3, 7, 7 },
};

union head_fields {
    struct slice_head head;
    uint64_t fields[N_HEAD_FIELDS];
};

static inline uint8_t *put_number(uint8_t *next, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *next++ = (uint8_t)(value | 0x80);
    *next++ = (uint8_t)value;
    return next;
}

void slice_draft_add(struct slice_draft *draft, enum slice_table table, const struct slice_row *row)
{
    struct slice_layout layout = slice_layouts[table];
    struct encoder *out = &draft->tables[table];
    uint8_t *next = encode_space(out, (size_t)(1 + MAX_SLICE_FIELDS) * MAX_NUMBER_BYTES);
    next = put_number(next, row->item - draft->last_items[table]);
    draft->last_items[table] = row->item;
    for (size_t i = 0; i < layout.n_fields; i++) {
        uint64_t value = row->fields[i];
        next = put_number(next, i < layout.first_signed ? value : value << 1 ^ -(value >> 63));
    }
    out->size_bytes = (size_t)(next - out->bytes);
}

void slice_draft_write(struct slice_draft *draft, struct encoder *out)
{
    union head_fields head = { draft->head };
    for (size_t i = 0; i < N_HEAD_FIELDS; i++)
        encode_number(out, head.fields[i]);
    for (size_t table = 0; table < N_SLICE_TABLES; table++) {
        encode_bytes(out, draft->tables[table].bytes, draft->tables[table].size_bytes);
        draft->tables[table].size_bytes = 0;
        draft->last_items[table] = 0;
    }
    draft->head = (struct slice_head){ 0 };
}

void slice_draft_clear(struct slice_draft *draft)
{
    for (size_t table = 0; table < N_SLICE_TABLES; table++)
        encoder_clear(&draft->tables[table]);
    *draft = (struct slice_draft){ 0 };
}

struct slice slice_read(struct cursor *in)
{
    union head_fields head;
    for (size_t i = 0; i < N_HEAD_FIELDS; i++)
        head.fields[i] = cursor_number(in);
    struct slice slice = { head.head };
    for (size_t table = 0; table < N_SLICE_TABLES; table++)
        slice.tables[table] = cursor_bytes(in);
    return slice;
}

bool slice_next_row(struct cursor *in, enum slice_table table, struct slice_row *row)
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
