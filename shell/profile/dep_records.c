/* Reads the records that give the rows of dep_rows.h. */
#include "shell/profile/record_reader.h"

static void read_dep_statement(struct record_reader *reader, struct cursor *in)
{
    struct dep_statement row = { records_code(reader->profile, in) };
    row.has_line = cursor_number(in) != 0;
    records_define(reader, reader->profile->dep_statements, &row, in);
}

static void read_dep_global(struct record_reader *reader, struct cursor *in)
{
    records_define_name(reader, reader->profile->dep_globals, in);
}

static void read_dep_loop(struct record_reader *reader, struct cursor *in)
{
    guint n_statements = reader->profile->dep_statements->len;
    struct dep_loop row = { cursor_index(in, n_statements) };
    row.closing = cursor_index(in, n_statements);
    records_define(reader, reader->profile->dep_loops, &row, in);
}

static void read_dep_graph(struct record_reader *reader, struct cursor *in)
{
    struct dep_graph row = { records_code(reader->profile, in) };
    row.blocks = records_lasting_bytes(reader, in);
    records_define(reader, reader->profile->dep_graphs, &row, in);
}

static void read_dep_sighting(struct record_reader *reader, struct cursor *in)
{
    const struct profile *profile = reader->profile;
    guint n_graphs = profile->dep_graphs->len;
    guint n_loops = profile->dep_loops->len;
    guint n_statements = profile->dep_statements->len;
    const uint32_t any = UINT32_MAX;
    const uint32_t limits[N_SIGHTING_KINDS][SIGHTING_NUMBERS] = {
        [SIGHTING_UNIT] = { MAX_UNITS, any, any, any, any },
        [SIGHTING_EDGE] = { n_graphs, any, any, any, any },
        [SIGHTING_CALLEE] = { n_graphs, any, profile->functions->len, any, any },
        [SIGHTING_SYSTEM_CALL] = { n_loops, n_statements, any, any, any },
        [SIGHTING_UNWINDING] = { n_loops, n_statements, any, any, any },
        [SIGHTING_PEEK] = { n_loops, n_statements, any, n_statements, any },
    };
    struct dep_sighting row = { cursor_index(in, N_SIGHTING_KINDS) };
    for (int i = 0; i < SIGHTING_NUMBERS; i++)
        row.numbers[i] = cursor_index(in, limits[row.kind][i]);
    records_define(reader, profile->dep_sightings, &row, in);
}

static void read_dep_flow(struct record_reader *reader, struct cursor *in)
{
    const struct profile *profile = reader->profile;
    guint n_statements = profile->dep_statements->len;
    struct flow_row row = { .thread = cursor_index(in, UINT32_MAX) };
    row.kind = cursor_index(in, N_DEP_KINDS);
    row.flags = cursor_index(in, UINT32_MAX);
    guint n_ends = row.flags & FLOW_OF_EVENTS ? 2 * profile->event_names->len + 1 : n_statements;
    row.from = cursor_index(in, n_ends);
    row.to = cursor_index(in, n_ends);
    row.loop = cursor_index(in, profile->dep_loops->len + 1);
    uint32_t through = cursor_index(in, UINT32_MAX);
    row.through = through % DEP_THROUGH_LIMIT;
    row.through_number = through / DEP_THROUGH_LIMIT;
    if (row.through < THROUGH_OTHER || row.through > THROUGH_STACK ||
        (row.through == THROUGH_GLOBAL && row.through_number >= profile->dep_globals->len) ||
        (row.through == THROUGH_HEAP && row.through_number >= profile->nodes->len))
        cursor_reject(in);
    row.owner = cursor_index(in, profile->functions->len);
    row.depth_bytes = (uint32_t)cursor_number(in);
    row.inner_from = cursor_index(in, n_statements);
    row.inner_to = cursor_index(in, n_statements);
    CURSOR_NUMBERS(in, &row.count, &row.n_repeats);
    if (reader->kind == RECORD_DEP_PLACED_FLOWS) {
        row.from_bytes = cursor_index(in, UINT32_MAX);
        row.to_bytes = cursor_index(in, UINT32_MAX);
        row.distance = (uint32_t)cursor_number(in);
        row.size_bytes = cursor_index(in, UINT32_MAX);
        CURSOR_NUMBERS(in, &row.offset, &row.block_bytes);
    }
    if (row.n_repeats > row.count)
        cursor_reject(in);
    records_keep(profile->rows[ROWS_FLOWS], &row, in);
}

static void read_dep_figures(struct record_reader *reader, struct cursor *in)
{
    const struct profile *profile = reader->profile;
    struct dep_figure_row row = { .thread = cursor_index(in, UINT32_MAX) };
    row.subject = cursor_index(in, N_DEP_SUBJECTS);
    row.number = cursor_index(in, dep_records_count_subjects(profile, row.subject));
    for (int i = 0; i < N_DEP_FIGURES; i++)
        row.values[i] = cursor_number(in);
    records_keep(profile->rows[ROWS_DEP_FIGURES], &row, in);
}

static void read_dep_stop(struct record_reader *reader, struct cursor *in)
{
    struct dep_coverage *coverage = &reader->moment->deps;
    CURSOR_NUMBERS(in, &coverage->stop_clock, &coverage->limit_bytes);
    coverage->n_missed += cursor_number(in);
}

const record_syntaxes dep_records = {
    [RECORD_DEP_STATEMENTS] = { read_dep_statement, true },
    [RECORD_DEP_GLOBALS] = { read_dep_global, true },
    [RECORD_DEP_LOOPS] = { read_dep_loop, true },
    [RECORD_DEP_FLOWS] = { read_dep_flow, true },
    [RECORD_DEP_GRAPHS] = { read_dep_graph, true },
    [RECORD_DEP_SIGHTINGS] = { read_dep_sighting, true },
    [RECORD_DEP_PLACED_FLOWS] = { read_dep_flow, true },
    [RECORD_DEP_FIGURES] = { read_dep_figures, true },
    [RECORD_DEP_STOP] = { read_dep_stop, false },
};
