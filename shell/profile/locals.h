/* Where the compiler has put a function's variables, from DWARF. */
#pragma once

#include "shell/profile/profile.h"

/* The variable that lies this far below the start of the function's frame; NULL if unknown. */
const char *locals_name(const struct profile *profile, uint32_t function, uint64_t depth_bytes);
/* The line that declares it; 0 if unknown. */
int locals_line(const struct profile *profile, uint32_t function, uint64_t depth_bytes);
/* False also where nothing says so. */
bool locals_are_optimised(const struct profile *profile, uint32_t function);
