#include "shell/query/offset_counts.h"

#include "shell/profile/field_paths.h"

struct offset_folding offset_counts_folding(struct site_typing typing)
{
    struct type_member array;
    if (!typing.type)
        return (struct offset_folding){ 0 };
    struct offset_folding folding = { true, typing.start_bytes, 0, typing.type->size_bytes };
    if (typing.shape == BLOCK_FLEXIBLE && field_path_last_array(typing.type, &array)) {
        folding.fixed_bytes = array.offset;
        folding.period = data_type_target(array.type)->size_bytes;
    } else if (typing.shape == BLOCK_WITH_TAIL) {
        folding.fixed_bytes = typing.type->size_bytes;
        folding.period = 1;
    }
    return folding;
}

/* Returns the bytes accessed. Runs past `limit` are damage, and are left out. With `is_later`, they
 * are of offsets beyond the head, modulo `limit`. */
static uint64_t add_runs(GArray *bytes, struct cursor runs, uint64_t limit,
                         const struct offset_folding *folding, bool is_later)
{
    uint64_t total = 0;
    uint64_t period = folding->period;
    uint64_t first_folded = folding->start_bytes + folding->fixed_bytes;
    for (uint64_t offset = 0; cursor_has_more(&runs);) {
        uint64_t end = offset + cursor_index(&runs, (uint32_t)(limit - offset + 1));
        struct byte_counts counts = { .n_reads = cursor_number(&runs) };
        counts.n_writes = cursor_number(&runs);
        total += (end - offset) * (counts.n_reads + counts.n_writes);
        for (; offset < end; offset++) {
            uint64_t place = offset - folding->start_bytes;
            if (period && (is_later || offset >= first_folded))
                place = folding->fixed_bytes + (offset + period - first_folded % period) % period;
            else if (offset < folding->start_bytes)
                continue;
            if (place >= bytes->len)
                g_array_set_size(bytes, (guint)place + 1);
            struct byte_counts *sum = &g_array_index(bytes, struct byte_counts, place);
            sum->n_reads += counts.n_reads;
            sum->n_writes += counts.n_writes;
        }
    }
    return total;
}

static void add_row(struct offset_counts *counts, const struct selection *selection,
                    const struct access_row *row, const struct offset_folding *folding)
{
    const struct profile *profile = selection->profile;
    if (!folding->is_counted ||
        !selection_has(selection, profile_heap_site(profile, row->site)->node, row->lane))
        return;
    counts->n_unmapped_bytes += row->traffic.read_bytes + row->traffic.written_bytes;
    counts->n_unmapped_bytes -=
        add_runs(counts->bytes, row->head, profile->head_bytes, folding, false);
    if (folding->period && row->element_bytes % folding->period == 0 &&
        folding->start_bytes + folding->fixed_bytes <= profile->head_bytes)
        counts->n_unmapped_bytes -=
            add_runs(counts->bytes, row->folded, row->element_bytes, folding, true);
}

struct offset_counts offset_counts_sum(const struct selection *selection, enum row_table table,
                                       const struct heap_usage *usage, const bool *stacks)
{
    struct offset_counts counts = { g_array_new(FALSE, TRUE, sizeof(struct byte_counts)), 0 };
    FOR_EACH_ROW (i, selection, table) {
        const struct access_row *row = profile_traffic_row(selection->profile, table, i);
        uint32_t stack = usage->stack_of_site[row->site];
        if (stack != NO_STACK && stacks[stack])
            add_row(&counts, selection, row, &(struct offset_folding){ true });
    }
    return counts;
}

struct offset_counts offset_counts_fold(const struct selection *selection, enum row_table table,
                                        const struct offset_folding *foldings)
{
    struct offset_counts counts = { g_array_new(FALSE, TRUE, sizeof(struct byte_counts)), 0 };
    FOR_EACH_ROW (i, selection, table) {
        const struct access_row *row = profile_traffic_row(selection->profile, table, i);
        add_row(&counts, selection, row, &foldings[row->site]);
    }
    return counts;
}

struct traffic offset_counts_traffic(const struct offset_counts *counts, uint64_t offset,
                                     uint64_t size_bytes)
{
    struct traffic traffic = { 0 };
    for (uint64_t at = offset; at < counts->bytes->len && at - offset < size_bytes; at++) {
        const struct byte_counts *byte = &g_array_index(counts->bytes, struct byte_counts, at);
        traffic = (struct traffic){ MAX(traffic.n_reads, byte->n_reads),
                                    traffic.read_bytes + byte->n_reads,
                                    MAX(traffic.n_writes, byte->n_writes),
                                    traffic.written_bytes + byte->n_writes };
    }
    return traffic;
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
