/* Decides when to save a running program. A tool has no timer, so it looks at the time when the
 * program resumes, and before a system call that may leave it blocked for good. */
#pragma once

#include "core/valgrind/api.h"

/* An interval of 0 turns all of this off. */
void checkpoint_start(uint64_t interval_us);
void checkpoint_if_due(void);
void checkpoint_before_syscall(UInt number, const UWord *arguments);
