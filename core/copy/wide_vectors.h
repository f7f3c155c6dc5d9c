/* The state of AVX-512, for which VEX has no place. It is kept with each thread, and put back after
 * a signal handler or a call from gdb. That costs nothing until the program uses it. */
#pragma once

#include "core/calls/running.h"

/* For code that loads the program's vectors. */
#define VECTOR_CLOBBERS                                                                      \
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", \
        "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"

/* It starts after the copier's. */
extern const struct module wide_vectors_module;

/* Such an instruction is about to be copied. */
void wide_vectors_begin(void);

/* Around copied code. Loading does all that registers.c would; false if there is no such state. */
bool wide_vectors_load(struct machine *machine);
void wide_vectors_store(void);

/* An instruction of AVX clears the upper half of its result. This has VEX's say so. */
IRSB *wide_vectors_follow(IRSB *block);
