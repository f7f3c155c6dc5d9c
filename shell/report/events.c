/* `events`: how often each happened, and what it cost. */
#include "shell/query/lane_totals.h"
#include "shell/report/extras.h"

enum {
    DEFAULT_ROWS = 50
};

const char *const event_columns[] = { "instructions", "count",     "mean", "min",
                                      "max",          "allocated", NULL };

struct event_sum {
    /* Counted once, however the event nests in itself. */
    struct lane_totals totals;
    struct event_row lengths;
};

static uint64_t mean_of(const struct event_row *lengths)
{
    return lengths->n_ended ? (lengths->sum_instructions + lengths->n_ended / 2) / lengths->n_ended
                            : 0;
}

static void add_lengths(struct event_row *sum, const struct event_row *row)
{
    if (row->n_ended && (!sum->n_ended || row->min_instructions < sum->min_instructions))
        sum->min_instructions = row->min_instructions;
    sum->max_instructions = MAX(sum->max_instructions, row->max_instructions);
    sum->n_begun += row->n_begun;
    sum->n_ended += row->n_ended;
    sum->sum_instructions += row->sum_instructions;
}

static struct event_sum *sum_events(const struct selection *selection,
                                    const struct metric_list *extras, uint64_t *total)
{
    const struct profile *profile = selection->profile;
    guint n_events = profile->event_names->len;
    struct event_sum *sums = g_new0(struct event_sum, n_events + 1);
    g_autofree struct lane_totals *by_lane = lane_totals_list(selection, extras);
    for (guint id = 0; id < profile->lanes->len; id++) {
        const struct lane *lane = profile_lane(profile, id);
        *total += by_lane[id].n_instructions;
        for (uint32_t i = 0; i < lane->n_labels; i++)
            lane_totals_add(&sums[MIN(profile_label(profile, lane, i), n_events)].totals,
                            &by_lane[id]);
    }
    FOR_EACH_ROW (i, selection, ROWS_EVENTS) {
        const struct event_row *row = profile_event_row(profile, i);
        if (selection_has(selection, row->node, row->lane))
            add_lengths(&sums[row->event].lengths, row);
    }
    return sums;
}

static json_t *length_json(const struct event_row *lengths, uint64_t value)
{
    return lengths->n_ended ? json_count(value) : json_null();
}

static json_t *event_json(const char *name, const struct event_sum *sum,
                          const struct metric_list *extras)
{
    const struct event_row *lengths = &sum->lengths;
    json_t *row = json_pack("{so so so so so so so so so}", "name", json_text(name), "count",
                            json_count(lengths->n_begun), "ended", json_count(lengths->n_ended),
                            "instructions", json_count(sum->totals.n_instructions), "mean",
                            length_json(lengths, mean_of(lengths)), "min",
                            length_json(lengths, lengths->min_instructions), "max",
                            length_json(lengths, lengths->max_instructions), "allocated_bytes",
                            json_count(sum->totals.allocated_bytes), "allocations",
                            json_count(sum->totals.n_allocations));
    extras_add_json(row, extras, &sum->totals.extras);
    return row;
}

static struct figure length_text(const struct event_row *lengths, uint64_t value)
{
    return lengths->n_ended ? text_count(value) : (struct figure){ "-" };
}

static void add_row(struct grid *grid, const char *name, const struct event_sum *sum,
                    uint64_t total, const struct metric_list *extras)
{
    const struct event_row *lengths = &sum->lengths;
    grid_add(grid, text_count(lengths->n_begun).text,
             lengths->n_begun > lengths->n_ended
                 ? text_count(lengths->n_begun - lengths->n_ended).text
                 : "",
             text_count(sum->totals.n_instructions).text,
             text_percent(sum->totals.n_instructions, total).text,
             length_text(lengths, mean_of(lengths)).text,
             length_text(lengths, lengths->min_instructions).text,
             length_text(lengths, lengths->max_instructions).text,
             text_count(sum->totals.allocated_bytes).text, NULL);
    extras_add_cells(grid, extras, &sum->totals.extras, true);
    grid_add(grid, name, NULL);
}

static GArray *rank_events(const struct report *report, const struct event_sum *sums)
{
    GArray *ranking = ranking_new();
    for (uint32_t event = 0; event < report->profile->event_names->len; event++) {
        const struct event_sum *sum = &sums[event];
        const struct event_row *lengths = &sum->lengths;
        const uint64_t keys[] = { sum->totals.n_instructions, lengths->n_begun,
                                  mean_of(lengths),           lengths->min_instructions,
                                  lengths->max_instructions,  sum->totals.allocated_bytes };
        uint64_t key = report->request->sorts_by_metric ? sum->totals.extras.of[0]
                                                        : keys[report->request->column];
        if (key | sum->totals.n_instructions | sum->totals.n_allocations | lengths->n_begun |
            lengths->n_ended)
            ranking_add(ranking, (struct rank){ .key = (int64_t)key, .index = event });
    }
    ranking_sort(ranking);
    return ranking;
}

bool report_events(struct report *report, GError **error)
{
    (void)error;
    uint64_t total = 0;
    report->lacks_main_metric = true;
    struct metric_list extras = extras_choose(report);
    g_autofree struct event_sum *sums = sum_events(&report->selection, &extras, &total);
    g_autoptr(GArray) ranking = rank_events(report, sums);
    guint n_shown = report_limit(report, ranking->len, DEFAULT_ROWS);
    char **names = (char **)report->profile->event_names->pdata;
    if (report->json) {
        json_t *list = report_json_list(report, "events");
        for (guint place = 0; place < n_shown; place++)
            json_array_append_new(list, event_json(names[ranking_index(ranking, place)],
                                                   &sums[ranking_index(ranking, place)], &extras));
    } else {
        report_heading(report, "%s instructions%s", text_count(total).text,
                       ranking->len ? "" : ", and no events");
        struct grid *grid =
            extras_grid("count|open|instructions||mean|min|max|allocated B", &extras, "", "<event");
        for (guint place = 0; place < n_shown; place++)
            add_row(grid, names[ranking_index(ranking, place)],
                    &sums[ranking_index(ranking, place)], total, &extras);
        grid_finish(grid, report->out, report->use_colour);
    }
    report_omitted(report, ranking->len, n_shown, "event");

    report_note_dropped_events(report);
    uint64_t n_unmatched = selection_tally(&report->selection, TALLY_UNMATCHED_EVENT_ENDS);
    if (n_unmatched)
        report_note(report, "%s LIVEGRIND_EVENT_END had no begin in the same thread.",
                    text_count(n_unmatched).text);
    if (report->selection.limits_lanes || report->selection.limits_nodes)
        report_note(report,
                    "Mean, min and max are of whole occurrences that began in the selection.");
    return true;
}
