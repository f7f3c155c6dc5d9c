/* Reads the records that give the rows of contention_rows.h. */
#include "shell/profile/record_reader.h"

enum {
    /* So that sums and differences of offsets cannot overflow. */
    MAX_OFFSET_BITS = 60
};

static struct datum read_datum(const struct profile *profile, struct cursor *in)
{
    const guint limits[N_HOME_KINDS] = { [HOME_OTHER] = 1,
                                         [HOME_GLOBAL] = profile->objects->len,
                                         [HOME_HEAP] = profile->nodes->len,
                                         [HOME_STACK] = profile->functions->len,
                                         [HOME_FUNCTION] = profile->functions->len };
    struct datum datum = { .kind = cursor_index(in, N_HOME_KINDS) };
    datum.number = cursor_index(in, limits[datum.kind]);
    datum.base = cursor_number(in);
    const char *symbol = cursor_interned(in);
    datum.symbol = symbol ? symbol : g_intern_static_string("");
    uint64_t offset = cursor_number(in);
    if (offset >> MAX_OFFSET_BITS)
        offset = cursor_reject(in);
    datum.offset = offset % 2 ? ~(int64_t)(offset / 2) : (int64_t)(offset / 2);
    return datum;
}

static void read_shared(struct record_reader *reader, struct cursor *in)
{
    struct shared_row row = { .line = read_datum(reader->profile, in) };
    row.is_folded = cursor_number(in) != 0;
    row.subject = cursor_index(in, N_SHARED_SUBJECTS);
    if (row.subject != SHARED_LINE)
        row.thread = cursor_index(in, ALL_THREADS);
    if (row.subject == SHARED_PART) {
        row.part = read_datum(reader->profile, in);
        row.start_in_line = cursor_index(in, CACHE_LINE_BYTES);
        row.size_bytes = cursor_index(in, CACHE_LINE_BYTES + 1 - row.start_in_line);
    }
    if (row.subject == SHARED_READER || row.subject == SHARED_WRITER)
        row.code = records_code(reader->profile, in);
    else
        CURSOR_NUMBERS(in, &row.amounts[0], &row.amounts[1]);
    records_keep(reader->profile->rows[ROWS_SHARED], &row, in);
}

static void read_lock(struct record_reader *reader, struct cursor *in)
{
    struct lock_row row = { .lock = read_datum(reader->profile, in) };
    row.kind = cursor_index(in, N_LOCK_KINDS);
    row.node = cursor_index(in, reader->profile->nodes->len);
    row.lane = cursor_index(in, reader->profile->lanes->len);
    for (enum lock_figure figure = 0; figure < N_LOCK_FIGURES; figure++)
        row.figures[figure] = cursor_number(in);
    records_keep(reader->profile->rows[ROWS_LOCKS], &row, in);
}

const record_syntaxes contention_records = {
    [RECORD_SHARED_LINES] = { read_shared, true },
    [RECORD_LOCKS] = { read_lock, true },
};
