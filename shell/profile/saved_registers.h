/* Where a function keeps its callers' registers, from the tables for unwinding.
 * Registers have DWARF's numbers. */
#pragma once

#include "shell/profile/profile.h"

enum {
    NO_REGISTER = -1
};

/* The one that is saved this far below the start of the frame, at that code. */
int saved_registers_at(const struct profile *profile, const struct code *code,
                       uint64_t depth_bytes);
/* Whether it is known to hold there what it held in the caller. */
bool saved_registers_is_callers(const struct profile *profile, const struct code *code, int number);
/* How far below the start of the frame a register points; false unless the frame is reckoned from
 * that one. */
bool saved_registers_depth_of(const struct profile *profile, const struct code *code, int number,
                              uint64_t *depth_bytes);
/* `name` is Valgrind's. */
int saved_registers_number(const struct profile *profile, const char *name);
