/* Finds the live blocks that hold the same bytes as another one. */
#pragma once

#include "core/record/segment.h"

/* The result goes out with the next save. A second call at the same moment does nothing. */
void duplicates_scan(void);
void duplicates_save(struct segment *out);
void duplicates_forget(void);
