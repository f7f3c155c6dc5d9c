#include "core/record/tally.h"

static uint64_t since_seal[N_TALLY_KINDS];
static uint64_t sliced[N_TALLY_KINDS];

void tally_add(enum tally_kind kind)
{
    since_seal[kind]++;
}

void tally_save(struct segment *out)
{
    struct encoder *record = segment_begin_record(out, RECORD_TALLIES);
    for (unsigned kind = 0; kind < N_TALLY_KINDS; kind++) {
        if (since_seal[kind]) {
            encode_number(record, kind);
            encode_number(record, since_seal[kind]);
        }
        if (out->is_sealing)
            since_seal[kind] = sliced[kind] = 0;
    }
    segment_end_record(out);
}

void tally_slice(struct slice_draft *draft)
{
    for (unsigned kind = 0; kind < N_TALLY_KINDS; kind++) {
        struct slice_row row = { kind, { since_seal[kind] - sliced[kind] } };
        if (row.fields[0])
            slice_draft_add(draft, SLICE_TALLIES, &row);
        sliced[kind] = since_seal[kind];
    }
}
