/* Lets a process answer its mailbox while all its threads are in system calls, with no ptrace.
 * The companion sends a signal to one thread that has offered itself. The handler answers, and
 * takes the call up again so that the program cannot tell. Only x86 and x86-64 have it. */
#pragma once

#include "core/valgrind/api.h"

/* `answer` is called with Valgrind's lock held, outside generated code. */
void bell_init(void (*answer)(void));

/* Before a system call that may wait, and after any, or when a signal ends it. */
void bell_offer(ThreadId tid, UInt number, const UWord *arguments, uint64_t now_us);
void bell_withdraw(ThreadId tid);
/* Before the program's handler of a signal gets its frame. */
void bell_before_handler(ThreadId tid);
/* After any that succeeded. */
void bell_after_syscall(UInt number, const UWord *arguments);
void bell_forget_thread(ThreadId tid);
/* In a forked child. */
void bell_forget_all(void);
