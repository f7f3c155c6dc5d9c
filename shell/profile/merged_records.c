/* Reads the records that give the rows of merged_rows.h. */
#include "shell/profile/record_reader.h"

static void read_process_row(struct record_reader *reader, struct cursor *in)
{
    struct process_row row = { .file = cursor_interned(in) };
    row.program = cursor_interned(in);
    row.command = cursor_interned(in);
    row.pid = cursor_index(in, UINT32_MAX);
    row.parent_pid = cursor_index(in, UINT32_MAX);
    row.end = cursor_index(in, END_UNTRACED_EXEC + 1);
    row.exit_status = (int)cursor_index(in, INT32_MAX);
    for (size_t i = 0; i < N_PROCESS_FIGURES; i++)
        row.figures[i] = cursor_number(in);
    row.meters = meter_amounts_new();
    if (!records_keep(reader->profile->processes, &row, in))
        process_row_clear(&row);
}

static struct extremes read_extremes(const struct profile *profile, struct cursor *in)
{
    struct extremes extremes = { .least = cursor_number(in) };
    extremes.most = cursor_number(in);
    extremes.busiest = cursor_index(in, profile->processes->len);
    return extremes;
}

static void read_spread(struct record_reader *reader, struct cursor *in)
{
    const struct profile *profile = reader->profile;
    struct spread_row row = { .function = cursor_index(in, profile->functions->len) };
    row.n_processes = cursor_index(in, profile->processes->len + 1);
    row.self = read_extremes(profile, in);
    row.inclusive = read_extremes(profile, in);
    records_keep(profile->spreads, &row, in);
}

static void read_remark(struct record_reader *reader, struct cursor *in)
{
    g_ptr_array_add(reader->profile->remarks, cursor_string(in));
}

static void read_verdict(struct record_reader *reader, struct cursor *in)
{
    struct verdict_row row = { cursor_index(in, reader->profile->functions->len) };
    row.bytes = records_lasting_bytes(reader, in);
    records_keep(reader->profile->rows[ROWS_DEP_VERDICTS], &row, in);
}

const record_syntaxes merged_records = {
    [RECORD_PROCESSES] = { read_process_row, true },
    [RECORD_SPREADS] = { read_spread, true },
    [RECORD_REMARKS] = { read_remark, true },
    [RECORD_DEP_VERDICTS] = { read_verdict, true },
};
