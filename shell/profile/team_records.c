/* Reads the records that give the rows of team_rows.h. */
#include "shell/profile/record_reader.h"

static void read_region(struct record_reader *reader, struct cursor *in)
{
    const struct profile *profile = reader->profile;
    struct region_row row = { .node = cursor_index(in, profile->nodes->len) };
    row.lane = cursor_index(in, profile->lanes->len);
    row.body = cursor_index(in, profile->functions->len);
    row.is_nested = cursor_index(in, 2);
    row.thread = cursor_index(in, ALL_THREADS);
    for (size_t i = 0; i < N_REGION_FIGURES; i++)
        row.figures[i] = cursor_number(in);
    records_keep(profile->rows[ROWS_REGIONS], &row, in);
}

static void read_rank(struct record_reader *reader, struct cursor *in)
{
    struct rank_row row = { .process = cursor_index(in, MAX(reader->profile->processes->len, 1)) };
    row.rank = cursor_index(in, UINT32_MAX);
    records_keep(reader->profile->rows[ROWS_RANKS], &row, in);
}

static void read_process_work(struct record_reader *reader, struct cursor *in)
{
    struct process_work_row row = { .process = cursor_index(in, reader->profile->processes->len) };
    CURSOR_NUMBERS(in, &row.n_instructions, &row.n_waiting);
    if (row.n_waiting > row.n_instructions)
        cursor_reject(in);
    records_keep(reader->profile->rows[ROWS_PROCESS_WORK], &row, in);
}

static void read_busiest(struct record_reader *reader, struct cursor *in)
{
    struct busiest_row row = { .function = cursor_index(in, reader->profile->functions->len) };
    row.work = cursor_number(in);
    records_keep(reader->profile->rows[ROWS_BUSIEST], &row, in);
}

const record_syntaxes team_records = {
    [RECORD_REGIONS] = { read_region, true },
    [RECORD_RANKS] = { read_rank, true },
    [RECORD_PROCESS_WORK] = { read_process_work, true },
    [RECORD_BUSIEST] = { read_busiest, true },
};
