/* The life of a process and of its file: start, fork, exec and exit. */
#pragma once

#include "core/valgrind/api.h"

/* Creates the profile, or exits if this is the first image and cannot.
 * `ended` runs after the last seal of each image of the first process. */
void process_start(void (*ended)(void));
/* For one that is about to kill the process. */
void process_tell_of_ending(void);
void process_finish(Int exit_code);

void process_before_syscall(ThreadId tid, UInt number, UWord *arguments, UInt n_arguments);
void process_after_syscall(ThreadId tid, UInt number, UWord *arguments, UInt n_arguments,
                           SysRes result);
