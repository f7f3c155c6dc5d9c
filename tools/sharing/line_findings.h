/* What is known of shared lines since the last seal: the rows of RECORD_SHARED_LINES. */
#pragma once

#include "core/heap/homes.h"
#include "core/record/segment.h"

struct finding_key {
    /* The line: its start, in the first thing that it holds. */
    struct home home;
    Word offset;
    bool is_folded;
    uint8_t subject;
    /* The rest are 0 where the subject has none. */
    uint8_t start;
    uint8_t size_bytes;
    uint32_t thread;
    uint32_t tag;
    struct home part_home;
    Word part_offset;
};

/* doc/format.md has the two amounts of each subject. */
void line_findings_add(const struct finding_key *key, uint64_t first, uint64_t second);
void line_findings_save(struct segment *out);
