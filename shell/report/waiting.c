#include "shell/report/waiting.h"

enum {
    DEFAULT_FUNCTIONS = 5,
    /* People see a function that has one part in so many of the largest excess. */
    TELLING_PARTS = 100,
};

/* Below this ratio nobody is worth naming. */
#define EVEN 1.02

char *waiting_name_process(const struct profile *profile, const struct process_work *all,
                           guint process)
{
    const struct process_row *row = profile_process(profile, process);
    g_autofree char *place =
        profile->end ? g_strdup(row->file) : g_strdup_printf("process %u", row->pid);
    return all[process].has_rank ? g_strdup_printf("rank %u (%s)", all[process].rank, place)
                                 : g_steal_pointer(&place);
}

void waiting_add_headline(struct report *report, const char *who, uint64_t most, uint64_t sum,
                          guint n_members)
{
    double ratio = (double)most * n_members / (double)MAX(sum, 1);
    if (ratio < EVEN)
        report_paragraph(report, "The work is even: the most is %.2f times the mean.", ratio);
    else if (!parallel_nodes_of(report->selection.profile)->has_mpi)
        report_paragraph(report, "The most work is in %s: %.2f times the mean.", who, ratio);
    else
        report_paragraph(report, "The others wait for %s, which has %.2f times the mean work.", who,
                         ratio);
}

void waiting_add_excess(struct report *report, const char *who, const uint64_t *own,
                        guint n_members)
{
    static const struct column columns[] = {
        { "excess", "more by", COLUMN_COUNT, "excess" },
        { "work", "its work", COLUMN_COUNT },
        { "mean", "mean", COLUMN_COUNT },
        { "", "function", COLUMN_FUNCTION },
        { 0 },
    };
    const struct profile *profile = report->selection.profile;
    g_autofree uint64_t *of_all = g_new0(uint64_t, profile->functions->len + 1);
    work_split_of(&report->selection, ALL_THREADS, of_all);
    g_autofree char *title = g_strdup_printf("Where %s has more to do", who);
    struct table *table =
        REPORT_TABLE(report, "busiest_functions", columns, .has_gap = true, title);
    for (uint32_t function = 0; function < profile->functions->len; function++) {
        uint64_t mean = cell_mean(of_all[function], n_members).count;
        if (own[function] > mean)
            TABLE_ROW(table, function, { own[function] - mean }, { own[function] }, { mean },
                      cell_of(profile, function));
    }
    table_sort(table, table->columns);
    guint n_shown = report_limit(report, table->rows->len, DEFAULT_FUNCTIONS);
    while (request_is_for_people(report->request) && n_shown &&
           table_cell(table, n_shown - 1, table->columns)->count <
               table_cell(table, 0, table->columns)->count / TELLING_PARTS)
        n_shown--;
    table_cut(table, n_shown);
    table->n_omitted = 0;
}

static void summarize_processes(struct report *report)
{
    const struct selection *selection = &report->selection;
    const struct profile *profile = selection->profile;
    if (profile->processes->len < 2 || selection->limits_lanes || selection->limits_nodes ||
        profile_is_rearranged(profile))
        return;
    g_autofree struct process_work *all = process_work_list(selection);
    guint busiest = 0;
    uint64_t sum = 0;
    for (guint i = 0; i < profile->processes->len; i++) {
        if (!all[i].is_known)
            return;
        sum += work_of(all[i].split);
        busiest = work_of(all[i].split) > work_of(all[busiest].split) ? i : busiest;
    }
    g_autofree char *who = waiting_name_process(profile, all, busiest);
    waiting_add_headline(report, who, work_of(all[busiest].split), sum, profile->processes->len);
}

void waiting_summarize(struct report *report)
{
    const struct parallel_nodes *nodes = parallel_nodes_of(report->selection.profile);
    struct work_split split = { 0 };
    if (nodes->parts)
        split = work_split_of(&report->selection, ALL_THREADS, NULL);
    report_value(report, "waiting_instructions", COLUMN_COUNT, (struct cell){ split.n_waiting });
    if (!split.n_waiting)
        return;
    report_paragraph(report, "%s instructions (%s) are waiting in OpenMP or MPI, and %s are work",
                     text_count(split.n_waiting).text,
                     text_percent(split.n_waiting, split.n_instructions).text,
                     text_count(work_of(split)).text);
    if (nodes->has_mpi)
        summarize_processes(report);
}

void waiting_compare(struct report *report, const struct comparison *comparison)
{
    static const struct column columns[] = { { NULL, "", COLUMN_TEXT },
                                             { "", "old|new|change|", COLUMN_COMPARISON },
                                             { 0 } };
    if (comparison->baseline || !(parallel_nodes_of(comparison->sides[OLD]->profile)->parts ||
                                  parallel_nodes_of(comparison->sides[NEW]->profile)->parts))
        return;
    struct work_split old = work_split_of(comparison->sides[OLD], ALL_THREADS, NULL);
    struct work_split new = work_split_of(comparison->sides[NEW], ALL_THREADS, NULL);
    if (!old.n_waiting && !new.n_waiting)
        return;
    struct table *table = REPORT_TABLE(report, "", columns, SHAPE_MAP, .has_gap = true);
    TABLE_ROW(table, 0, cell_text("work"), { work_of(new), .old = work_of(old) });
    TABLE_ROW(table, 0, { .text = "waiting_instructions", .shown = "waiting" },
              { new.n_waiting, .old = old.n_waiting });
    report_note(report, "Waiting in OpenMP and MPI differs from run to run, and is part of the "
                        "instructions. Compare the work, as --fail-above=work=5%% does.");
}
