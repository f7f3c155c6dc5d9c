#include "core/heap/curve.h"

void curve_restart(struct curve *curve, uint64_t clock)
{
    curve->start_clock = clock;
    curve->width_log2 = 0;
    for (size_t i = 0; i < CURVE_SPANS; i++)
        curve->spans[i].is_used = false;
}

static void extend(struct curve_span *span, struct curve_point highest, struct curve_point last)
{
    if (!span->is_used || highest.live_bytes > span->highest.live_bytes)
        span->highest = highest;
    span->last = last;
    span->is_used = true;
}

static __attribute__((noinline)) void widen(struct curve *curve)
{
    curve->width_log2++;
    for (size_t i = 1; i < CURVE_SPANS; i++) {
        struct curve_span *span = &curve->spans[i];
        if (span->is_used)
            extend(&curve->spans[i / 2], span->highest, span->last);
        span->is_used = false;
    }
}

void curve_add(struct curve *curve, struct curve_point point)
{
    uint64_t elapsed = point.clock - curve->start_clock;
    while (RARELY_TRUE(elapsed >> curve->width_log2 >= CURVE_SPANS))
        widen(curve);
    extend(&curve->spans[elapsed >> curve->width_log2], point, point);
}
