/* How deep each thread's own stack gets. */
#pragma once

#include "core/analysis.h"

extern const struct analysis stack_depth_analysis;
