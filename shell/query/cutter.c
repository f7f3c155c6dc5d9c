#include "shell/query/cutter.h"

#include <string.h>

uint64_t cutter_sum(const struct cutter *cutter, const uint64_t *by_part)
{
    uint64_t sum = 0;
    FOR_EACH_PART (p, cutter)
        sum += by_part[p];
    return sum;
}

guint cutter_part_at(const struct cutter *cutter, uint64_t clock)
{
    guint part = 0;
    while (part + 1 < cutter->n_parts && cutter->parts[part].moment.clock < clock)
        part++;
    return part;
}

bool cutter_share(const struct cutter *cutter, uint64_t amount, const uint64_t *weights,
                  uint64_t seed, uint64_t *shares)
{
    memset(shares, 0, cutter->n_parts * sizeof *shares);
    if (!amount)
        return true;
    uint64_t total = cutter_sum(cutter, weights);
    if (!total)
        total = cutter_sum(cutter, weights = cutter->lengths);
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15U;
    /* The running sum is rounded, from an offset that the seed scatters evenly. */
    __uint128_t passed = (__uint128_t)(seed * golden_ratio) * total >> 64;
    uint64_t given = 0;
    guint n_weighted = 0;
    FOR_EACH_PART (p, cutter) {
        if (!weights[p])
            continue;
        n_weighted++;
        passed += (__uint128_t)weights[p] * amount;
        uint64_t due = (uint64_t)MIN(passed / total, amount);
        shares[p] = due - MIN(given, due);
        given += shares[p];
    }
    return n_weighted == 1;
}

static size_t count_keys(enum slice_table table)
{
    return MAX(slice_layouts[table].n_keys, 1);
}

uint64_t *claims_find(const struct cutter *cutter, struct joined_rows *claims,
                      enum slice_table table, const uint64_t *keys)
{
    size_t n_amounts = (size_t)(slice_layouts[table].n_fields - slice_layouts[table].n_keys);
    size_t n_keys = count_keys(table);
    return joined_rows_find(claims, keys, n_keys, n_keys + n_amounts * cutter->n_parts) + n_keys;
}

uint64_t *claims_look_up(const struct joined_rows *claims, enum slice_table table,
                         const uint64_t *keys)
{
    uint64_t *row = joined_rows_look_up(claims, keys, count_keys(table));
    return row ? row + count_keys(table) : NULL;
}

uint64_t claims_grant(const struct cutter *cutter, uint64_t *claimed, uint64_t amount,
                      uint64_t *shares)
{
    FOR_EACH_PART (p, cutter) {
        shares[p] = claimed ? MIN(claimed[p], amount) : 0;
        amount -= shares[p];
        if (claimed)
            claimed[p] -= shares[p];
    }
    return amount;
}

void cutter_span(const struct cutter *cutter, guint slice, enum slice_table table, guint *first,
                 guint *last)
{
    const struct slice_head *head = &cutter->slices[slice].head;
    bool is_own = table < SLICE_LATE_CONTEXTS || head->details_from >= head->details_to;
    *first = cutter_part_at(cutter, (is_own ? head->from_clock : head->details_from) + 1);
    *last = MAX(*first, cutter_part_at(cutter, is_own ? head->clock : head->details_to));
}
