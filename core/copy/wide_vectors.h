/* The state of AVX-512, for which VEX has no place. It is kept with each shadow stack, so a signal
 * handler and a call from gdb have their own. That costs nothing until the program uses it. */
#pragma once

#include "core/calls/running.h"

/* The slot in which a stack holds it. */
void wide_vectors_init(unsigned slot);
/* Such an instruction is about to be copied. */
void wide_vectors_begin(void);

/* Around copied code. Loading does all that registers.c would; false if there is no such state. */
bool wide_vectors_load(struct machine *machine);
void wide_vectors_store(void);
void wide_vectors_forget(struct stack *stack);

/* An instruction of AVX clears the upper half of its result. This has VEX's say so. */
IRSB *wide_vectors_follow(IRSB *block);
