/* Cuts the rows of regions, which slices do not have. */
#include "shell/query/cutter.h"

/* A region runs while its body does. */
void cut_regions(struct cutter *cutter)
{
    FOR_EACH_UNCUT (struct region_row, row, cutter, ROWS_REGIONS) {
        uint64_t shares[N_REGION_FIGURES][MAX_SEGMENT_SLICES];
        const uint64_t *weights = cutter_of_function(cutter, cutter->by_function, row.body);
        bool is_exact = true;
        for (size_t i = 0; i < N_REGION_FIGURES; i++)
            is_exact &= cutter_share(cutter, row.figures[i], weights, row.node, shares[i]);
        FOR_EACH_PART (p, cutter) {
            uint64_t any = 0;
            for (size_t i = 0; i < N_REGION_FIGURES; i++)
                any |= row.figures[i] = shares[i][p];
            if (any)
                cutter_put(cutter, p, ROWS_REGIONS, &row);
            cutter->parts[p].moment.n_other_estimates += any && !is_exact;
        }
    }
}
