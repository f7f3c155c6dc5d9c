/* A table as the printable texts that people see, for a renderer to lay out. Names are still
 * marked. */
#pragma once

#include "shell/render/table.h"

struct grid_column {
    bool is_left;
    bool is_dispensable;
    bool is_further_metric;
    /* The heading, and then one for each row. */
    GPtrArray *texts;
    const struct column *source;
};

/* Of struct grid_column, without those that are blank throughout. */
GArray *grid_new(const struct table *table);
/* The table's sentence about one row; for the caller to free. */
char *grid_sentence(const struct table *table, guint place);
