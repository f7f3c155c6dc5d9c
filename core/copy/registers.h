/* Moves the program's state between VEX's guest state and the CPU. routines.S does so for the
 * general registers and the lower halves of the vectors. */
#pragma once

#include "core/calls/running.h"

/* The real bases of one thread's %fs and %gs. Valgrind uses neither. */
struct bases {
    Addr fs;
    Addr gs;
};

/* NULL if this CPU will do; else why not. */
const char *registers_init(void);

/* False if the program's seccomp filter forbids it. */
bool registers_set_bases(struct bases *real, struct bases wanted);

/* Just before routines_run, and just after. */
void registers_load(struct machine *machine);
void registers_store(struct machine *machine);
