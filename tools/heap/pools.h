/* Blocks that the program announces: VALGRIND_MALLOCLIKE_BLOCK and the mempool requests. */
#pragma once

#include "core/analysis.h"

extern const struct analysis pools_analysis;
