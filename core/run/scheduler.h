/* Follows Valgrind's scheduler: threads that start, stop, switch and take signals.
 * Outside generated code every count is settled, and `running` is up to date. */
#pragma once

#include "core/valgrind/api.h"

void scheduler_init(void);

/* Makes `tid` the running thread, with the function at its program counter on top of its stack. */
void scheduler_prepare(ThreadId tid);
/* Makes `tid` the running thread, if there is such a thread. */
void scheduler_select(ThreadId tid);

/* Brackets work that may be asked for inside a block, at one of gdb's breakpoints. */
void scheduler_settle(void);
void scheduler_carry_on(void);

/* In a forked child. */
void scheduler_keep_only(ThreadId tid);
