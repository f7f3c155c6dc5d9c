/* The page's tables about threads and ranks: regions, and who waits. They are of the whole range.
 */
#include "shell/export/html/page.h"
#include "shell/query/process_work.h"
#include "shell/request/region_tables.h"

enum {
    MAX_REGIONS_WITH_THREADS = 5
};

static void add_regions(struct page *page)
{
    g_auto(owned_region_sums) sums = { 0 };
    region_sums_init(&sums, &page->report->selection);
    if (!sums.regions->len)
        return;
    struct table *regions = regions_table(&sums);
    table_sort(regions, table_column(regions, "work"));
    guint order[MAX_REGIONS_WITH_THREADS];
    guint n_detailed = MIN(regions->rows->len, MAX_REGIONS_WITH_THREADS);
    for (guint place = 0; place < n_detailed; place++)
        order[place] = table_origin(regions, place);
    page_add_table(page, "Parallel regions", regions);
    g_autofree char *title =
        g_strdup_printf("Speed-up, with %s of the work serial",
                        text_percent(sums.serial, sums.serial + sums.parallel).text);
    page_add_table(page, title, regions_speed_up_table(&sums));
    for (guint place = 0; place < n_detailed; place++) {
        const struct region_sum *region =
            &g_array_index(sums.regions, struct region_sum, order[place]);
        g_autofree char *of_threads =
            g_strdup_printf("Threads of %s", shown_name(region->source.name));
        page_add_table(page, of_threads, regions_thread_table(region));
    }
    regions_note(page->report, &sums);
}

static void add_processes(struct page *page, uint64_t work)
{
    static const struct column columns[] = {
        { "work", "work", COLUMN_COST },
        { "waiting", "waiting", COLUMN_COUNT },
        { "rank", "rank", COLUMN_NUMBER },
        { "file", "file", COLUMN_TEXT },
        { 0 },
    };
    const struct selection *selection = &page->report->selection;
    if (selection->limits_lanes || selection->limits_nodes ||
        profile_is_rearranged(selection->profile))
        return;
    g_autofree struct process_work *all = process_work_list(selection);
    struct table *table = TABLE_NEW("processes", columns, .total = work);
    for (guint i = 0; i < selection->profile->processes->len; i++)
        if (all[i].is_known)
            TABLE_ROW(table, i, { work_of(all[i].split) }, { all[i].split.n_waiting },
                      cell_or_null(all[i].has_rank, all[i].rank),
                      cell_text(profile_process(selection->profile, i)->file));
    table_sort(table, table->columns);
    page_add_table(page, "Work and waiting by process", table);
}

static void add_threads(struct page *page, uint64_t work)
{
    static const struct column columns[] = {
        { "thread", "thread", COLUMN_NUMBER },
        { "work", "work", COLUMN_COST },
        { "waiting", "waiting", COLUMN_COUNT },
        { 0 },
    };
    g_autoptr(GArray) splits = work_split_by_thread(&page->report->selection);
    struct table *table = TABLE_NEW("threads", columns, .total = work);
    for (guint thread = 0; thread < splits->len; thread++) {
        struct work_split split = g_array_index(splits, struct work_split, thread);
        if (split.n_instructions)
            TABLE_ROW(table, thread, { thread }, { work_of(split) }, { split.n_waiting });
    }
    page_add_table(page, "Work and waiting by thread", table);
}

void page_add_teams(struct page *page)
{
    const struct selection *selection = &page->report->selection;
    if (!parallel_nodes_of(selection->profile)->parts)
        return;
    if (profile_has_analysis(selection->profile, "regions") && selection->thread == ALL_THREADS)
        add_regions(page);
    struct work_split split = work_split_of(selection, ALL_THREADS, NULL);
    if (split.n_waiting && profile_is_merged(selection->profile))
        add_processes(page, work_of(split));
    if (split.n_waiting)
        add_threads(page, work_of(split));
}
