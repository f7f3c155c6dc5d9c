#include "shell/merge/team_sums.h"

#include "shell/query/process_work.h"

void team_sums_clear(struct team_sums *sums)
{
    joined_rows_clear(&sums->ranks.rows);
    joined_rows_clear(&sums->busiest.rows);
}

/* Of its busiest process, if it is merged. */
static uint64_t find_work(const struct selection *whole, uint64_t *by_function)
{
    const struct profile *profile = whole->profile;
    if (!profile_is_merged(profile))
        return work_of(work_split_of(whole, ALL_THREADS, by_function));
    FOR_EACH_ITEM (const struct busiest_row, row, profile_recorded_time(profile).rows[ROWS_BUSIEST])
        by_function[row->function] += row->work;
    g_autofree struct process_work *processes = process_work_list(whole);
    uint64_t most = 0;
    for (guint i = 0; i < profile->processes->len; i++)
        most = MAX(most, work_of(processes[i].split));
    return most;
}

void team_sums_add(struct team_sums *sums, const struct selection *whole,
                   const struct renumbering *numbers, guint first)
{
    const struct profile *profile = whole->profile;
    FOR_EACH_ITEM (const struct rank_row, row, profile_recorded_time(profile).rows[ROWS_RANKS])
        *sums_values(&sums->ranks, 1, NUMBERS(first + row->process)) = row->rank;
    g_autofree uint64_t *by_function = g_new0(uint64_t, profile->functions->len + 1);
    uint64_t work = find_work(whole, by_function);
    if (work <= sums->most_work)
        return;
    sums->most_work = work;
    joined_rows_clear(&sums->busiest.rows);
    sums->busiest = (struct sums){ 0 };
    for (uint32_t function = 0; function < profile->functions->len; function++)
        if (by_function[function])
            sums_add(&sums->busiest, 1,
                     NUMBERS(numbers->functions[function], by_function[function]));
}

void team_sums_add_period(struct period *period, const struct selection *range,
                          const struct renumbering *numbers, guint first)
{
    const struct profile *profile = range->profile;
    FOR_EACH_ROW (i, range, ROWS_REGIONS) {
        const struct region_row *row = profile_region_row(profile, i);
        uint64_t *figures =
            sums_values(&period->of[RECORD_REGIONS], N_REGION_FIGURES,
                        NUMBERS(numbers->nodes[row->node], numbers->lanes[row->lane],
                                numbers->functions[row->body], row->is_nested, row->thread));
        for (size_t figure = 0; figure < N_REGION_FIGURES; figure++)
            figures[figure] += row->figures[figure];
    }
    struct sums *work = &period->of[RECORD_PROCESS_WORK];
    if (!profile_is_merged(profile)) {
        struct work_split split = work_split_of(range, ALL_THREADS, NULL);
        sums_add(work, 1, NUMBERS(first, split.n_instructions, split.n_waiting));
        return;
    }
    FOR_EACH_ROW (i, range, ROWS_PROCESS_WORK) {
        const struct process_work_row *row = profile_process_work_row(profile, i);
        sums_add(work, 1, NUMBERS(first + row->process, row->n_instructions, row->n_waiting));
    }
}

static void write_rows(const struct sums *sums, enum record_kind kind, struct segment *out)
{
    struct encoder *record = record_next(out, kind);
    for (guint i = 0; sums_row(sums, i); i++)
        encode_numbers(record, sums_row(sums, i), sums->n_columns);
}

void team_sums_write(const struct team_sums *sums, struct segment *out)
{
    write_rows(&sums->ranks, RECORD_RANKS, out);
    write_rows(&sums->busiest, RECORD_BUSIEST, out);
}

void team_sums_write_period(const struct period *period, struct segment *out)
{
    sums_write(period->of, RECORD_REGIONS, out);
    sums_write(period->of, RECORD_PROCESS_WORK, out);
}
