/* Mends VEX's `rep`. It lowers the count before the turn's accesses, so if one of those faults and
 * a handler lets it run again, the instruction ends a turn early. And it runs `rep lods` once. */
#pragma once

#include "core/valgrind/api.h"

/* How many of those instructions VEX may take, so that a `rep lods` is alone in its block. */
Int repeats_limit_block(Addr address, Int n_instructions);
/* For a block that was limited so. */
IRSB *repeats_mend(IRSB *block);
