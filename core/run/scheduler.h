/* Follows Valgrind's scheduler: threads that start, stop, switch and take signals.
 * Outside generated code every count is settled, and `running` is up to date. */
#pragma once

#include "core/calls/running.h"

/* `answer` is called between blocks, when a command is in the mailbox. */
void scheduler_init(void (*answer)(void));

/* Makes `tid` the running thread, with the function at its program counter on top of its stack. */
void scheduler_prepare(ThreadId tid);
/* Makes `tid` the running thread, if there is such a thread; else any, if none is running. */
void scheduler_select(ThreadId tid);

/* Brackets work that may be asked for inside a block, at one of gdb's breakpoints. */
void scheduler_settle(void);
void scheduler_carry_on(void);

/* Calls `pause` at the next point where the guest state is whole, so that gdb can take over. */
void scheduler_request_pause(void (*pause)(ThreadId tid));
/* Such a point: in a helper at the end of a block that goes to `target`. */
void scheduler_pause_at_exit(struct machine *machine, Addr target);
/* For an analysis that is told of a thread resuming: it comes back within `n_checks` of
 * Valgrind's checks, which are at backward and indirect jumps. */
void scheduler_limit_slice(ThreadId tid, uint64_t n_checks);

/* In ending a turn. Copied code seldom looks at the clock, and leaves exact ends to VEX. */
enum promptness {
    PROMPTNESS_LOOSE,
    PROMPTNESS_CLOSE,
    PROMPTNESS_EXACT,
};

/* For a thread that is resuming. */
void scheduler_set_promptness(ThreadId tid, enum promptness wanted);
enum promptness scheduler_promptness(void);

/* Before a fork: with --vgdb-error=0, a traced child waits for gdb as its parent did. */
void scheduler_rearm_wait_for_gdb(void);
/* In a forked child. */
void scheduler_keep_only(ThreadId tid);
