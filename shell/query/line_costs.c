#include "shell/query/line_costs.h"

#include "shell/base/pair_map.h"

/* False if a bank serves lanes on both sides of the selection. */
static bool select_banks(const struct selection *selection, GHashTable *banks)
{
    const struct profile *profile = selection->profile;
    for (guint lane = 0; lane < profile->lanes->len; lane++)
        if (selection->has_lane[lane])
            g_hash_table_add(banks, GUINT_TO_POINTER(profile_lane(profile, lane)->bank));

    guint end = selection_end_row(selection, ROWS_COSTS);
    for (guint i = selection_first_row(selection, ROWS_COSTS); i < end; i++) {
        uint32_t lane = profile_cost_row(profile, i)->lane;
        if (!selection->has_lane[lane] &&
            g_hash_table_contains(banks, GUINT_TO_POINTER(profile_lane(profile, lane)->bank)))
            return false;
    }
    return true;
}

uint64_t *line_costs_blocks(const struct selection *selection)
{
    g_autoptr(GHashTable) banks = g_hash_table_new(NULL, NULL);
    if (selection->limits_nodes || !select_banks(selection, banks))
        return NULL;
    uint64_t *counts = g_new0(uint64_t, selection->profile->blocks->len + 1);
    guint end = selection_end_row(selection, ROWS_BLOCKS);
    for (guint i = selection_first_row(selection, ROWS_BLOCKS); i < end; i++) {
        const struct block_row *row = profile_block_row(selection->profile, i);
        if (g_hash_table_contains(banks, GUINT_TO_POINTER(row->bank)))
            counts[row->block] += row->count;
    }
    return counts;
}

static int compare_lines(const void *first, const void *second)
{
    const struct line_cost *a = first;
    const struct line_cost *b = second;
    if (a->function != b->function)
        return a->function < b->function ? -1 : 1;
    return a->file != b->file ? g_strcmp0(a->file, b->file) : a->line - b->line;
}

struct line_sums {
    GArray *costs;
    GHashTable *lines;
    GHashTable *numbers;
};

static void add_cost(struct line_sums *sums, struct line_cost cost)
{
    uint32_t line =
        pair_map_number(sums->lines, g_quark_from_string(cost.file), (uint32_t)cost.line);
    uint32_t number = pair_map_number(sums->numbers, cost.function, line);
    if (number == sums->costs->len)
        g_array_append_val(sums->costs, cost);
    else
        g_array_index(sums->costs, struct line_cost, number).self += cost.self;
}

GArray *line_costs_sum(const struct profile *profile, const uint64_t *block_counts,
                       const bool *functions, frame_chooser choose, const void *context)
{
    struct line_sums sums = { g_array_new(FALSE, FALSE, sizeof(struct line_cost)), pair_map_new(),
                              pair_map_new() };
    g_autoptr(GArray) frames = source_frames_new();
    for (guint id = 0; id < profile->blocks->len; id++) {
        const struct block *block = profile_block(profile, id);
        struct code code = block->start;
        if (!block_counts[id] || (functions && !functions[code.function]))
            continue;
        for (size_t i = 0; i < block->n_instructions; code.offset += block->lengths[i++]) {
            source_frames(profile, &code, g_array_set_size(frames, 0));
            const struct source_frame *frame = choose(frames, context);
            if (frame)
                add_cost(&sums, (struct line_cost){ code.function, frame->file, frame->line,
                                                    block_counts[id] });
        }
    }
    g_hash_table_unref(sums.lines);
    g_hash_table_unref(sums.numbers);
    g_array_sort(sums.costs, compare_lines);
    return sums.costs;
}
