/* Every analysis. Of two that watch one function, the earlier hears of its call first. */
#include "core/analysis.h"
#include "tools/heap/heap.h"

const struct analysis *const analyses[] = {
    &heap_analysis,
    NULL,
};
