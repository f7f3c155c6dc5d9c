/* The macros of livegrind.h, and those of Valgrind's callgrind.h. */
#pragma once

#include "core/analysis.h"

extern const struct analysis requests_analysis;
