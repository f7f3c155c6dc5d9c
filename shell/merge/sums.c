#include "shell/merge/sums.h"

#include "shell/base/pair_map.h"

#include <string.h>

void sums_init(struct sums *sums, size_t n_keys, size_t n_values)
{
    *sums = (struct sums){ n_keys, n_keys + n_values, pair_map_new(), pair_map_new(),
                           g_array_new(FALSE, TRUE, sizeof(uint64_t)) };
}

void sums_clear(struct sums *sums)
{
    g_hash_table_unref(sums->parts);
    g_hash_table_unref(sums->numbers);
    g_array_unref(sums->rows);
}

/* A new row has zeros for values. */
static guint sums_number(struct sums *sums, const uint64_t *keys)
{
    uint32_t first = (uint32_t)keys[0];
    for (size_t i = 1; i + 1 < sums->n_keys; i++)
        first = pair_map_number(sums->parts, first, (uint32_t)keys[i]);
    guint n_known = sums_count(sums);
    guint number = pair_map_number(sums->numbers, first, (uint32_t)keys[sums->n_keys - 1]);
    if (number == n_known) {
        g_array_set_size(sums->rows, sums->rows->len + (guint)sums->n_columns);
        memcpy(sums_row(sums, number), keys, sums->n_keys * sizeof *keys);
    }
    return number;
}

uint64_t *sums_values(struct sums *sums, const uint64_t *keys)
{
    return sums_row(sums, sums_number(sums, keys)) + sums->n_keys;
}

guint sums_add(struct sums *sums, const uint64_t *row)
{
    guint number = sums_number(sums, row);
    for (size_t column = sums->n_keys; column < sums->n_columns; column++)
        sums_row(sums, number)[column] += row[column];
    return number;
}

void sums_encode(const struct sums *sums, struct encoder *out)
{
    for (guint i = 0; i < sums->rows->len; i++)
        encode_number(out, g_array_index(sums->rows, uint64_t, i));
}

void sums_write(const struct sums *sums, enum record_kind kind, struct segment *out)
{
    sums_encode(sums, segment_begin_record(out, kind));
    segment_end_record(out);
}
