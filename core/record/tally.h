/* Running totals of caps that were hit and oddities that were seen. Reports show them. */
#pragma once

#include "core/record/segment.h"

void tally_add(enum tally_kind kind);
void tally_save(struct segment *out);
