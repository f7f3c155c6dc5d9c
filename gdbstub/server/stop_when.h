/* The `stop-when` command, and what happens when a condition is met. */
#pragma once

#include "core/valgrind/api.h"

bool stop_when_run(char **arguments);
/* A line for each condition that is set. */
void stop_when_list(void);

/* Stops for whoever is attached; with nobody there, leaves a mark if `label` is set. */
void stop_when_met(ThreadId tid, const char *reason, const char *label);
