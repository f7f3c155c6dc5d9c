/* VEX optimises each block alone, so it saves the flags and the program counter for every exit.
 * Most of those writes are never read, and they are a fifth of the code that runs. */
#pragma once

#include "core/valgrind/api.h"

/* Turns them into no-ops, unless exact registers were asked for. A fault sees no difference. */
void pruning_drop_dead_writes(IRSB *in, Addr address);
