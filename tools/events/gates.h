/* Everything that decides whether a thread is collecting: the user's switch, --only, and the two
 * switches that callgrind.h knows. */
#pragma once

#include "core/analysis.h"

extern const struct analysis gates_analysis;

/* For all threads; it overrides what the program has toggled. --only still applies. */
void gates_set_collection(bool is_on);
/* "on" or "off", with any condition. */
const char *gates_describe(void);

/* As a `struct tool_option` takes its value. */
const char *gates_collect_at_start(const char *value);
void gates_toggle_thread(ThreadId tid);
void gates_set_instrumentation(bool is_on);
