/* VEX optimises each block alone, so it saves the flags and the program counter for every exit.
 * Many of those writes are never read, nor are the operands that an operation on the flags lacks.
 */
#pragma once

#include "core/valgrind/api.h"

/* Turns them into no-ops, unless exact registers were asked for. A fault sees no difference. */
void pruning_drop_dead_writes(IRSB *in, Addr address);
