/* Function bounds from .eh_frame, which stripping leaves in place. */
#pragma once

#include "core/base/platform.h"

struct unwind_range {
    uintptr_t start;
    uintptr_t size_bytes;
    /* A frame is already set up at its first instruction, as in a function's cold part. */
    bool starts_mid_frame;
};

/* Visits each range of the section that was linked at `address`. Damage ends the walk. */
void unwind_table_walk(const uint8_t *section, size_t size_bytes, uintptr_t address,
                       void (*visit)(void *context, const struct unwind_range *range),
                       void *context);
