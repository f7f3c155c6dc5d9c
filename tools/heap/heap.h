/* The heap analysis. It watches the program's own allocator at entry and return. */
#pragma once

#include "core/analysis.h"

extern const struct analysis heap_analysis;
