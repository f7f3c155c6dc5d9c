/* What each block adds to the program's code: its instructions to the clock, and one to its
 * counter. A counter in a loop also *ticks* every 65,536th time, so that time slices end; or
 * with `ticks_often`, every 256th. */
#pragma once

#include "core/copy/pieces.h"
#include "core/x86/assemble.h"

void ticks_init(void);

/* For the base of %gs. */
Addr ticks_base_of(const uint64_t *counters);
struct x86_operand ticks_counter(uint32_t block);
struct x86_operand ticks_number(uint8_t value);

void ticks_put_clock(uint8_t **at, uint8_t n_instructions);
/* In the hot zone. `state` is that after it. Unless it may change the flags, it begins a piece. */
void ticks_put_count(uint32_t block, bool may_change_flags, bool ticks, struct hazard *state);
