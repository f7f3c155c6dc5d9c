/* Counts system calls, and the time that passes in them. */
#pragma once

#include "core/analysis.h"

extern const struct analysis syscalls_analysis;
