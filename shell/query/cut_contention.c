/* Cuts shared lines and locks. Slices know nothing of them, so they follow the time. */
#include "shell/query/cutter.h"

#include <string.h>

typedef uint64_t shares_by_part[MAX_SEGMENT_SLICES];

static void divide(const struct cutter *cutter, const uint64_t *amounts, size_t n_amounts,
                   shares_by_part *shares)
{
    for (size_t i = 0; i < n_amounts; i++)
        cutter_share(cutter, amounts[i], cutter->lengths, 0, shares[i]);
    FOR_EACH_PART (p, cutter)
        cutter->parts[p].moment.n_other_estimates++;
}

void cut_contention(struct cutter *cutter)
{
    shares_by_part shares[N_LOCK_FIGURES];
    FOR_EACH_UNCUT (struct shared_row, row, cutter, ROWS_SHARED) {
        divide(cutter, row.amounts, G_N_ELEMENTS(row.amounts), shares);
        FOR_EACH_PART (p, cutter) {
            for (size_t i = 0; i < G_N_ELEMENTS(row.amounts); i++)
                row.amounts[i] = shares[i][p];
            cutter_put(cutter, p, ROWS_SHARED, &row);
        }
    }
    FOR_EACH_UNCUT (struct lock_row, row, cutter, ROWS_LOCKS) {
        divide(cutter, row.figures, N_LOCK_FIGURES, shares);
        memset(shares[LOCK_INSTANCES], 0, sizeof *shares);
        shares[LOCK_INSTANCES][0] = row.figures[LOCK_INSTANCES];
        FOR_EACH_PART (p, cutter) {
            for (size_t i = 0; i < N_LOCK_FIGURES; i++)
                row.figures[i] = shares[i][p];
            cutter_put(cutter, p, ROWS_LOCKS, &row);
        }
    }
}
