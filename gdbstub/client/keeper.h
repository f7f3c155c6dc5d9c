/* Starts vgdb so that the program comes to no harm however its client dies.
 *
 * SIGHUP or SIGKILL to a vgdb that holds a blocked program leaves that program stopped for good,
 * so vgdb gets a session of its own. And Valgrind 3.19 hangs at exit if vgdb has gone
 * unnoticed and is still a zombie, so vgdb gets a parent that outlives the client: the keeper. */
#pragma once

#include "gdbstub/client/client_error.h"

struct keeper {
    /* Also the process group of both. */
    int pid;
    /* vgdb's stdout, stdin and stderr. */
    int read_fd;
    int write_fd;
    int log_fd;
    /* A byte on this dismisses the keeper. If it closes without one, the client has died. */
    int lifeline_fd;
};

bool keeper_start(struct keeper *keeper, char **arguments, char **environment, GError **error);
/* The program should be stopped. Waits until vgdb has let go of the program, and closes everything.
 */
void keeper_stop(struct keeper *keeper);
