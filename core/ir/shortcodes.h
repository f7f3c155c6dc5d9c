/* Machine code of our own for counting.c's additions, on x86-64. VEX never adds to memory in one
 * instruction, and takes ten for a block where three to six will do. */
#pragma once

#include "core/valgrind/api.h"

enum shortcode {
    SHORTCODE_BLOCK,
    SHORTCODE_OPEN_BLOCK,
    SHORTCODE_PROGRESS,
    SHORTCODE_CLOSING_PROGRESS,
};

/* False if the caller must say it in IR: on another CPU, or with a VEX that encodes otherwise. */
bool shortcodes_add(IRSB *out, enum shortcode shortcode, uint32_t operand);
