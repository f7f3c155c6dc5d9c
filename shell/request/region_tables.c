#include "shell/request/region_tables.h"

const struct column region_columns[] = {
    { "work", "work", COLUMN_COST, "work" },
    { "runs", "runs", COLUMN_COUNT, "runs" },
    { "team_size", "threads", COLUMN_COUNT, "threads" },
    { "imbalance", "imbalance", COLUMN_RATIO, "imbalance" },
    { "imbalance_by_phase", NULL, COLUMN_RATIO },
    { "idle", "idle", COLUMN_COUNT, "idle" },
    { "waiting", "waiting", COLUMN_COUNT, "waiting", .is_dispensable = true },
    { "dealt", NULL, COLUMN_COUNT },
    { "nested", NULL, COLUMN_FLAG },
    { "function", NULL, COLUMN_TEXT },
    { "file", NULL, COLUMN_TEXT },
    { "line", NULL, COLUMN_NUMBER },
    { "name", "region", COLUMN_TEXT },
    { "threads", NULL, COLUMN_TABLE },
    { 0 },
};

static struct cell cell_ratio(double ratio)
{
    return (struct cell){ .ratio = ratio };
}

struct table *regions_thread_table(const struct region_sum *region)
{
    static const struct column columns[] = {
        { "thread", "thread", COLUMN_NUMBER },
        { "work", "work", COLUMN_COST },
        { "dealt", "of that, dealt", COLUMN_COUNT, .if_zero = ZERO_BLANK },
        { "waiting", "waiting", COLUMN_COUNT },
        { "runs", "runs", COLUMN_COUNT },
        { 0 },
    };
    struct table *table =
        TABLE_NEW("threads", columns, .total = region->figures[REGION_WORK], .noun = "thread");
    FOR_EACH_ITEM (const struct region_thread, each, region->threads)
        TABLE_ROW(table, each->thread, { each->thread }, { each->figures[REGION_WORK] },
                  { each->figures[REGION_DEALT] }, { each->figures[REGION_WAITING] },
                  { each->figures[REGION_SEATS] });
    return table;
}

struct table *regions_table(const struct region_sums *sums)
{
    struct table *table =
        TABLE_NEW("regions", region_columns, .total = sums->serial + sums->parallel,
                  .noun = "region", .has_gap = true);
    for (guint number = 0; number < sums->regions->len; number++) {
        const struct region_sum *region = &g_array_index(sums->regions, struct region_sum, number);
        const struct outlined *source = &region->source;
        const uint64_t *figures = region->figures;
        TABLE_ROW(table, number, { figures[REGION_WORK] }, { figures[REGION_RUNS] },
                  figures[REGION_RUNS] && figures[REGION_SEATS] >= figures[REGION_RUNS]
                      ? cell_mean(figures[REGION_SEATS], figures[REGION_RUNS])
                      : (struct cell){ region->threads->len },
                  cell_ratio(region_ratio(region, REGION_BUSIEST)),
                  cell_ratio(region_ratio(region, REGION_PATH)), { region_idle(region) },
                  { figures[REGION_WAITING] }, { figures[REGION_DEALT] }, { region->is_nested },
                  cell_text(source->function), cell_text(source->file),
                  cell_or_null(source->line, (uint64_t)source->line),
                  cell_text(shown_name(source->name)), { .table = regions_thread_table(region) });
    }
    return table;
}

struct table *regions_speed_up_table(const struct region_sums *sums)
{
    static const struct column columns[] = {
        { "cores", "cores", COLUMN_NUMBER },
        { "best", "speed-up at best", COLUMN_RATIO },
        { "with_imbalance", "with this imbalance", COLUMN_RATIO },
        { 0 },
    };
    struct table *table = TABLE_NEW("speed_ups", columns, .has_gap = true);
    for (unsigned n_cores = 4; n_cores <= 64; n_cores *= 4)
        TABLE_ROW(table, n_cores, { n_cores },
                  cell_ratio(region_sums_speed_up(sums, n_cores, true)),
                  cell_ratio(region_sums_speed_up(sums, n_cores, false)));
    return table;
}

static void note_open_runs(struct report *report)
{
    const struct selection *selection = &report->selection;
    int64_t n_open = 0;
    for (guint i = 0; i < selection_end_row(selection, ROWS_REGIONS); i++) {
        const uint64_t *figures = profile_region_row(selection->profile, i)->figures;
        n_open += (int64_t)(figures[REGION_RUNS] - figures[REGION_ENDED]);
    }
    if (n_open > 0 && !selection_is_cut(selection))
        report_note(report,
                    "%s run%s of a region had not ended. Work counts at the next barrier, or at "
                    "the region's end.",
                    text_count((uint64_t)n_open).text, text_plural((uint64_t)n_open));
}

void regions_note(struct report *report, const struct region_sums *sums)
{
    const struct selection *selection = &report->selection;
    const struct profile *profile = selection->profile;
    bool has_dealt = false;
    bool has_nested = false;
    bool has_team = false;
    bool lacks_line = false;
    FOR_EACH_ITEM (const struct region_sum, region, sums->regions) {
        has_dealt |= region->figures[REGION_DEALT] != 0;
        has_nested |= region->is_nested;
        has_team |= region->threads->len > 1;
        lacks_line |= !region->source.line;
    }
    if (has_dealt && has_team)
        report_note(report,
                    "Chunks of dynamic loops, sections and tasks are dealt to the thread that "
                    "would be free first, whichever ran them here. Dependences between tasks are "
                    "left out.");
    if (has_nested)
        report_note(report, "The work of a nested region is also that of the thread that started "
                            "it, in the region around.");
    if (sums->regions->len && !has_team)
        report_note(report, "Each region ran on one thread, which shows no imbalance. Set "
                            "OMP_NUM_THREADS to the number that you plan for.");
    if (lacks_line)
        report_note(report, "A region with no line is known by its address. Build it with -g.");
    uint64_t n_all = profile_moment(profile, selection->to)->clock -
                     profile_moment(profile, selection->from)->clock;
    uint64_t n_covered = profile_coverage(profile, "regions", selection->from, selection->to);
    if (n_covered < n_all - n_all / 1000)
        report_note(report,
                    "Regions were followed for %s of the instructions. Those that began at other "
                    "times are missing, so the serial share may be too high.",
                    text_percent(n_covered, n_all).text);
    note_open_runs(report);
}
