/* Running totals of caps that were hit and oddities that were seen. Reports show them. */
#pragma once

#include "core/record/segment.h"
#include "core/record/slice.h"

void tally_add(enum tally_kind kind);
void tally_save(struct segment *out);
void tally_slice(struct slice_draft *draft);
