/* The ways from one translation to the next. VEX's take up to three jumps and a store. These take
 * one jump, and write the guest's %rip only when they go back to the scheduler. */
#pragma once

#include "core/native/bytes.h"

/* As the low bits of a conditional jump's opcode. */
enum condition {
    IF_EQUAL = 4,
    ALWAYS = 16,
};

enum {
    CHAINS_ENTRY_BYTES = 9
};

/* The start of a translation: the check whether the thread's time slice is over. */
uint8_t *chains_put_entry(uint8_t *at);

/* A jump that Valgrind can chain. Each loop must have one that `checks_slice`. */
uint8_t *chains_put_direct(uint8_t *at, enum condition condition, Addr target, bool checks_slice);

/* To the guest address in %r11. The second is the slower way, for a far jump. */
uint8_t *chains_put_indirect(uint8_t *at);
void chains_dispatch(void);
