/* What a session holds, for those of its parts that stand below session.h. */
#pragma once

#include "gdbstub/client/channel.h"
#include "gdbstub/client/hotline.h"
#include "gdbstub/client/link.h"
#include "shell/profile/profile.h"
#include "shell/session/program.h"

#include <stdio.h>

struct session {
    bool is_interactive;
    /* The user has asked to leave. */
    bool is_over;
    /* See settings.h. */
    GPtrArray *settings;
    /* Where the prompt's own commands print. */
    FILE *out;
    /* The command `view`, which stands above the session; NULL where there is no prompt. */
    bool (*show_view)(struct session *session, char **words, GError **error);
    /* While it has the terminal, no command waits for the program to stop. */
    bool is_in_view;

    bool is_connected;
    /* Somebody is there for the program to stop for. */
    bool is_attended;
    struct hotline hotline;
    bool is_hotline_lost;
    /* The next two are valid only with this. */
    bool has_link;
    struct channel channel;
    struct link link;
    int pid;
    /* Only if the shell started it. */
    struct program program;
    const struct launch *launch;

    char *profile_path;
    /* -1 where the file is on another machine. */
    int profile_fd;
    /* As last read; NULL before that. */
    struct profile *profile;
    /* The file may hold more than `profile`. */
    bool is_profile_stale;
    struct binaries *binaries;

    /* NULL unless controls and reports are also of the processes that descend from it. */
    struct process_tree *tree;
};
