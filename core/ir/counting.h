/* The additions that generated code makes in every block. Counters at absolute addresses would
 * gain under 5%, and could not be switched with the lane. */
#pragma once

#include "core/calls/running.h"

#define REGISTER_OFFSET(field) ((Int)offsetof(struct machine, ours.field))

/* Says that gdb may stop the program here, before the next block. */
void counting_allow_stop(IRSB *out);

/* Adds 1 to the block's counter. One that may fault stays open until the next progress. */
void counting_add_block(IRSB *out, uint32_t block, bool may_fault);
/* Adds to the counter of the site that entered this stub. */
void counting_add_stub(IRSB *out, uint32_t n_instructions);
/* Adds to the instructions that are not charged yet. `ip` is the current one's address. */
void counting_add_progress(IRSB *out, uint32_t n_instructions, Addr ip);
