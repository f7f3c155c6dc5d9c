#include "shell/profile/slice_rows.h"

#include "core/base/length_buckets.h"

static bool is_context(const struct profile *profile, const uint64_t *keys)
{
    return keys[0] < profile->nodes->len && keys[1] < profile->lanes->len;
}

static bool is_site(const struct profile *profile, const uint64_t *keys)
{
    return keys[0] < profile->nodes->len && (uint32_t)keys[1] < profile->lanes->len &&
           keys[1] >> SITE_POOL_SHIFT < profile->nodes->len;
}

bool slice_rows_check(const struct profile *profile, enum slice_table table, struct slice_row *row)
{
    uint64_t *keys = row->fields;
    switch (table) {
    case SLICE_FUNCTIONS:
        return row->item < profile->functions->len;
    case SLICE_HEAP_SITES:
        return is_site(profile, keys);
    case SLICE_EVENTS:
    case SLICE_LENGTHS:
        return keys[0] < profile->event_names->len && is_context(profile, keys + 1) &&
               (table == SLICE_EVENTS || keys[3] < N_LENGTH_BUCKETS);
    case SLICE_TALLIES:
        return row->item < N_TALLY_KINDS;
    case SLICE_BLOCKS:
        return (uint32_t)row->item < profile->basic_blocks->len &&
               row->item >> SLICE_BANK_SHIFT < MAX_BANK_NUMBER;
    case SLICE_METERS:
        keys[2] = keys[2] < profile->meters->len ? g_array_index(profile->meters, uint32_t, keys[2])
                                                 : NO_METER;
        return keys[2] != NO_METER && is_context(profile, keys);
    case SLICE_ACCESSES:
    case SLICE_MISSES:
        return is_site(profile, keys) && keys[2] < profile->lanes->len;
    default:
        return is_context(profile, keys);
    }
}

void slice_rows_number_sites(const struct profile *profile, struct joined_rows *numbers)
{
    for (guint number = 0; number < profile->heap_sites->len; number++) {
        const struct heap_site *site = profile_heap_site(profile, number);
        joined_rows_find(numbers, (uint64_t[]){ site->node, heap_site_lane(site) }, 2, 3)[2] =
            number;
    }
}

static struct holding holding_of(const uint64_t *fields)
{
    return (struct holding){ MAX((int64_t)fields[0], 0), MAX((int64_t)fields[1], 0) };
}

static void append_row(const struct joined_rows *sites, enum slice_table table,
                       const struct slice_row *row, GArray *rows[N_ROW_TABLES])
{
    const uint64_t *of = row->fields;
    const uint64_t *site = table == SLICE_HEAP_SITES ? joined_rows_look_up(sites, of, 2) : NULL;
    if (site) {
        struct heap_row added = { (uint32_t)site[2], holding_of(of + SLICE_ALLOCATED),
                                  holding_of(of + SLICE_LIVE), holding_of(of + SLICE_AT_PEAK) };
        g_array_append_val(rows[ROWS_HEAP], added);
    } else if (table == SLICE_CONTEXTS) {
        struct cost_row added = { (uint32_t)of[0], (uint32_t)of[1], of[2], of[3] };
        g_array_append_val(rows[ROWS_COSTS], added);
    } else if (table == SLICE_BLOCKS) {
        struct basic_block_row added = { (uint32_t)row->item,
                                         (uint32_t)(row->item >> SLICE_BANK_SHIFT), of[0] };
        g_array_append_val(rows[ROWS_BASIC_BLOCKS], added);
    } else if (table == SLICE_METERS) {
        struct context_meter_row added = { (uint32_t)of[0], (uint32_t)of[1], (uint32_t)of[2],
                                           of[3] };
        g_array_append_val(rows[ROWS_CONTEXT_METERS], added);
    } else if (table == SLICE_EVENTS) {
        struct event_row added = { (uint32_t)of[0], (uint32_t)of[1], (uint32_t)of[2], of[3],
                                   of[4],           of[5],           of[6],           of[7] };
        g_array_append_val(rows[ROWS_EVENTS], added);
    }
}

void slice_rows_append(const struct profile *profile, const struct slice *slice,
                       GArray *rows[N_ROW_TABLES])
{
    struct joined_rows sites = { 0 };
    slice_rows_number_sites(profile, &sites);
    for (enum slice_table table = 0; table < N_SLICE_TABLES; table++)
        SLICE_FOR_EACH_ROW (row, slice, table)
            if (slice_rows_check(profile, table, &row))
                append_row(&sites, table, &row, rows);
    joined_rows_clear(&sites);
}
