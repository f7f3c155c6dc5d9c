/* A system call of the program's in which our signal has found it waiting. */
#pragma once

#include "core/valgrind/api.h"

struct blocked_call {
    UInt number;
    UWord arguments[6];
    uint64_t entered_us;
    /* It gave EINTR, and we began it again. So it is one that no SA_RESTART restarts. */
    bool was_begun_again;
    /* What is left of the timeout, for the kernel to read. */
    union {
        struct vki_timespec of_words;
        int64_t of_64_bits[2];
    } time_left;
};
