/* How often a line of the cache could change hands. The tool and the host reckon alike. */
#pragma once

#include "core/base/platform.h"

/* One thread's accesses to a line, or all threads'. */
struct line_use {
    uint64_t n_reads;
    uint64_t n_writes;
};

/* How often that thread could have to fetch the line: for any access after another's write, or for
 * a write after another's access. `all` includes `own`. */
static inline uint64_t transfers_to(struct line_use own, struct line_use all)
{
    uint64_t n_own = own.n_reads + own.n_writes;
    uint64_t n_other_writes = all.n_writes - own.n_writes;
    uint64_t n_others = all.n_reads - own.n_reads + n_other_writes;
    uint64_t after_writes = n_own < n_other_writes ? n_own : n_other_writes;
    uint64_t for_writes = own.n_writes < n_others ? own.n_writes : n_others;
    return after_writes > for_writes ? after_writes : for_writes;
}
