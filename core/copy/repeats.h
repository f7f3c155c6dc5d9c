/* VEX lowers the count of a `rep` before the turn's accesses. If one of those faults and a handler
 * lets it run again, the instruction ends a turn early. */
#pragma once

#include "core/valgrind/api.h"

/* Moves the write of %rcx behind the accesses, if the block ends in such an instruction. */
void repeats_delay_count(IRSB *block);
