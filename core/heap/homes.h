/* Where a datum lives, in terms that outlast the run: a global, a site's block or a call's frame.
 */
#pragma once

#include "core/base/encoder.h"
#include "core/format.h"
#include "core/valgrind/api.h"

/* Equal ones have equal bytes. doc/format.md has what the fields mean for each kind. */
struct home {
    uint32_t kind;
    uint32_t number;
    Addr base;
    /* NULL unless it is a global. */
    const char *name;
};

/* One block, frame or variable. */
struct residence {
    struct home home;
    /* Offsets count from here. For a frame that is its upper end. */
    Addr start;
    /* The block's number and birth; or the frame's depth and its thread's id. */
    uint32_t index;
    uint64_t stamp;
};

struct residence homes_find(Addr address);
/* False once the block is freed or the call has returned. */
bool homes_still_stands(const struct residence *residence);

static inline bool home_equals(const struct home *a, const struct home *b)
{
    return a->kind == b->kind && a->number == b->number && a->base == b->base;
}

/* The home, and a signed offset in it. */
void homes_encode(struct encoder *out, const struct home *home, Word offset);
