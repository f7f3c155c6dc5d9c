/* The tallies of all threads. A *sheet* has those of one strand's reads, or writes, in one *chunk*
 * of memory. It is *open* while it counts. Once closed, it is kept until its epoch is past for all.
 */
#pragma once

#include "core/base/table.h"
#include "core/module.h"
#include "tools/sharing/order.h"
#include "tools/sharing/tally.h"

enum {
    SHEET_LINES = 16,
    CHUNK_BYTES = SHEET_LINES * LINE_BYTES,
    SHEETS_CACHE_LOG2 = 16,
};

/* A block that was freed, of which a sheet keeps the lines that it had in common with others. */
struct freed_block {
    Addr start;
    /* 0 in any other sheet. */
    Addr end;
    uint32_t node;
};

struct sheet {
    struct table_link link;
    /* The strand's next open one, or the next spare one. */
    struct sheet *next;
    Addr chunk;
    struct strand *strand;
    struct freed_block freed;
    /* The last of those that it has added up. */
    uint32_t epoch;
    uint16_t thread;
    bool is_write : 1;
    bool is_open : 1;
    bool was_erased : 1;
    /* They lie apart, so that a search through sheets touches little memory. */
    struct line_tally *lines;
};

struct cached_sheet {
    uint64_t key;
    struct line_tally *lines;
};

struct sheets {
    /* By chunk. */
    struct table table;
    /* Of open ones. */
    struct cached_sheet *cache;
    /* For these, and for whatever else is added to `other_bytes`. */
    uint64_t limit_bytes;
    uint64_t other_bytes;
    /* Since either was set, accesses may have gone uncounted. */
    bool is_full;
    bool is_starved;
};

extern struct sheets sheets;

/* False if there is no room. */
bool sheets_init(void);
void sheets_clear(void);

static inline size_t sheets_hash(Addr chunk)
{
    return chunk / CHUNK_BYTES + hash_pair(chunk >> 20, 0);
}

/* The loop may not add or remove any. */
#define FOR_EACH_SHEET(each, start)                                           \
    TABLE_FOR_MATCHES (struct sheet, each, &sheets.table, sheets_hash(start)) \
        if ((each)->chunk == (start))

/* A key in the cache has the chunk, and the bit for writes where a logged access has it. The *salt*
 * fills the rest, and keeps strands apart. */
#define SHEETS_WRITE_BIT ((uint64_t)LOGGED_WRITE << 56)
#define SHEETS_KEY_BITS (SHEETS_WRITE_BIT | ((UINT64_C(1) << 48) - CHUNK_BYTES))
#define SHEETS_HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t sheets_salt(const struct strand *strand)
{
    uint64_t number = strand->index + 1;
    return number % CHUNK_BYTES | number / CHUNK_BYTES << 48;
}

static inline uint64_t sheets_key(uint64_t salt, Addr address, bool is_write)
{
    return salt | (address & SHEETS_KEY_BITS) | (is_write ? SHEETS_WRITE_BIT : 0);
}

static inline size_t sheets_place_in_cache(uint64_t key)
{
    return (size_t)(key * SHEETS_HASH_FACTOR >> (64 - SHEETS_CACHE_LOG2));
}

/* The strand's open tallies for the address's chunk, which are in the cache afterwards. */
struct line_tally *sheets_open(struct strand *strand, Addr address, bool is_write);
/* Takes one of the strand's open sheets off its list, for the caller to close; or NULL. */
struct sheet *sheets_take_open(struct strand *strand);
/* Adds to it the strand's earlier sheets that need no longer be kept apart from it. */
void sheets_close(struct sheet *sheet);
/* After some of it was erased. True if it has gone; an open one stays until it closes. */
bool sheets_drop_if_empty(struct sheet *sheet);
/* The one like `model` for that block; NULL if the chunk has too many such. */
struct sheet *sheets_for_freed(const struct sheet *model, struct freed_block block);

static inline bool sheet_is_past(const struct sheet *sheet)
{
    return !sheet->is_open && order_is_past(sheet->strand, sheet->epoch);
}

static inline bool sheets_have_one_block(const struct sheet *a, const struct sheet *b)
{
    return a->freed.end == b->freed.end && a->freed.start == b->freed.start &&
           a->freed.node == b->freed.node;
}
