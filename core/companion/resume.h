/* Takes up a system call of the program's that our signal has interrupted, so that it ends when and
 * how it would have: no EINTR, no longer timeout, no short count. */
#pragma once

#include "core/companion/blocked_call.h"

/* On this CPU. */
bool resume_is_possible(void);
/* Of a call that syscall_wait says may wait. */
bool resume_knows(UInt number, const UWord *arguments);

/* In the signal's handler, without Valgrind's lock. It may wait for as long as the call would. */
void resume_call(struct blocked_call *call, struct vki_ucontext *context);
/* A signal for the program that comes as that handler returns finds the call before its
 * instruction, which Valgrind takes for the kernel's wish to restart it. This gives it EINTR. */
void resume_undo_restart(ThreadId tid);
