#include "tools/sharing/tally.h"

#include "core/base/pool.h"

enum {
    COUNT_BITS = 16
};

struct carry {
    /* In units of 2^COUNT_BITS. */
    uint32_t counts[N_GRANULES];
    /* A sample by frequency, which a loop's epilogue cannot displace. */
    uint32_t tags[N_TALLY_TAGS];
    uint32_t next_spare;
};

static struct {
    struct pool all;
    uint32_t first_spare;
} carries = { .all = { "sharing.carry", sizeof(struct carry) } };

static struct carry *carry_at(uint32_t number)
{
    return pool_at(&carries.all, number - 1);
}

static struct carry *carry_of(struct line_tally *tally)
{
    if (!tally->carry && carries.first_spare) {
        tally->carry = carries.first_spare;
        carries.first_spare = carry_at(tally->carry)->next_spare;
        *carry_at(tally->carry) = (struct carry){ 0 };
    } else if (!tally->carry) {
        pool_add(&carries.all);
        tally->carry = carries.all.n_items;
    }
    return carry_at(tally->carry);
}

void tally_carry(struct line_tally *tally, unsigned granule, uint32_t tag)
{
    struct carry *carry = carry_of(tally);
    carry->counts[granule]++;
    carry->tags[tag % N_TALLY_TAGS] = tag;
}

static uint64_t count_of(const struct line_tally *tally, unsigned granule)
{
    uint64_t n_carried = tally->carry ? carry_at(tally->carry)->counts[granule] : 0;
    return n_carried << COUNT_BITS | tally->counts[granule];
}

static void set_count(struct line_tally *tally, unsigned granule, uint64_t count)
{
    tally->counts[granule] = (uint16_t)count;
    if (tally->carry || count >> COUNT_BITS)
        carry_of(tally)->counts[granule] = (uint32_t)(count >> COUNT_BITS);
}

/* From the first to the last granule that has any of those bytes, of which there must be some. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration takes none. */
#define FOR_EACH_GRANULE(granule, bytes)                                                    \
    for (unsigned granule = (unsigned)__builtin_ctzll(bytes) / GRANULE_BYTES,               \
                  granule##_last = (63 - (unsigned)__builtin_clzll(bytes)) / GRANULE_BYTES; \
         (granule) <= granule##_last; (granule)++)
/* NOLINTEND(bugprone-macro-parentheses) */

unsigned tally_parts(const struct line_tally *tally, uint64_t bytes,
                     struct tally_part parts[N_GRANULES])
{
    unsigned n_parts = 0;
    bytes &= tally->bytes;
    if (!bytes)
        return 0;
    FOR_EACH_GRANULE (granule, bytes) {
        uint64_t here = bytes & granule_bits(granule);
        if (!here)
            continue;
        unsigned start = (unsigned)__builtin_ctzll(here);
        unsigned end = LINE_BYTES - (unsigned)__builtin_clzll(here);
        if (count_of(tally, granule))
            parts[n_parts++] = (struct tally_part){ start, end, count_of(tally, granule) };
        else if (n_parts && parts[n_parts - 1].end == start)
            parts[n_parts - 1].end = end;
    }
    return n_parts;
}

uint64_t tally_sum(const struct line_tally *tally, uint64_t bytes)
{
    uint64_t sum = tally->bytes & ~bytes ? 0 : tally->n_reported;
    bytes &= tally->bytes;
    if (bytes)
        FOR_EACH_GRANULE (granule, bytes)
            sum += count_of(tally, granule);
    return sum;
}

void tally_tags(const struct line_tally *tally, uint32_t tags[2 * N_TALLY_TAGS])
{
    for (unsigned i = 0; i < N_TALLY_TAGS; i++) {
        tags[i] = tally->tags[i];
        tags[N_TALLY_TAGS + i] = tally->carry ? carry_at(tally->carry)->tags[i] : 0;
    }
}

static void add_reported(struct line_tally *tally, uint64_t count)
{
    count += tally->n_reported;
    tally->n_reported = count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}

void tally_add_up(struct line_tally *to, const struct line_tally *from, uint64_t bytes)
{
    bytes &= from->bytes;
    if (!bytes)
        return;
    to->bytes |= bytes;
    add_reported(to, bytes == from->bytes ? from->n_reported : 0);
    FOR_EACH_GRANULE (granule, bytes)
        set_count(to, granule, count_of(to, granule) + count_of(from, granule));
    for (unsigned i = 0; i < N_TALLY_TAGS; i++) {
        to->tags[i] = from->tags[i] ? from->tags[i] : to->tags[i];
        if (from->carry && carry_at(from->carry)->tags[i])
            carry_of(to)->tags[i] = carry_at(from->carry)->tags[i];
    }
}

void tally_set_reported(struct line_tally *tally, uint64_t bytes)
{
    bytes &= tally->bytes;
    if (!bytes)
        return;
    FOR_EACH_GRANULE (granule, bytes) {
        add_reported(tally, count_of(tally, granule));
        set_count(tally, granule, 0);
    }
}

void tally_erase(struct line_tally *tally, uint64_t bytes)
{
    if (tally->bytes & ~bytes) {
        bytes &= tally->bytes;
        tally->bytes &= ~bytes;
        if (bytes)
            FOR_EACH_GRANULE (granule, bytes)
                set_count(tally, granule, 0);
        return;
    }
    if (tally->carry) {
        carry_at(tally->carry)->next_spare = carries.first_spare;
        carries.first_spare = tally->carry;
    }
    *tally = (struct line_tally){ 0 };
}

size_t tally_carry_bytes(void)
{
    return carries.all.n_items * sizeof(struct carry);
}

void tally_forget_carries(void)
{
    pool_clear(&carries.all);
    carries.first_spare = 0;
}
