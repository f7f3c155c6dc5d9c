/* An instruction that VEX cannot decode is copied even while an analysis needs VEX. */
#pragma once

#include "core/valgrind/api.h"

/* Says in a note that those analyses, or a watchpoint, miss the instruction there. */
void blind_spots_note(Addr address);
