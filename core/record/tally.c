#include "core/record/tally.h"

static uint64_t since_seal[N_TALLY_KINDS];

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
            since_seal[kind] = 0;
    }
    segment_end_record(out);
}
