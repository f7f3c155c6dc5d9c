/* Lends the session's connection to gdb. Valgrind takes one client, and lets the program run when
 * that one leaves; so the shell stays connected, and relays gdb's packets from a private socket. */
#pragma once

#include "shell/session/session.h"

/* Returns when gdb has quit, with the program stopped unless it has ended. `arguments` are for
 * gdb. With `owns_program`, quitting gdb kills the program, as if gdb had started it. */
bool handover_to_gdb(struct session *session, char **arguments, bool owns_program, GError **error);
