/* The dependences of a merged profile. Flows and figures add up, and loops keep their verdicts. */
#pragma once

#include "shell/merge/tables.h"
#include "shell/query/selection.h"

struct dep_sums *dep_sums_new(void);
void dep_sums_free(struct dep_sums *sums);

/* Before the periods of each profile. */
void dep_sums_define(struct dep_sums *sums, const struct profile *profile,
                     const struct renumbering *numbers);
/* `number` is that of a period. */
void dep_sums_add(struct dep_sums *sums, guint number, const struct selection *range,
                  const struct renumbering *numbers);

/* The first period has the definitions too. */
void dep_sums_write(const struct dep_sums *sums, guint number, struct segment *out);
