#include "core/run/slice_blocks.h"

#include "core/base/array.h"
#include "core/code/basic_blocks.h"

enum {
    /* A line of the cache, in which mostly all counters have changed or none. */
    GROUP_BLOCKS = 8,
    WORK_PER_GROUP = 3,
    WORK_PER_CHANGED_GROUP = 20,
    WORK_PER_ROW = 12,
};

struct seen_group {
    uint64_t counts[GROUP_BLOCKS];
};

static struct {
    struct pool groups[MAX_BANKS];
    struct block_origin *origins;
    size_t origins_capacity;
    uint32_t n_origins;
    /* By function; zeros between scans. */
    uint64_t *sums;
    size_t sums_capacity;
} scans;

static uint32_t count_groups(void)
{
    return (basic_blocks_count() + GROUP_BLOCKS - 1) / GROUP_BLOCKS;
}

size_t slice_blocks_count(void)
{
    size_t n_counters = 0;
    for (unsigned bank = 0; bank < MAX_BANKS; bank++)
        n_counters += basic_blocks_changed_counters(bank) ? basic_blocks_count() : 0;
    return n_counters;
}

size_t slice_blocks_growth_bytes(void)
{
    size_t size_bytes = 0;
    if (basic_blocks_count() + GROUP_BLOCKS > scans.origins_capacity)
        size_bytes += (size_t)2 * basic_blocks_count() * sizeof *scans.origins;
    for (unsigned bank = 0; bank < MAX_BANKS; bank++)
        if (basic_blocks_changed_counters(bank))
            size_bytes += (count_groups() - scans.groups[bank].n_items) * sizeof(struct seen_group);
    return size_bytes;
}

static void meet_new_code(void)
{
    uint32_t n_blocks = basic_blocks_count();
    scans.origins = array_reserve("slices.origins", scans.origins, sizeof *scans.origins,
                                  &scans.origins_capacity, n_blocks + GROUP_BLOCKS);
    for (; scans.n_origins < n_blocks; scans.n_origins++)
        scans.origins[scans.n_origins] = basic_blocks_origin(scans.n_origins);
    VG_(memset)(scans.origins + n_blocks, 0, GROUP_BLOCKS * sizeof *scans.origins);

    size_t n_known = scans.sums_capacity;
    scans.sums = array_reserve("slices.sums", scans.sums, sizeof *scans.sums, &scans.sums_capacity,
                               code_map_count_functions());
    VG_(memset)(scans.sums + n_known, 0, (scans.sums_capacity - n_known) * sizeof *scans.sums);
}

static inline void add_amount(struct slice_draft *draft, enum slice_table table, uint64_t item,
                              uint64_t amount)
{
    struct slice_row row;
    row.item = item;
    row.fields[0] = amount;
    slice_draft_add(draft, table, &row);
    draft->work += WORK_PER_ROW;
}

static inline bool has_changed(const uint64_t *counts, const struct seen_group *seen)
{
    uint64_t differences = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < GROUP_BLOCKS; i++)
        differences |= counts[i] ^ seen->counts[i];
    return differences != 0;
}

static void scan_bank(struct slice_draft *draft, unsigned bank, const uint64_t *counters,
                      uint64_t least_executions)
{
    struct pool *groups = &scans.groups[bank];
    groups->tag = "slices.blocks";
    groups->item_bytes = sizeof(struct seen_group);
    for (uint32_t n_groups = count_groups(); groups->n_items < n_groups;)
        pool_add(groups);
    uint64_t *sums = scans.sums;
    uint64_t n_changed = 0;
    for (uint32_t number = 0; number < groups->n_items; number++) {
        struct seen_group *seen = pool_at(groups, number);
        size_t first = (size_t)number * GROUP_BLOCKS;
        if (!has_changed(counters + first, seen))
            continue;
        n_changed++;
        const struct block_origin *origins = scans.origins + first;
#pragma GCC unroll 8
        for (size_t i = 0; i < GROUP_BLOCKS; i++) {
            uint64_t count = counters[first + i] - seen->counts[i];
            seen->counts[i] = counters[first + i];
            sums[origins[i].function] += count * origins[i].n_instructions;
            if (RARELY_TRUE(count >= least_executions))
                add_amount(draft, SLICE_BLOCKS, (uint64_t)bank << SLICE_BANK_SHIFT | (first + i),
                           count);
        }
    }
    draft->work += (uint64_t)groups->n_items * WORK_PER_GROUP + n_changed * WORK_PER_CHANGED_GROUP;
}

void slice_blocks_scan(struct slice_draft *draft, uint64_t least)
{
    meet_new_code();
    for (unsigned bank = 0; bank < MAX_BANKS; bank++) {
        const uint64_t *counters = basic_blocks_changed_counters(bank);
        if (counters)
            scan_bank(draft, bank, counters, least ? slice_least_executions(least) : 1);
    }
    basic_blocks_end_slice();
    for (uint32_t function = 0, end = code_map_count_functions(); function < end; function++) {
        if (scans.sums[function])
            add_amount(draft, SLICE_FUNCTIONS, function, scans.sums[function]);
        scans.sums[function] = 0;
    }
}

void slice_blocks_forget(void)
{
    for (unsigned bank = 0; bank < MAX_BANKS; bank++)
        pool_clear(&scans.groups[bank]);
}
