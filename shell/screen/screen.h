/* The full-screen view of a session. It shows the reports' tables, and computes no figure. */
#pragma once

#include "shell/session/session.h"

bool screen_check_terminal(GError **error);
/* Returns when the user leaves it. `words` is a command to start with, and may be empty. */
bool screen_show(struct session *session, char **words, GError **error);
