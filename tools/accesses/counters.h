/* The accesses to one site's blocks from one lane, since the last seal. */
#pragma once

#include "core/calls/lanes.h"
#include "core/heap/ledger.h"
#include "core/valgrind/api.h"

enum {
    MAX_MAP_BYTES = 64 << 20
};

/* Cache misses are counted like accesses of one byte, with the two levels for the two kinds. */
enum counted {
    COUNTED_ACCESSES,
    COUNTED_MISSES,
    N_COUNTED
};

enum access_kind {
    ACCESS_READ,
    ACCESS_WRITE,
    N_ACCESS_KINDS,
    FIRST_LEVEL_MISS = ACCESS_READ,
    LAST_LEVEL_MISS = ACCESS_WRITE,
};

/* How often each byte was touched, kept as the difference from the byte before: an access of any
 * size then changes two numbers. It grows to the furthest offset in use. */
struct offset_map {
    uint64_t (*steps)[N_ACCESS_KINDS];
    size_t n_steps;
};

struct access_counters {
    struct table_link link;
    const struct lane *lane;
    struct {
        uint64_t n_accesses;
        /* Only those beyond the head, whose map gives the rest. */
        uint64_t n_later_bytes;
    } by_kind[N_ACCESS_KINDS];
    /* The first bytes of each block. */
    struct offset_map head;
    /* All later ones, modulo `element_bytes`; unless that is 0. */
    struct offset_map folded;
    UWord element_bytes;
    const struct heap_site *site;
    /* A guess, for rows.c. */
    uint16_t last_row;
    /* An `enum counted`. */
    uint8_t counted;
    uint8_t changes;
    /* Accesses and bytes of each kind, as of the last slice that had details. */
    uint64_t sliced[N_ACCESS_KINDS][2];
};

extern UWord counters_head_bytes;
/* An access was left out, because its map had no room to grow. */
extern bool counters_are_starved;

void counters_init(void);
/* `element_size_of` is asked only for new counters. */
struct access_counters *counters_find(enum counted counted, const struct heap_site *site,
                                      const struct lane *lane,
                                      UWord (*element_size_of)(const struct heap_site *site));

/* Accesses of the bytes [start, end) of a block. */
void counters_add(struct access_counters *counters, enum access_kind kind, UWord start, UWord end,
                  uint64_t times);

/* The lowest offset from which on accesses are counted as they are from this one on. */
static inline UWord counters_lowest_alike(const struct access_counters *counters, UWord offset)
{
    UWord head = counters_head_bytes;
    if (offset <= head)
        return offset;
    return head + (counters->element_bytes ? (offset - head) % counters->element_bytes : 0);
}

void counters_save(enum counted counted, struct segment *out);
void counters_slice(enum counted counted, struct slice_draft *draft);
