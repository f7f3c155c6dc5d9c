/* Machine code of our own on x86-64, for the few things that run in every block. VEX never adds to
 * memory in one instruction, and a helper costs as much as such a job itself. */
#pragma once

#include "core/valgrind/api.h"

/* Writes at most 100 bytes, and returns their end. The code may change the host's flags, and the
 * registers that VEX never allocates: %rax, %rcx, %rdx and %r11. The guest state is at %rbp.
 * `operand` is a constant's value, or else the number of the register that holds the temporary. */
typedef uint8_t *shortcode(uint8_t *at, uint8_t variant, uint32_t operand);

/* False if the caller must say it in IR: on another CPU, or with a VEX that encodes otherwise. */
bool shortcodes_add(IRSB *out, shortcode *assemble, uint8_t variant, IRExpr *operand);

static inline __attribute__((always_inline)) uint8_t *
shortcodes_put_bytes(uint8_t *at, const void *bytes, size_t size_bytes)
{
    __builtin_memcpy(at, bytes, size_bytes);
    return at + size_bytes;
}

/* A string literal's bytes; and the same, followed by a 32-bit number or address. */
#define SHORTCODE_PUT(at, bytes) shortcodes_put_bytes(at, bytes, sizeof(bytes) - 1)
#define SHORTCODE_PUT_32(at, bytes, value) \
    shortcodes_put_bytes(SHORTCODE_PUT(at, bytes), &(uint32_t){ (uint32_t)(UWord)(value) }, 4)
