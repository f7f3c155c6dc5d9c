#include "shell/query/process_work.h"

struct process_work *process_work_list(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct process_work *all = g_new0(struct process_work, profile->processes->len + 1);
    struct time_tables recorded = profile_recorded_time(profile);
    FOR_EACH_ITEM (const struct rank_row, row, recorded.rows[ROWS_RANKS])
        all[row->process] = (struct process_work){ .has_rank = true, .rank = row->rank };
    FOR_EACH_ITEM (const struct process_work_row, row, recorded.rows[ROWS_PROCESS_WORK])
        all[row->process].is_known = true;
    FOR_EACH_ROW (i, selection, ROWS_PROCESS_WORK) {
        const struct process_work_row *row = profile_process_work_row(profile, i);
        all[row->process].split.n_instructions += row->n_instructions;
        all[row->process].split.n_waiting += row->n_waiting;
    }
    for (guint i = 0; i < profile->processes->len; i++)
        if (!all[i].is_known)
            all[i].split.n_instructions =
                profile_process(profile, i)->figures[PROCESS_INSTRUCTIONS];
    return all;
}
