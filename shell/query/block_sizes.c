#include "shell/query/block_sizes.h"

#include "shell/base/arrays.h"

enum {
    MAX_SETS = 256
};

static void sizes_free(void *item)
{
    g_array_unref(((struct block_sizes *)item)->sets);
    g_free(item);
}

static void add_set(struct block_sizes *sizes, struct holding set)
{
    if (set.blocks <= 0 || set.bytes <= 0)
        return;
    uint64_t mean_bytes = (uint64_t)(set.bytes / set.blocks);
    if (set.bytes % set.blocks || (sizes->sets->len && mean_bytes != sizes->only_bytes))
        mean_bytes = 0;
    if (mean_bytes && sizes->sets->len)
        return;
    sizes->only_bytes = mean_bytes;
    if (sizes->sets->len < MAX_SETS)
        g_array_append_val(sizes->sets, set);
}

GHashTable *block_sizes_gather(const struct profile *profile)
{
    GHashTable *all = g_hash_table_new_full(NULL, NULL, NULL, sizes_free);
    /* Cuts at slices share figures out by guesses. */
    struct time_tables time = profile_recorded_time(profile);
    FOR_EACH_ITEM (const struct heap_row, row, time.rows[ROWS_HEAP]) {
        void *node = GUINT_TO_POINTER(profile_heap_site(profile, row->site)->node);
        struct block_sizes *sizes = g_hash_table_lookup(all, node);
        if (!sizes) {
            sizes = g_new(struct block_sizes, 1);
            *sizes = (struct block_sizes){ g_array_new(FALSE, FALSE, sizeof(struct holding)),
                                           UINT64_MAX };
            g_hash_table_insert(all, node, sizes);
        }
        add_set(sizes, row->allocated);
        add_set(sizes, row->live);
        add_set(sizes, row->at_peak);
    }
    FOR_EACH_ITEM (const struct figure_row, row, time.rows[ROWS_FIGURES]) {
        uint32_t n_bits = row->figure - FIGURE_SIZE_CLASS;
        struct block_sizes *sizes =
            g_hash_table_lookup(all, GUINT_TO_POINTER(profile_heap_site(profile, row->site)->node));
        if (!sizes || n_bits >= N_SIZE_CLASSES)
            continue;
        if (n_bits != (sizes->only_bytes ? g_bit_storage(sizes->only_bytes) : 0))
            sizes->only_bytes = 0;
        if (n_bits)
            sizes->least_bytes = MIN(sizes->least_bytes, UINT64_MAX >> (64 - n_bits));
        else
            sizes->has_empty = true;
    }
    return all;
}

bool block_sizes_fit(const struct block_sizes *sizes, uint64_t start_bytes, uint64_t element_bytes)
{
    if (!element_bytes || !sizes->sets->len || sizes->least_bytes < MAX(start_bytes, 1))
        return false;
    FOR_EACH_ITEM (const struct holding, set, sizes->sets) {
        uint64_t bytes = (uint64_t)set->bytes;
        uint64_t n_blocks = (uint64_t)set->blocks;
        if ((!sizes->has_empty && bytes / n_blocks < start_bytes) ||
            (bytes - n_blocks * start_bytes) % element_bytes)
            return false;
    }
    return true;
}
