/* The rows of one kind of record from several segments or slices, joined by their keys. */
#pragma once

#include "core/base/pool.h"
#include "core/base/table.h"

struct joined_row {
    struct table_link link;
    size_t hash;
    /* The keys come first. */
    uint64_t fields[];
};

/* A zeroed one has no rows. */
struct joined_rows {
    struct pool all;
    struct table by_key;
};

/* The fields of the row with these keys. Those after the keys are zeros in a new row. */
uint64_t *joined_rows_find(struct joined_rows *rows, const uint64_t *keys, size_t n_keys,
                           size_t n_fields);
/* NULL if there is none. */
uint64_t *joined_rows_look_up(const struct joined_rows *rows, const uint64_t *keys, size_t n_keys);
void joined_rows_clear(struct joined_rows *rows);

/* In the order in which they came. */
static inline const uint64_t *joined_rows_at(const struct joined_rows *rows, uint32_t number)
{
    return ((const struct joined_row *)pool_at(&rows->all, number))->fields;
}

/* The values of a row of RECORD_EVENT_COUNTS. */
enum {
    EVENTS_BEGUN,
    EVENTS_ENDED,
    EVENTS_SUM,
    EVENTS_LEAST,
    EVENTS_MOST,
    N_EVENT_COUNTS
};

void joined_event_add(uint64_t *sum, const uint64_t *more);
