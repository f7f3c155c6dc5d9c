/* What one thread has read, or written, in one line of the cache. */
#pragma once

#include "core/base/platform.h"

enum {
    LINE_BYTES = 64,
    /* An access counts in the granule in which it starts. */
    GRANULE_BYTES = 4,
    N_GRANULES = LINE_BYTES / GRANULE_BYTES,
    N_TALLY_TAGS = 4,
};

struct line_tally {
    /* A bit for each. */
    uint64_t bytes;
    uint16_t counts[N_GRANULES];
    /* Some of the instructions that made the accesses, or zeros; see line_probes.h. */
    uint32_t tags[N_TALLY_TAGS];
    /* Accesses that are in the findings, and no longer in `counts`. It stops at its maximum. */
    uint32_t n_reported;
    /* 1 + the number of what its counts have overflowed into; or 0. */
    uint32_t carry;
};
_Static_assert(sizeof(struct line_tally) == LINE_BYTES, "an access touches one line of ours");

/* The bits of [start, end), within a line. */
static inline uint64_t line_bits(unsigned start, unsigned end)
{
    return start < end ? UINT64_MAX >> (LINE_BYTES - (end - start)) << start : 0;
}

static inline uint64_t granule_bits(unsigned granule)
{
    return line_bits(0, GRANULE_BYTES) << granule * GRANULE_BYTES;
}

/* After a count has gone round to 0. */
void tally_carry(struct line_tally *tally, unsigned granule, uint32_t tag);

/* The accesses that start in one granule, and the bytes up to where the next such begin. */
struct tally_part {
    unsigned start;
    unsigned end;
    uint64_t count;
};

/* Those that start within `bytes`. Returns how many. */
unsigned tally_parts(const struct line_tally *tally, uint64_t bytes,
                     struct tally_part parts[N_GRANULES]);
/* The accesses that start within `bytes`, with the reported ones if it has no other bytes. */
uint64_t tally_sum(const struct line_tally *tally, uint64_t bytes);
/* Some may be 0, or come twice. */
void tally_tags(const struct line_tally *tally, uint32_t tags[2 * N_TALLY_TAGS]);

/* These three concern only what lies within `bytes`. The first leaves `from` as it is. */
void tally_add_up(struct line_tally *to, const struct line_tally *from, uint64_t bytes);
void tally_set_reported(struct line_tally *tally, uint64_t bytes);
void tally_erase(struct line_tally *tally, uint64_t bytes);

/* The memory of all carries. */
size_t tally_carry_bytes(void);
void tally_forget_carries(void);
