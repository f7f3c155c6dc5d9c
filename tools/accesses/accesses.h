/* Counts the program's reads and writes of heap blocks, by allocation site and by offset. */
#pragma once

#include "core/analysis.h"

extern const struct analysis accesses_analysis;
