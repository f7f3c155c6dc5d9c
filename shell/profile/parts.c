#include "shell/profile/parts.h"

#include "core/base/table.h"
#include "shell/base/pair_map.h"

#include <stdio.h>
#include <string.h>

/* An update's row replaces the one that begins with the same key. An update has all the rows of
 * the other tables, but for the points of events and the slices, which it adds to. */
static const size_t key_bytes[N_ROW_TABLES] = {
    [ROWS_COSTS] = offsetof(struct cost_row, self_instructions),
    [ROWS_BASIC_BLOCKS] = offsetof(struct basic_block_row, count),
    [ROWS_HEAP] = sizeof(uint32_t),
    [ROWS_EVENTS] = offsetof(struct event_row, lane) + sizeof(uint32_t),
    [ROWS_LENGTHS] = offsetof(struct length_row, count),
    [ROWS_SLOWEST] = sizeof(uint32_t),
    [ROWS_FIGURES] = offsetof(struct figure_row, value),
    [ROWS_LIVE_WASTE] = offsetof(struct figure_row, value),
    [ROWS_ACCESSES] = offsetof(struct access_row, traffic),
    [ROWS_MISSES] = offsetof(struct access_row, traffic),
};

void part_reader_init(struct part_reader *reader, struct profile *profile, uint32_t version)
{
    *reader = (struct part_reader){ .records = { .profile = profile,
                                                 .version = version,
                                                 .heap_sites = pair_map_new(),
                                                 .pooled_lanes = pair_map_new(),
                                                 .copies = g_string_chunk_new(BUFSIZ) },
                                    .n_sealed_moments = profile->moments->len };
}

static void forget_indexes(struct part_reader *reader)
{
    for (size_t table = 0; table < N_ROW_TABLES; table++) {
        g_free(reader->indexes[table].slots);
        reader->indexes[table] = (struct row_index){ 0 };
    }
}

void part_reader_clear(struct part_reader *reader)
{
    forget_indexes(reader);
    g_hash_table_unref(reader->records.heap_sites);
    g_hash_table_unref(reader->records.pooled_lanes);
    g_string_chunk_free(reader->records.copies);
}

/* One table, while its rows are put in their places. */
struct keyed_rows {
    char *rows;
    size_t row_bytes;
    size_t key_bytes;
    struct row_index *index;
};

static guint *home_of(const struct keyed_rows *table, guint number)
{
    const uint32_t *key = (const void *)(table->rows + number * table->row_bytes);
    size_t hash = 0;
    for (size_t i = 0; i < table->key_bytes / sizeof *key; i++)
        hash = hash_pair(hash, key[i]);
    return &table->index->slots[hash & (table->index->n_slots - 1)];
}

/* A slot and the row that it leads to each miss the cache, so both are asked for early. gcc drops
 * the call of a function that only does that. */
static inline __attribute__((always_inline)) void look_ahead(const struct keyed_rows *table,
                                                             guint number, guint end)
{
    enum {
        AHEAD = 8
    };
    if (number + 2 * AHEAD >= end)
        return;
    __builtin_prefetch(home_of(table, number + 2 * AHEAD));
    guint successor = *home_of(table, number + AHEAD);
    if (successor)
        __builtin_prefetch(table->rows + (successor - 1) * table->row_bytes);
}

/* The slot that has the row's key, or else the free one for it. */
static guint *slot_for(const struct keyed_rows *table, guint number)
{
    const char *key = table->rows + number * table->row_bytes;
    for (size_t place = (size_t)(home_of(table, number) - table->index->slots);; place++) {
        guint *slot = &table->index->slots[place & (table->index->n_slots - 1)];
        if (!*slot || !memcmp(table->rows + (*slot - 1) * table->row_bytes, key, table->key_bytes))
            return slot;
    }
}

/* The open segment's rows begin at `first`, and the update's at `first_new`. */
static void replace_rows(struct part_reader *reader, enum row_table kind, guint first,
                         guint first_new)
{
    GArray *rows = reader->records.profile->rows[kind];
    struct row_index *index = &reader->indexes[kind];
    struct keyed_rows table = { rows->data, g_array_get_element_size(rows), key_bytes[kind],
                                index };
    if (index->n_slots < 2 * (size_t)(rows->len - first)) {
        g_free(index->slots);
        size_t n_slots = (size_t)2 << g_bit_storage(rows->len - first);
        *index = (struct row_index){ g_new0(guint, n_slots), n_slots, first };
    }
    for (; index->end < first_new; index->end++) {
        look_ahead(&table, index->end, first_new);
        *slot_for(&table, index->end) = index->end + 1;
    }
    for (guint number = first_new; number < rows->len; number++) {
        look_ahead(&table, number, rows->len);
        guint *slot = slot_for(&table, number);
        if (!*slot)
            *slot = ++index->end;
        memmove(table.rows + (*slot - 1) * table.row_bytes, table.rows + number * table.row_bytes,
                table.row_bytes);
    }
    g_array_set_size(rows, index->end);
}

/* `old` is where the open segment ended before. */
static bool read_update(struct part_reader *reader, struct cursor *part, const struct moment *old,
                        struct moment *moment)
{
    struct profile *profile = reader->records.profile;
    const guint *first = profile_last_moment(profile)->n_rows;
    for (enum row_table table = 0; table < N_ROW_TABLES; table++)
        if (!key_bytes[table] && table != ROWS_EVENT_POINTS && table != ROWS_SLICES)
            g_array_set_size(profile->rows[table], first[table]);
    if (!records_read_part(&reader->records, part, moment))
        return false;
    /* A site that has not changed since a new peak held then what it holds now. */
    struct heap_row *heap = (void *)profile->rows[ROWS_HEAP]->data;
    for (guint i = first[ROWS_HEAP];
         moment->peak.bytes != old->peak.bytes && i < old->n_rows[ROWS_HEAP]; i++)
        heap[i].at_peak = heap[i].live;
    for (enum row_table table = 0; table < N_ROW_TABLES; table++)
        if (key_bytes[table] && profile->rows[table]->len > old->n_rows[table])
            replace_rows(reader, table, first[table], old->n_rows[table]);
    return true;
}

/* In version 1 each segment states all the waste anew. */
static void revoke_live_waste(struct profile *profile)
{
    GArray *rows = profile->rows[ROWS_LIVE_WASTE];
    guint now = profile_now(profile);
    for (guint i = profile_moment(profile, now ? now - 1 : 0)->n_rows[ROWS_LIVE_WASTE];
         i < profile_moment(profile, now)->n_rows[ROWS_LIVE_WASTE]; i++) {
        struct figure_row row = *profile_live_waste_row(profile, i);
        if (row.value)
            g_array_append_vals(rows, &(struct figure_row){ row.site, row.figure, 0 }, 1);
    }
}

static bool read_kind(struct part_reader *reader, struct cursor *part, enum part_kind kind)
{
    struct profile *profile = reader->records.profile;
    struct moment old = *profile_last_moment(profile);
    if (kind == PART_UPDATE)
        g_array_set_size(profile->moments, profile_now(profile));
    else
        forget_indexes(reader);
    if (reader->records.version == 1)
        revoke_live_waste(profile);
    struct moment moment = *profile_last_moment(profile);
    moment.mark = NULL;
    moment.call = (struct call_bound){ 0 };
    moment.peak = (struct holding){ 0 };
    profile->end = END_NONE;
    bool is_good = kind == PART_UPDATE ? read_update(reader, part, &old, &moment)
                                       : records_read_part(&reader->records, part, &moment);
    for (size_t table = 0; table < N_ROW_TABLES; table++)
        moment.n_rows[table] = profile->rows[table]->len;
    if (is_good && kind != PART_DEFINITIONS)
        g_array_append_val(profile->moments, moment);
    return is_good;
}

bool parts_read(struct part_reader *reader, struct cursor *part, bool is_in_tail)
{
    const struct profile *profile = reader->records.profile;
    uint64_t kind = cursor_fixed(part, sizeof(uint32_t));
    /* Version 1 has only segments, and their numbers in this place. */
    if (reader->records.version == 1)
        kind = kind == profile_now(profile) ? PART_SEGMENT : N_PART_KINDS;
    bool has_open_segment = is_in_tail && profile->moments->len > reader->n_sealed_moments;
    reader->records.is_in_tail = is_in_tail;
    if (part->is_bad || kind >= N_PART_KINDS || (kind == PART_UPDATE && !has_open_segment) ||
        !read_kind(reader, part, (enum part_kind)kind))
        return false;
    if (!is_in_tail) {
        reader->n_sealed_moments = profile->moments->len;
        reader->sealed = reader->records.seen;
    }
    return true;
}

void parts_drop_tail(struct part_reader *reader)
{
    struct profile *profile = reader->records.profile;
    g_array_set_size(profile->moments, reader->n_sealed_moments);
    for (size_t table = 0; table < N_ROW_TABLES; table++)
        g_array_set_size(profile->rows[table], profile_last_moment(profile)->n_rows[table]);
    reader->records.seen = reader->sealed;
    forget_indexes(reader);
}
