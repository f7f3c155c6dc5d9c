/* Reads the records that give the rows of memory_rows.h. */
#include "shell/profile/scan_records.h"

enum {
    MAX_MAP_BYTES = 64 << 20
};

static void read_coverage(struct record_reader *reader, struct cursor *in)
{
    const char *analysis = cursor_interned(in);
    uint64_t n_instructions = cursor_number(in);
    if (g_strcmp0(analysis, "accesses") == 0)
        reader->moment->n_with_accesses += n_instructions;
    else if (g_strcmp0(analysis, "deps") == 0)
        reader->moment->deps.n_switched_on += n_instructions;
    if (n_instructions)
        records_keep(reader->profile->rows[ROWS_COVERAGE],
                     &(struct coverage_row){ analysis, n_instructions }, in);
}

static void read_site_figure(struct record_reader *reader, struct cursor *in)
{
    struct figure_row row = { .site = records_heap_site(reader, in) };
    row.figure = cursor_index(in, UINT32_MAX);
    row.value = cursor_number(in);
    bool is_of_live = row.figure >= FIGURE_FIRST_OF_LIVE && row.figure < N_SITE_FIGURES;
    records_keep(reader->profile->rows[is_of_live ? ROWS_LIVE_WASTE : ROWS_FIGURES], &row, in);
}

static void read_heap_settings(struct record_reader *reader, struct cursor *in)
{
    reader->profile->has_pages_as_heap = cursor_number(in) != 0;
    g_ptr_array_set_size(reader->profile->wrappers, 0);
    while (cursor_has_more(in))
        g_ptr_array_add(reader->profile->wrappers, cursor_string(in));
}

static void read_access_limit(struct record_reader *reader, struct cursor *in)
{
    reader->profile->head_bytes = cursor_index(in, MAX_MAP_BYTES + 1);
}

static void read_traffic(struct record_reader *reader, struct cursor *in)
{
    struct access_row row = { .site = records_heap_site(reader, in) };
    row.lane = cursor_index(in, reader->profile->lanes->len);
    CURSOR_NUMBERS(in, &row.traffic.n_reads, &row.traffic.read_bytes, &row.traffic.n_writes,
                   &row.traffic.written_bytes);
    row.element_bytes = cursor_index(in, MAX_MAP_BYTES + 1);
    row.head = cursor_bytes(in);
    row.folded = cursor_bytes(in);
    records_keep(reader->profile->rows[reader->kind == RECORD_MISSES ? ROWS_MISSES : ROWS_ACCESSES],
                 &row, in);
}

static GArray *renew(GArray **table, guint row_bytes)
{
    if (*table)
        g_array_unref(*table);
    return *table = g_array_new(FALSE, FALSE, row_bytes);
}

/* The first that ends at or after `time`, or else the one that is being read. */
static uint32_t segment_at(const struct profile *profile, uint64_t time)
{
    guint n_before = 0;
    for (guint end = profile_now(profile); n_before < end;) {
        guint middle = n_before + (end - n_before) / 2;
        if (profile_moment(profile, middle + 1)->clock < time)
            n_before = middle + 1;
        else
            end = middle;
    }
    return n_before;
}

static void read_leaks(struct record_reader *reader, struct cursor *in)
{
    struct memory_answers *answers = &reader->profile->answers;
    GArray *rows = renew(&answers->leaks, sizeof(struct leak_row));
    answers->scan_clock = cursor_number(in);
    while (cursor_has_more(in)) {
        struct leak_row row = { .site = records_heap_site(reader, in) };
        row.kind = cursor_index(in, N_LEAK_KINDS);
        if (reader->version == 1)
            row.born_segment = cursor_index(in, UINT32_MAX);
        else
            row.born_segment = segment_at(reader->profile, row.born_clock = cursor_number(in));
        CURSOR_NUMBERS(in, &row.bytes, &row.blocks);
        records_keep(rows, &row, in);
    }
}

static void read_who(struct record_reader *reader, struct cursor *in)
{
    struct memory_answers *answers = &reader->profile->answers;
    guint n_nodes = reader->profile->nodes->len;
    GArray *rows = renew(&answers->referrers, sizeof(struct referrer));
    CURSOR_NUMBERS(in, &answers->asked_address, &answers->block_address, &answers->block_bytes);
    answers->block_node = cursor_index(in, n_nodes);
    CURSOR_NUMBERS(in, &answers->block_age, &answers->n_referrers);
    if (in->is_bad)
        answers->block_address = 0;
    while (cursor_has_more(in)) {
        struct referrer row = { .holder = cursor_index(in, N_HOLDER_KINDS) };
        CURSOR_NUMBERS(in, &row.address, &row.value);
        row.number = cursor_index(in, row.holder == HOLDER_BLOCK ? n_nodes : UINT32_MAX);
        row.offset = cursor_number(in);
        row.name = cursor_interned(in);
        records_keep(rows, &row, in);
    }
}

static void read_stack_depth(struct record_reader *reader, struct cursor *in)
{
    struct stack_depth_row row = { .thread = cursor_index(in, UINT32_MAX) };
    row.size_bytes = cursor_number(in);
    records_keep(reader->profile->rows[ROWS_STACK_DEPTHS], &row, in);
}

const record_syntaxes memory_records = {
    [RECORD_COVERAGE] = { read_coverage, true },
    [RECORD_SITE_FIGURES] = { read_site_figure, true },
    [RECORD_HEAP_SETTINGS] = { read_heap_settings, false },
    [RECORD_ACCESS_LIMIT] = { read_access_limit, false },
    [RECORD_ACCESSES] = { read_traffic, true },
    [RECORD_MISSES] = { read_traffic, true },
    [RECORD_LEAKS] = { read_leaks, false },
    [RECORD_WHO] = { read_who, false },
    [RECORD_STACK_DEPTHS] = { read_stack_depth, true },
    [RECORD_SUPPRESSIONS] = { scan_records_read_suppressions, true },
    [RECORD_TAIL_CALLS] = { scan_records_read_tail_calls, false },
    [RECORD_OWNERS] = { scan_records_read_owners, false },
    [RECORD_DUPLICATES] = { scan_records_read_duplicates, false },
    [RECORD_RESIDENT] = { scan_records_read_resident, false },
};
