#include "shell/query/offset_counts.h"

/* Returns the bytes accessed. Runs past `limit` are damage, and are left out. */
static uint64_t add_runs(GArray *bytes, struct cursor runs, uint64_t limit, uint64_t period)
{
    uint64_t total = 0;
    for (uint64_t offset = 0; cursor_has_more(&runs);) {
        uint64_t end = offset + cursor_index(&runs, (uint32_t)(limit - offset + 1));
        struct byte_counts counts = { .n_reads = cursor_number(&runs) };
        counts.n_writes = cursor_number(&runs);
        g_array_set_size(bytes, (guint)MAX(bytes->len, period ? MIN(end, period) : end));
        for (; offset < end; offset++) {
            struct byte_counts *sum =
                &g_array_index(bytes, struct byte_counts, period ? offset % period : offset);
            sum->n_reads += counts.n_reads;
            sum->n_writes += counts.n_writes;
            total += counts.n_reads + counts.n_writes;
        }
    }
    return total;
}

struct offset_counts offset_counts_sum(const struct selection *selection, enum row_table table,
                                       const struct heap_usage *usage, const bool *stacks,
                                       uint64_t period)
{
    const struct profile *profile = selection->profile;
    struct offset_counts counts = { g_array_new(FALSE, TRUE, sizeof(struct byte_counts)), 0 };
    FOR_EACH_ROW (i, selection, table) {
        const struct access_row *row = profile_traffic_row(profile, table, i);
        uint32_t stack = usage->stack_of_site[row->site];
        if (stack == NO_STACK || !stacks[stack] ||
            !selection_has(selection, profile_heap_site(profile, row->site)->node, row->lane))
            continue;
        counts.n_unmapped_bytes += row->traffic.read_bytes + row->traffic.written_bytes;
        counts.n_unmapped_bytes -= add_runs(counts.bytes, row->head, profile->head_bytes, period);
        if (period && row->element_bytes % period == 0)
            counts.n_unmapped_bytes -=
                add_runs(counts.bytes, row->folded, row->element_bytes, period);
    }
    return counts;
}

guint offset_counts_run(const struct offset_counts *counts, guint start)
{
    const struct byte_counts *bytes = &g_array_index(counts->bytes, struct byte_counts, 0);
    guint end = start + 1;
    while (end < counts->bytes->len && bytes[end].n_reads == bytes[start].n_reads &&
           bytes[end].n_writes == bytes[start].n_writes)
        end++;
    return end - start;
}
