/* Counts an access by way of its block, which always works. */
#pragma once

#include "tools/accesses/counters.h"

void slow_path_count(Addr address, UWord size_bytes, enum access_kind kind);
/* One access to each, outside the allocator. False unless they are all in one block. */
bool slow_path_count_elements(Addr address, UWord element_bytes, UWord n_elements,
                              enum access_kind kind);
/* For generated code: also opens the fast path for the next ones, where it can. */
void slow_path_count_and_open(Addr address, UWord size_bytes, enum access_kind kind);
