#include "shell/query/region_sums.h"

#include "shell/base/pair_map.h"
#include "shell/query/parallel_nodes.h"

static void clear_region(void *item)
{
    g_array_unref(((struct region_sum *)item)->threads);
}

static void add_figures(uint64_t *sum, const uint64_t *more)
{
    for (size_t i = 0; i < N_REGION_FIGURES; i++)
        sum[i] += more[i];
}

static int compare_threads(const void *first, const void *second)
{
    return COMPARE(((const struct region_thread *)first)->thread,
                   ((const struct region_thread *)second)->thread);
}

static uint64_t find_serial(const struct selection *selection)
{
    const struct parallel_nodes *nodes = parallel_nodes_of(selection->profile);
    uint64_t serial = 0;
    FOR_EACH_ROW (i, selection, ROWS_COSTS) {
        const struct cost_row *row = profile_cost_row(selection->profile, i);
        if (selection_has(selection, row->node, row->lane) &&
            !parallel_node_is(nodes, row->node, NODE_WAITS | NODE_IN_BODY | NODE_IN_WORKER))
            serial += row->self_instructions;
    }
    return serial;
}

void region_sums_init(struct region_sums *sums, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    *sums = (struct region_sums){ g_array_new(FALSE, FALSE, sizeof(struct region_sum)),
                                  find_serial(selection) };
    g_array_set_clear_func(sums->regions, clear_region);
    g_autofree struct outlined *sources = outlined_list(profile);
    g_autoptr(GHashTable) numbers = pair_map_new();
    g_autoptr(GHashTable) seat_numbers = pair_map_new();
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(guint));
    /* By region, its work in the runs that lie in no other. */
    g_autoptr(GArray) outermost = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    FOR_EACH_ROW (i, selection, ROWS_REGIONS) {
        const struct region_row *row = profile_region_row(profile, i);
        if (!selection_has(selection, row->node, row->lane))
            continue;
        uint32_t number = pair_map_number(numbers, 0, row->body);
        struct region_sum *region =
            ARRAY_ITEM(sums->regions, struct region_sum, number, row->body, sources[row->body],
                       .threads = g_array_new(FALSE, FALSE, sizeof(struct region_thread)));
        uint32_t seat = pair_map_number(seat_numbers, row->body, row->thread);
        guint place = *ARRAY_ITEM(places, guint, seat, region->threads->len);
        add_figures(ARRAY_ITEM(region->threads, struct region_thread, place, row->thread)->figures,
                    row->figures);
        add_figures(region->figures, row->figures);
        region->is_nested |= row->is_nested;
        *ARRAY_ITEM(outermost, uint64_t, number, 0) +=
            row->is_nested ? 0 : row->figures[REGION_WORK];
    }
    for (guint number = 0; number < sums->regions->len; number++) {
        struct region_sum *region = &g_array_index(sums->regions, struct region_sum, number);
        uint64_t work = g_array_index(outermost, uint64_t, number);
        g_array_sort(region->threads, compare_threads);
        sums->parallel += work;
        sums->occupied += (double)work * region_ratio(region, REGION_PATH);
    }
}

void region_sums_clear(struct region_sums *sums)
{
    g_clear_pointer(&sums->regions, g_array_unref);
}

double region_sums_speed_up(const struct region_sums *sums, unsigned n_cores, bool is_balanced)
{
    double parallel = (double)sums->parallel;
    /* However uneven, a region takes no longer than on one thread. */
    double shared = MIN((is_balanced ? parallel : sums->occupied) / n_cores, parallel);
    double time = (double)sums->serial + shared;
    return time > 0 ? ((double)sums->serial + parallel) / time : 1;
}
