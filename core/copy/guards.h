/* gdb's watchpoints in copied code. A guard compares an access's address with their windows, and
 * leaves before the instruction, which core/ir/watching.c then has VEX run.
 *
 * Comparing takes the flags, so those of the program wait in `shared.saved_flags` from a block's
 * first guard until an instruction needs them. */
#pragma once

#include "core/copy/pieces.h"
#include "core/copy/step.h"

/* Sets `is_guarded`. False if VEX must run the step. */
bool guards_plan(struct step *step);

/* Once the step has its registers. */
void guards_put(const struct step *step, struct hazard *state);
/* Before an instruction with these traits; and with none, at the end of a block. */
void guards_put_flags_back(unsigned traits, struct hazard *state);
/* The program's %rflags at a hazard that `has_saved_flags`. */
uint64_t guards_mend_flags(uint64_t flags);
