/* Changing engines costs as much as dozens of instructions under VEX. So where copied code is again
 * and again entered only to come to x87 code, VEX keeps the integer instructions at the entry. */
#pragma once

#include "core/valgrind/api.h"

/* Copied code ran that many instructions, and left at `exit`. */
void short_stays_note(Addr entry, uint64_t n_instructions, Addr exit);
/* How many instructions VEX is to run from there, though they could be copied. Mostly 0. */
Int short_stays_count_for_vex(Addr entry);
