/* Callgrind's options that act when a function is entered or left. Its dumps are our marks. */
#pragma once

#include "core/analysis.h"

extern const struct analysis triggers_analysis;
