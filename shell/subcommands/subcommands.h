/* The subcommands of the livegrind program. Each takes the words after its name, which end with
 * NULL, and returns the exit status; it sets `error` for main to print. */
#pragma once

#include "shell/base/error.h"

int subcommand_run(char **arguments, GError **error);
int subcommand_libdir(char **arguments, GError **error);
int subcommand_report(char **arguments, GError **error);
int subcommand_diff(char **arguments, GError **error);
int subcommand_merge(char **arguments, GError **error);
int subcommand_shell(char **arguments, GError **error);
int subcommand_gdb(char **arguments, GError **error);
int subcommand_view(char **arguments, GError **error);
int subcommand_attach(char **arguments, GError **error);
int subcommand_open(char **arguments, GError **error);
int subcommand_ctl(char **arguments, GError **error);
int subcommand_list(char **arguments, GError **error);

/* For the gdb script: the command table; and the completions of PROFILE LINE. */
int subcommand_commands(char **arguments, GError **error);
int subcommand_complete(char **arguments, GError **error);
/* Takes PROFILE LINE SETTING... For `set` or `unset` it prints the new settings, one a line; for
 * another command, that line with the settings applied. */
int subcommand_settle(char **arguments, GError **error);

/* If the next word is `name=VALUE`, or `name` before a VALUE, moves `words` to the last word of
 * that. A missing VALUE is empty. */
bool subcommand_take_value(char ***words, const char *name, char **value);
/* A process id, or HOST:PORT. */
bool subcommand_check_address(const char *address, GError **error);
