/* The values of the core's options, and helpers for any module's. */
#pragma once

#include "core/valgrind/system.h"

struct options {
    const char *out;
    uint64_t checkpoint_us;
    uint32_t max_contexts;
    bool keeps_slices;
    /* Whether the first process prints a summary when it ends. */
    bool wants_summary;
    /* Handed down through exec; 0 in the first image. */
    uint64_t run;
    int first_pid;
    /* The socket to the companion, which only that exec leaves open; or -1. */
    int companion_fd;
};

extern struct options options;

/* Takes on, off, yes or no, as a `struct tool_option` would. */
const char *options_parse_switch(const char *value, bool *is_on);

/* Says what was expected of an option, and exits. */
_Noreturn void options_refuse(const char *name, const char *value, const char *expected);
/* Makes `--name=value` the last word on the option for images that a traced exec starts. */
void options_hand_down(const char *name, const char *value);
