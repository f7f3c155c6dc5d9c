/* Memcheck's options for a check of leaks: the suppressions, which go into the profile for the
 * reports to apply, and the exit status. */
#pragma once

#include "core/module.h"

/* As `struct module` has them. */
extern const struct tool_option leak_check_options[];

/* Reads the files, and exits if one is bad. Returns whether the options ask for a scan at exit. */
bool leak_check_start(void);
void leak_check_save(struct segment *out);
void leak_check_forked(void);

/* `kinds` has a bit for each kind that the scan at the end found. */
void leak_check_see_last_scan(bool has_result, unsigned kinds);
/* Once the profile is complete. With --error-exitcode and leaks, it does not return. */
void leak_check_finish(void);
