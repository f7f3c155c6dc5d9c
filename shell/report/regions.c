/* `regions`: how evenly OpenMP's threads share the work, and what that leaves of the speed-up. */
#include "shell/report/regions.h"

#include "shell/query/parallel_nodes.h"
#include "shell/report/report_list.h"
#include "shell/request/region_tables.h"

enum {
    DEFAULT_ROWS = 20,
    DEFAULT_THREADS = 16,
    /* A thread's part in a run that is smaller is of the order of the cost of waking it. */
    LEAST_WORTHY_INSTRUCTIONS = 2000,
};

#define UNEVEN 1.1

static const struct region_sum *region_at(const struct region_sums *sums, guint number)
{
    return &g_array_index(sums->regions, struct region_sum, number);
}

static bool is_followed(const struct selection *selection)
{
    return profile_has_analysis(selection->profile, "regions");
}

static void show_threads(struct report *report, const struct region_sum *region)
{
    struct table *table = regions_thread_table(region);
    g_autofree char *title = g_strdup_printf("Threads of %s", shown_name(region->source.name));
    table->title = g_intern_string(title);
    table->has_gap = true;
    table->audience = FOR_PEOPLE;
    table_cut(report_add(report, table), report_limit(report, table->rows->len, DEFAULT_THREADS));
}

static const char *advice_on(const struct region_sum *region)
{
    uint64_t most = 0;
    FOR_EACH_ITEM (const struct region_thread, each, region->threads)
        most = MAX(most, each->figures[REGION_WORK]);
    if (region->figures[REGION_DEALT] > region->figures[REGION_WORK] / 2)
        return "Its chunks, sections or tasks are too few or too unequal: make them smaller.";
    if (region_ratio(region, REGION_BUSIEST) < UNEVEN)
        return "Another thread is the slowest before each barrier: try nowait where the next part "
               "does not need the last, or schedule(dynamic).";
    if ((double)most * region->threads->len < UNEVEN * (double)region->figures[REGION_WORK])
        return "Another thread is the slowest in each run, so the totals hide it: try "
               "schedule(dynamic).";
    return "Split its work more evenly; for a loop, try schedule(dynamic) or schedule(static,1).";
}

/* Of the one that leaves the threads idle for longest; NULL if all are even. */
static const struct region_sum *find_worst(const struct region_sums *sums)
{
    const struct region_sum *worst = NULL;
    FOR_EACH_ITEM (const struct region_sum, region, sums->regions)
        if (region_ratio(region, REGION_PATH) >= UNEVEN &&
            region_idle(region) > (sums->serial + sums->parallel) / 100 &&
            (!worst || region_idle(region) > region_idle(worst)))
            worst = region;
    return worst;
}

static void advise(struct report *report, const struct region_sums *sums, const struct table *shown)
{
    const struct region_sum *worst = find_worst(sums);
    if (worst) {
        show_threads(report, worst);
        report_paragraph(report, "It takes %.2f times as long as it would in balance.",
                         region_ratio(worst, REGION_PATH));
        report_paragraph(report, "%s", advice_on(worst));
    }
    for (guint place = 0; place < shown->rows->len; place++) {
        const struct region_sum *region = region_at(sums, table_origin(shown, place));
        uint64_t share = region->figures[REGION_WORK] / MAX(region->figures[REGION_SEATS], 1);
        if (region->threads->len > 1 && share < LEAST_WORTHY_INSTRUCTIONS &&
            region->figures[REGION_SEATS] * LEAST_WORTHY_INSTRUCTIONS > sums->parallel / 10 &&
            region->figures[REGION_RUNS] >= 100)
            report_note(report,
                        "In %s a thread has %s instructions a run, so starting it may cost more "
                        "than it gains. Move the region outside the loop that repeats it.",
                        shown_name(region->source.name), text_count(share).text);
    }
}

/* Keeps the rows whose names hold or fit the word. */
static bool choose(const struct report *report, struct region_sums *sums, const char *wanted,
                   GError **error)
{
    for (guint number = sums->regions->len; number-- > 0;) {
        const struct outlined *source = &region_at(sums, number)->source;
        g_autofree char *position = source_position(source->file, source->line);
        if (!names_fits_any_way(source->name, wanted) && !g_str_equal(position, wanted) &&
            !names_fits_any_way(source->function, wanted))
            g_array_remove_index(sums->regions, number);
    }
    return sums->regions->len ||
           fail(error, "no region in '%s' has run%s; 'regions' lists those that have", wanted,
                report->request->n_ranges ? " in this range" : "");
}

static void add_totals(struct report *report, const struct region_sums *sums)
{
    uint64_t work = sums->serial + sums->parallel;
    report_value(report, "work", COLUMN_COUNT, (struct cell){ work });
    report_value(report, "serial_work", COLUMN_COUNT, (struct cell){ sums->serial });
    report_value(report, "serial_share", COLUMN_RATIO,
                 (struct cell){ .ratio = work ? (double)sums->serial / (double)work : 1 });
    report_heading(report, "%s instructions of work, %s of it serial", text_count(work).text,
                   work ? text_percent(sums->serial, work).text : "none");
}

static bool report_regions(struct report *report, GError **error)
{
    const struct selection *selection = &report->selection;
    if (!is_followed(selection))
        return fail(error,
                    "no regions were followed; run with --with=regions, or 'enable regions'");
    const char *wanted = report->request->arguments[0];
    g_auto(owned_region_sums) sums = { 0 };
    region_sums_init(&sums, selection);
    if (wanted && !choose(report, &sums, wanted, error))
        return false;
    add_totals(report, &sums);
    struct table *table = report_add(report, regions_table(&sums));
    table->is_main = true;
    report_rank(report, table, "work", DEFAULT_ROWS);
    for (guint place = 0; wanted && place < table->rows->len; place++)
        show_threads(report, region_at(&sums, table_origin(table, place)));
    if (!wanted && request_is_for_people(report->request))
        advise(report, &sums, table);
    report_add(report, regions_speed_up_table(&sums))->audience =
        wanted || !sums.regions->len ? FOR_SCRIPTS : FOR_ALL;
    if (!sums.regions->len)
        report_note(report, parallel_nodes_of(selection->profile)->has_bodies
                                ? "No parallel region began here."
                                : "No parallel region of libgomp or libomp ran. Was it built with "
                                  "-fopenmp? For other threads, see 'threads'.");
    regions_note(report, &sums);
    return true;
}

void regions_summarize(struct report *report)
{
    if (!is_followed(&report->selection) || report->request->options[OPTION_OCCURRENCE] ||
        report->request->options[OPTION_THREAD])
        return;
    g_auto(owned_region_sums) sums = { 0 };
    region_sums_init(&sums, &report->selection);
    if (!sums.parallel)
        return;
    report_paragraph(report,
                     "%s of the work is serial, so 16 cores could give %.1f times at best, and "
                     "%.1f with this imbalance (regions)",
                     text_percent(sums.serial, sums.serial + sums.parallel).text,
                     region_sums_speed_up(&sums, 16, true), region_sums_speed_up(&sums, 16, false));
}

static struct cell compared(const struct region_sum *const sides[N_SIDES],
                            enum region_figure figure)
{
    return (struct cell){ sides[NEW] ? sides[NEW]->figures[figure] : 0,
                          .old = sides[OLD] ? sides[OLD]->figures[figure] : 0 };
}

static void add_pair(struct table *table, const struct region_sum *const sides[N_SIDES])
{
    const struct outlined *source = &(sides[NEW] ? sides[NEW] : sides[OLD])->source;
    TABLE_ROW(table, table->rows->len, compared(sides, REGION_WORK),
              { sides[NEW] ? region_idle(sides[NEW]) : 0,
                .old = sides[OLD] ? region_idle(sides[OLD]) : 0 },
              compared(sides, REGION_RUNS));
    for (enum side side = OLD; side < N_SIDES; side++)
        TABLE_MORE(table, sides[side]
                              ? (struct cell){ .ratio = region_ratio(sides[side], REGION_BUSIEST) }
                              : cell_or_null(false, 0));
    TABLE_MORE(table, cell_text(source->function), cell_text(source->file),
               cell_or_null(source->line, (uint64_t)source->line),
               cell_text(shown_name(source->name)));
}

void regions_compare(struct report *report, const struct comparison *comparison)
{
    static const struct column columns[] = {
        { "work", "work", COLUMN_COMPARISON },
        { "idle", "old idle|new idle|change|", COLUMN_COMPARISON },
        { "runs", NULL, COLUMN_COMPARISON },
        { "imbalance.old", "old imbalance", COLUMN_RATIO },
        { "imbalance.new", "new", COLUMN_RATIO },
        { "function", NULL, COLUMN_TEXT },
        { "file", NULL, COLUMN_TEXT },
        { "line", NULL, COLUMN_NUMBER },
        { "name", "region", COLUMN_TEXT },
        { 0 },
    };
    if (comparison->baseline || !is_followed(comparison->sides[OLD]) ||
        !is_followed(comparison->sides[NEW]))
        return;
    const struct pairing *pairing = &comparison->pairing;
    struct region_sums sums[N_SIDES];
    g_autofree const struct region_sum **pairs =
        g_new0(const struct region_sum *, N_SIDES *(pairing->groups->len + 1));
    struct table *table =
        REPORT_TABLE(report, "regions", columns, .has_gap = true, .noun = "region");
    for (enum side side = OLD; side < N_SIDES; side++) {
        region_sums_init(&sums[side], comparison->sides[side]);
        FOR_EACH_ITEM (const struct region_sum, region, sums[side].regions) {
            const struct region_sum **place =
                &pairs[N_SIDES * pairing->group_of[side][region->body] + side];
            /* Several that cannot be told apart stay unpaired. */
            if (*place)
                add_pair(table, (const struct region_sum *[]){ side == OLD ? region : NULL,
                                                               side == NEW ? region : NULL });
            else
                *place = region;
        }
    }
    for (size_t group = 0; group < pairing->groups->len; group++)
        if (pairs[N_SIDES * group + OLD] || pairs[N_SIDES * group + NEW])
            add_pair(table, &pairs[N_SIDES * group]);
    table_sort(table, table_column(table, "idle"));
    table_cut(table, report_limit(report, table->rows->len, DEFAULT_ROWS));
    region_sums_clear(&sums[OLD]);
    region_sums_clear(&sums[NEW]);
}

const struct command regions_command = {
    "regions",
    COMMAND_REPORT,
    "[FUNCTION|FILE:LINE] [RANGE]",
    "OpenMP's parallel regions, their imbalance, and the best speed-up",
    "Needs --with=regions. Imbalance is the busiest thread's work over the mean, summed run by "
    "run.\nIdle is what the threads could have run at barriers, and waiting what they polled "
    "here.\nWith an argument, it lists the threads of those regions.",
    "regions\nregions solve.c:41\nregions a..b sort=idle",
    .syntax = { (TAKES_FILTERS | TAKES_ORDER) &
                    ~(OPTION_BIT(OPTION_THREAD) | OPTION_BIT(OPTION_OCCURRENCE)),
                0, 1, 1, region_columns },
    .report = report_regions,
    .completions = { "FUNCTION" }
};
