/* Every analysis. Of two that watch one function, the earlier hears of its call first, so those
 * that choose the lane come before those that count in it. */
#include "core/analysis.h"
#include "tools/events/events.h"
#include "tools/events/gates.h"
#include "tools/events/requests.h"
#include "tools/heap/heap.h"
#include "tools/stops/stops.h"

const struct analysis *const analyses[] = {
    &gates_analysis, &events_analysis, &requests_analysis, &heap_analysis, &stops_analysis, NULL,
};
