/* Decodes x86-64 instructions. It needs nothing of Valgrind. */
#pragma once

#include "core/x86/instruction.h"

/* Reads no more than `n_readable` bytes. */
struct x86_instruction x86_decode(const uint8_t *bytes, size_t n_readable);
