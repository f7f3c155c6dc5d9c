/* The shared lines and the locks of all merged processes in a period. */
#include "shell/merge/period.h"

/* A datum as keys, with a quark for its symbol. */
enum {
    DATUM_SYMBOL = 3,
    N_DATUM_KEYS = 5
};

/* Where the fields of a shared row are among its sums. */
enum {
    AT_IS_FOLDED = N_DATUM_KEYS,
    AT_SUBJECT,
    AT_THREAD,
    AT_CODE,
    AT_PART = AT_CODE + 3,
    AT_START = AT_PART + N_DATUM_KEYS,
    AT_AMOUNTS = AT_START + 2,
};

static uint32_t renumbered(const struct datum *datum, const struct renumbering *numbers)
{
    return datum->kind == HOME_OTHER    ? 0
           : datum->kind == HOME_GLOBAL ? numbers->objects[datum->number]
           : datum->kind == HOME_HEAP   ? numbers->nodes[datum->number]
                                        : numbers->functions[datum->number];
}

#define DATUM_KEYS(datum, numbers)                             \
    (datum).kind, renumbered(&(datum), numbers), (datum).base, \
        g_quark_from_string((datum).symbol),                   \
        (datum).offset < 0 ? 2 * (uint64_t) ~(datum).offset + 1 : 2 * (uint64_t)(datum).offset

static void add_shared(struct sums *sums, const struct shared_row *row,
                       const struct renumbering *numbers)
{
    bool is_code = row->subject == SHARED_READER || row->subject == SHARED_WRITER;
    sums_add(sums, AT_AMOUNTS,
             NUMBERS(DATUM_KEYS(row->line, numbers), row->is_folded, row->subject, row->thread,
                     is_code ? numbers->functions[row->code.function] : 0,
                     is_code ? numbers->objects[row->code.object] : 0, row->code.offset,
                     DATUM_KEYS(row->part, numbers), row->start_in_line, row->size_bytes,
                     row->amounts[0], row->amounts[1]));
}

void period_add_contention(struct period *period, const struct selection *range,
                           const struct renumbering *numbers)
{
    FOR_EACH_ROW (i, range, ROWS_SHARED)
        add_shared(&period->of[RECORD_SHARED_LINES], profile_shared_row(range->profile, i),
                   numbers);
    FOR_EACH_ROW (i, range, ROWS_LOCKS) {
        const struct lock_row *row = profile_lock_row(range->profile, i);
        uint64_t *figures =
            sums_values(&period->of[RECORD_LOCKS], N_LOCK_FIGURES,
                        NUMBERS(DATUM_KEYS(row->lock, numbers), row->kind,
                                numbers->nodes[row->node], numbers->lanes[row->lane]));
        for (enum lock_figure figure = 0; figure < N_LOCK_FIGURES; figure++)
            figures[figure] += row->figures[figure];
    }
}

static void encode_datum(struct encoder *out, const uint64_t *keys)
{
    encode_numbers(out, keys, DATUM_SYMBOL);
    encode_string(out, g_quark_to_string((GQuark)keys[DATUM_SYMBOL]));
    encode_number(out, keys[DATUM_SYMBOL + 1]);
}

static void encode_shared(struct encoder *out, const uint64_t *row)
{
    encode_datum(out, row);
    encode_numbers(out, &row[AT_IS_FOLDED], row[AT_SUBJECT] == SHARED_LINE ? 2 : 3);
    if (row[AT_SUBJECT] == SHARED_PART) {
        encode_datum(out, &row[AT_PART]);
        encode_numbers(out, &row[AT_START], 2);
    }
    if (row[AT_SUBJECT] == SHARED_READER || row[AT_SUBJECT] == SHARED_WRITER)
        encode_numbers(out, &row[AT_CODE], 3);
    else
        encode_numbers(out, &row[AT_AMOUNTS], 2);
}

void period_write_contention(const struct period *period, struct segment *out)
{
    const uint64_t *row = NULL;
    for (guint i = 0; (row = sums_row(&period->of[RECORD_SHARED_LINES], i)); i++)
        encode_shared(i ? &out->bytes : record_next(out, RECORD_SHARED_LINES), row);
    const struct sums *locks = &period->of[RECORD_LOCKS];
    for (guint i = 0; (row = sums_row(locks, i)); i++) {
        encode_datum(i ? &out->bytes : record_next(out, RECORD_LOCKS), row);
        encode_numbers(&out->bytes, row + N_DATUM_KEYS, locks->n_columns - N_DATUM_KEYS);
    }
}
