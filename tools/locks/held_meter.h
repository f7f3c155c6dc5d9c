/* A thread that holds a lock runs in a lane of its own, so calls and blocks cost no more than ever.
 * METER_HELD is what those lanes have counted. */
#pragma once

#include "core/record/segment.h"
#include "core/record/slice.h"

/* The module's hooks. */
void held_meter_before_seal(void);
void held_meter_save(struct segment *out);
void held_meter_slice(struct slice_draft *draft);
