/* A fault in copied code ends the run at its instruction, with the program's state exact.
 * Valgrind's handler then takes it as one of VEX's code. */
#pragma once

#include "core/calls/running.h"

/* Once in each thread: its handlers must not run on the program's stack. False if the program's
 * seccomp filter forbids that. */
bool faults_prepare_thread(void);
/* After a run. It does not return if the program gets a signal. */
void faults_pass_on(struct machine *machine);
