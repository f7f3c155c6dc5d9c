#include "shell/report/type_tables.h"

#include "shell/base/pair_map.h"
#include "shell/profile/type_layout.h"
#include "shell/request/notes.h"

enum {
    DEFAULT_ROWS = 25,
    /* A smaller part of the bytes gets no note. */
    NOTED_PART = 20,
};

struct cell type_tables_cell(const struct data_type *type)
{
    return type ? cell_text(data_type_name(type)) : (struct cell){ .state = CELL_NULL };
}

struct cell type_tables_group_cell(const struct type_group *group)
{
    struct cell cell = type_tables_cell(group->type);
    const char *file = group->has_namesake ? type_layout_file(group->type) : NULL;
    g_autofree char *placed = file ? g_strconcat(cell.text, "@", file, NULL) : NULL;
    cell.shown = group->type ? g_intern_string(placed) : "[unknown]";
    return cell;
}

void type_tables_note_unknown(struct report *report, int64_t unknown_bytes, int64_t all_bytes)
{
    if (unknown_bytes > 0 && unknown_bytes >= all_bytes / NOTED_PART)
        report_note(report,
                    "A type is unknown where the code that allocates has no debug information (-g, "
                    "or debug=2 for Rust), keeps the block as void *, or asks for sizes that the "
                    "type does not explain. 'heap SITE' shows such a site.");
}

/* In the order of the columns. */
enum figure {
    LIVE,
    PEAK,
    ALLOCATED,
    ALLOCATIONS,
    N_FIGURES
};

struct type_change {
    struct type_group group;
    struct change of[N_FIGURES];
};

/* By name, since a type may have changed between two builds. */
static void add_side(GArray *changes, GHashTable *places, const struct selection *selection,
                     enum side side)
{
    g_auto(owned_heap_usage) usage = { 0 };
    heap_usage_init(&usage, selection);
    g_autoptr(GArray) groups = type_usage_groups(&usage, NULL);
    FOR_EACH_ITEM (const struct type_group, group, groups) {
        struct cell name = type_tables_group_cell(group);
        uint32_t place = pair_map_number(places, 0, g_quark_from_string(name.shown ?: name.text));
        struct type_change *change = ARRAY_ITEM(changes, struct type_change, place, *group);
        const struct heap_figures *sums = &group->figures;
        const int64_t amounts[] = { sums->at_end.bytes, sums->at_peak.bytes, sums->allocated.bytes,
                                    sums->allocated.blocks };
        for (enum figure figure = 0; figure < N_FIGURES; figure++)
            change->of[figure].of[side] += (uint64_t)amounts[figure];
    }
}

void type_tables_compare(struct report *report, const struct comparison *comparison)
{
    static const struct column declared[] = {
        [LIVE] = { "live_bytes", "live B", COLUMN_COMPARISON },
        [PEAK] = { "peak_bytes", "B at peak", COLUMN_COMPARISON },
        [ALLOCATED] = { "allocated_bytes", "allocated B", COLUMN_COMPARISON, .breaks_ties = true },
        [ALLOCATIONS] = { "allocations", "allocations", COLUMN_COMPARISON },
        { "type", "type", COLUMN_TEXT },
        { 0 },
    };
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(struct type_change));
    g_autoptr(GHashTable) places = pair_map_new();
    for (enum side side = OLD; side < N_SIDES; side++)
        add_side(changes, places, comparison->sides[side], side);
    /* What is left after a program has ended says little about it. */
    enum figure first = report->base->profile == report->profile ? LIVE : PEAK;
    for (enum figure figure = 0; figure < N_FIGURES; figure++)
        if (g_str_equal(report->request->metric->key, declared[figure].key))
            first = figure;
    bool is_alone = request_is(report->request, OPTION_BY, "type");
    if (is_alone && report->request->sort && !report->request->sorts_by_metric)
        report_note(report,
                    "Types sort by live-heap, peak-heap, allocated or allocations, not by %s.",
                    report->request->sort);
    struct table *table = REPORT_TABLE(report, "types", declared, .has_gap = true, .noun = "type",
                                       .is_main = is_alone);
    g_autofree char *headings =
        g_strdup_printf("old %s|new %s|change|", declared[first].heading, declared[first].heading);
    table->columns[first] = declared[0];
    table->columns[0] = declared[first];
    table->columns[0].heading = g_intern_string(headings);
    FOR_EACH_ITEM (const struct type_change, change, changes) {
        struct cell cells[N_FIGURES];
        bool differs = false;
        for (enum figure figure = 0; figure < N_FIGURES; figure++) {
            struct change amounts = change->of[figure == first ? 0 : figure ?: first];
            cells[figure] = (struct cell){ amounts.of[NEW], .old = amounts.of[OLD] };
            differs |= change_growth(amounts) != 0;
        }
        if (differs)
            TABLE_ROW(table, table->rows->len, cells[0], cells[1], cells[2], cells[3],
                      type_tables_group_cell(&change->group));
    }
    table_sort(table, table->columns);
    table_cut(table, report_limit(report, table->rows->len, DEFAULT_ROWS));
    report_note_heap(report);
}
