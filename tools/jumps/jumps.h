/* Counts how often each jump ran, and how often it went to each of its targets. */
#pragma once

#include "core/analysis.h"

extern const struct analysis jumps_analysis;
