/* The shapes of the three caches: from the options, or else those of this CPU. */
#pragma once

#include "core/format.h"
#include "tools/machine/cache.h"

/* As a `struct tool_option` takes a value. */
const char *geometry_choose(enum cache_level level, const char *value);
struct geometry geometry_of(enum cache_level level);
