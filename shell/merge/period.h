/* One segment of a merged profile: what all its processes did between the same two marks. */
#pragma once

#include "shell/merge/tables.h"
#include "shell/query/selection.h"

struct period *period_new(void);
void period_free(struct period *period);

/* Adds a range of one profile. */
void period_add_costs(struct period *period, const struct selection *range,
                      const struct renumbering *numbers);
void period_add_heap(struct period *period, const struct selection *range,
                     const struct renumbering *numbers);

void period_write(struct period *period, const struct tables *tables, struct segment *out);
