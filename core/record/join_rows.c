#include "core/record/join_rows.h"

static size_t row_hash(const void *item)
{
    return ((const struct joined_row *)item)->hash;
}

static bool has_keys(const struct joined_row *row, const uint64_t *keys, size_t n_keys)
{
    for (size_t i = 0; i < n_keys; i++)
        if (row->fields[i] != keys[i])
            return false;
    return true;
}

static size_t keys_hash(const uint64_t *keys, size_t n_keys)
{
    size_t hash = 0;
    for (size_t i = 0; i < n_keys; i++)
        hash = hash_pair(hash, keys[i]);
    return hash;
}

uint64_t *joined_rows_look_up(const struct joined_rows *rows, const uint64_t *keys, size_t n_keys)
{
    if (!rows->by_key.buckets)
        return NULL;
    TABLE_FOR_MATCHES (struct joined_row, row, &rows->by_key, keys_hash(keys, n_keys))
        if (has_keys(row, keys, n_keys))
            return row->fields;
    return NULL;
}

uint64_t *joined_rows_find(struct joined_rows *rows, const uint64_t *keys, size_t n_keys,
                           size_t n_fields)
{
    if (!rows->by_key.buckets) {
        rows->all =
            (struct pool){ "join.row", sizeof(struct joined_row) + n_fields * sizeof *keys };
        table_init(&rows->by_key, row_hash);
    }
    uint64_t *known = joined_rows_look_up(rows, keys, n_keys);
    if (known)
        return known;
    struct joined_row *row = pool_add(&rows->all);
    row->hash = keys_hash(keys, n_keys);
    for (size_t i = 0; i < n_keys; i++)
        row->fields[i] = keys[i];
    table_add(&rows->by_key, row);
    return row->fields;
}

void joined_rows_clear(struct joined_rows *rows)
{
    pool_clear(&rows->all);
    table_clear(&rows->by_key);
}

void joined_event_add(uint64_t *sum, const uint64_t *more)
{
    if (more[EVENTS_ENDED] && (!sum[EVENTS_ENDED] || more[EVENTS_LEAST] < sum[EVENTS_LEAST]))
        sum[EVENTS_LEAST] = more[EVENTS_LEAST];
    if (more[EVENTS_MOST] > sum[EVENTS_MOST])
        sum[EVENTS_MOST] = more[EVENTS_MOST];
    for (size_t i = EVENTS_BEGUN; i <= EVENTS_SUM; i++)
        sum[i] += more[i];
}
