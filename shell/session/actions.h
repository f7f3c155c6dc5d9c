/* The commands that work only at the prompt. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct session;

bool action_continue(struct session *session, char **arguments, GError **error);
bool action_pause(struct session *session, char **arguments, GError **error);
bool action_until(struct session *session, char **arguments, GError **error);
bool action_finish(struct session *session, char **arguments, GError **error);
bool action_wait(struct session *session, char **arguments, GError **error);
bool action_watch(struct session *session, char **arguments, GError **error);
bool action_gdb(struct session *session, char **arguments, GError **error);
bool action_detach(struct session *session, char **arguments, GError **error);
bool action_kill(struct session *session, char **arguments, GError **error);
bool action_quit(struct session *session, char **arguments, GError **error);
