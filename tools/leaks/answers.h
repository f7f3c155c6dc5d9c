/* The fields of a record that a scan has made, until a seal takes them. */
#pragma once

#include "core/record/segment.h"

struct answer {
    struct encoder fields;
    /* An update need not repeat it. */
    bool is_saved;
};

/* Returns where its new fields go. */
static inline struct encoder *answer_renew(struct answer *answer)
{
    encoder_clear(&answer->fields);
    answer->is_saved = false;
    return &answer->fields;
}

static inline void answer_save(struct answer *answer, struct segment *out, enum record_kind kind)
{
    if (!answer->fields.size_bytes || (answer->is_saved && out->kind == SAVE_UPDATE))
        return;
    encode_raw(segment_begin_record(out, kind), answer->fields.bytes, answer->fields.size_bytes);
    segment_end_record(out);
    answer->is_saved = true;
    if (out->is_sealing)
        encoder_clear(&answer->fields);
}
