/* VEX's translation of one instruction, made aside and only to be looked at. */
#pragma once

#include "core/valgrind/api.h"

/* Flat and simplified, as a tool gets it; NULL if VEX does not know the instruction. It lasts until
 * VEX next translates, which must not be under way. 20 bytes must be readable. */
const IRSB *lone_instruction_translate(const uint8_t *bytes);
