/* A conversation with Valgrind's gdbserver over two descriptors.
 *
 * The connection is held, because making one takes 100 ms and breaking one freezes the program for
 * as long. A command stops the program for a moment and lets it go on. Signals pass through.
 * The caller must ignore SIGPIPE. */
#pragma once

#include "gdbstub/client/client_error.h"
#include "gdbstub/client/packet.h"

enum link_state {
    LINK_STOPPED,
    LINK_RUNNING,
    LINK_ENDED,
};

struct link_listener {
    /* A line that the tool sent on its own. */
    void (*notice)(void *context, const char *line);
    /* While this is set, it gets every packet instead. */
    void (*tap)(void *context, const GString *payload);
    void *context;
};

struct link {
    int read_fd;
    int write_fd;
    /* A wait is cancelled when this is readable; -1 for never. */
    int cancel_fd;
    /* How long the program may take to stop; it gets ten times that to answer. */
    int timeout_ms;
    struct link_listener listener;

    enum link_state state;
    /* The last stop was a condition's, not one that we asked for. */
    bool was_stop_announced;

    struct packet_decoder decoder;
    GString *last_sent;
    GString *notice_line;
    bool uses_acks;
    bool resumes_at_next_stop;
    unsigned signal_to_deliver;
    /* Of the command that is under way. */
    struct reply *reply;
};

/* The descriptors stay the caller's. The other public fields may be set afterwards. */
void link_init(struct link *link, int read_fd, int write_fd);
void link_clear(struct link *link);

/* Runs a monitor command, and appends its output, if that is wanted. The first one also opens
 * the conversation, and leaves the program stopped. A command that fails gives
 * CLIENT_ERROR_REFUSED with the tool's message. */
bool link_command(struct link *link, const char *line, GString *output, GError **error);

bool link_pause(struct link *link, GError **error);
void link_resume(struct link *link);
/* Sets the gdbserver up again after another client has used the link. */
void link_pass_signals(struct link *link);

/* Sends any packet, and follows what it does to the program's state. */
void link_send(struct link *link, const char *payload, size_t size_bytes);
/* Handles what has arrived. Call it when `read_fd` is readable. */
void link_receive(struct link *link);
