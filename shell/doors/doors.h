/* The subcommands of the livegrind program. Each takes the words after its name, which end with
 * NULL, and returns the exit status; it sets `error` for main to print. */
#pragma once

#include "shell/base/error.h"

enum exit_status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
};

int door_run(char **arguments, GError **error);
int door_libdir(char **arguments, GError **error);
int door_report(char **arguments, GError **error);
/* For the tool: PATH LINE, with the profile on stdin. */
int door_relay(char **arguments, GError **error);
