/* The bytes to and from a gdbserver: through a vgdb of our own, or a `vgdb --port` elsewhere. */
#pragma once

#include "gdbstub/client/keeper.h"
#include "gdbstub/client/target.h"

struct channel {
    int read_fd;
    int write_fd;
    /* These two are unset for a remote one. */
    struct target *target;
    struct keeper keeper;
};

bool channel_open_local(struct channel *channel, int pid, GError **error);
/* `address` is HOST:PORT. */
bool channel_open_remote(struct channel *channel, const char *address, GError **error);
/* Waits until vgdb has let go of the program. */
void channel_close(struct channel *channel);

/* Why there may be no answer, for the caller to free. */
char *channel_explain_silence(const struct channel *channel);
