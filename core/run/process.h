/* The life of a process and of its file: start, fork, exec and exit. */
#pragma once

#include "core/valgrind/api.h"

/* Creates the profile, or exits if this is the first image and cannot.
 * `ended` runs after the last seal of each image of the first process. */
void process_start(void (*ended)(void));
/* For one that is about to kill the process. */
void process_tell_of_ending(void);
/* By a call of its own, and not by a signal or an exec. */
bool process_has_exited(void);
void process_finish(Int exit_code);
/* Ends the profile as at an exit, for one that is about to kill the process. Counts must be
 * settled. */
void process_end_by_kill(void);

void process_before_syscall(ThreadId tid, UInt number, UWord *arguments, UInt n_arguments);
void process_after_syscall(ThreadId tid, UInt number, UWord *arguments, UInt n_arguments,
                           SysRes result);
