#include "core/record/slice.h"

enum {
    N_HEAD_FIELDS = sizeof(struct slice_head) / sizeof(uint64_t),
};

union head_fields {
    struct slice_head head;
    uint64_t fields[N_HEAD_FIELDS];
};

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
