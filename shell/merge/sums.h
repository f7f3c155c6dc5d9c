/* Rows of numbers, in which those with equal keys are combined. */
#pragma once

#include "core/record/segment.h"

#include <glib.h>

struct sums {
    /* Up to 4. They come first in a row, and have 32 bits. */
    size_t n_keys;
    size_t n_columns;
    GHashTable *parts;
    GHashTable *numbers;
    GArray *rows;
};

void sums_init(struct sums *sums, size_t n_keys, size_t n_values);
void sums_clear(struct sums *sums);

static inline uint64_t *sums_row(const struct sums *sums, guint number)
{
    return &g_array_index(sums->rows, uint64_t, number * sums->n_columns);
}

static inline guint sums_count(const struct sums *sums)
{
    return g_hash_table_size(sums->numbers);
}

/* The values for those keys; valid until the next row is added. */
uint64_t *sums_values(struct sums *sums, const uint64_t *keys);
/* `row` has keys and values. Returns its place among the rows. */
guint sums_add(struct sums *sums, const uint64_t *row);

void sums_encode(const struct sums *sums, struct encoder *out);
/* For a record that is these rows and nothing else. */
void sums_write(const struct sums *sums, enum record_kind kind, struct segment *out);
