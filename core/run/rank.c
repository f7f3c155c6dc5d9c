#include "core/run/rank.h"

#include "core/valgrind/api.h"

void rank_describe(struct segment *out)
{
    /* Slurm's is last, since mpirun's processes inherit that of the batch script. */
    static const char *const variables[] = { "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                             "PALS_RANKID", "SLURM_PROCID" };
    for (size_t i = 0; i < N_ITEMS(variables); i++) {
        const char *text = VG_(getenv)(variables[i]);
        HChar *end = NULL;
        Long rank = text && *text ? VG_(strtoll10)(text, &end) : -1;
        if (rank < 0 || rank >= INT32_MAX || *end)
            continue;
        struct encoder *record = segment_begin_record(out, RECORD_RANKS);
        encode_number(record, 0);
        encode_number(record, (uint64_t)rank);
        segment_end_record(out);
        return;
    }
}
