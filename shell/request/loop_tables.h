/* Loops and pairs of calls as tables, with what to write or what is in the way. The caller owns
 * each new one. */
#pragma once

#include "shell/request/loop_advice.h"
#include "shell/request/serial_pairs.h"

/* clang-format off */
#define PLACE_COLUMNS(in) \
    { in "function", NULL, COLUMN_TEXT }, { in "file", NULL, COLUMN_TEXT }, \
    { in "line", NULL, COLUMN_NUMBER, .if_zero = ZERO_NULL }
/* clang-format on */

struct advice_layout {
    /* The instructions of the whole program. */
    uint64_t total;
    /* Else the rows are of one function. */
    bool is_of_program;
    /* The rest are left out. */
    guint n_rows;
    /* For people, in each row. */
    guint max_blockers;
    /* Else people read sentences, which leave a directive the whole width. */
    bool is_grid;
};

/* For the whole program's loops: those that could run in parallel, and the others. */
extern const char *const loop_table_titles[2];

/* Of struct loop_advice. */
struct table *loop_table(const char *key, const GArray *loops, const struct advice_layout *layout);
/* Of struct serial_pair. */
struct table *serial_pair_table(const struct profile *profile, const GArray *pairs,
                                const struct advice_layout *layout);
