/* The table of functions that `top` and `summary` show. */
#pragma once

#include "shell/report/extras.h"

enum function_column {
    COLUMN_SELF,
    COLUMN_INCLUSIVE,
    COLUMN_CALLS,
    COLUMN_PER_CALL,
    COLUMN_NAME,
};

/* The functions that have any cost, without the pseudo-functions. */
GArray *function_table_rank(const struct profile *profile, const struct costs *costs,
                            enum function_column column);
/* The flagged functions, by inclusive cost. */
GArray *function_table_choose(const struct profile *profile, const struct costs *costs,
                              const bool *functions);

void function_table_add_json(struct report *report, const struct costs *costs,
                             const GArray *ranking, guint n_shown);
/* The extras are inclusive where the rows are ranked that way. */
void function_table_print(const struct report *report, const struct costs *costs,
                          const GArray *ranking, guint n_shown, enum function_column column);

/* The inclusive cost, with >= if it is a lower bound. */
struct figure function_table_inclusive(const struct costs *costs, uint32_t function,
                                       uint64_t value);
