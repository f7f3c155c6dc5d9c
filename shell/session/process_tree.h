/* A session's process and all that descend from it, as one program. */
#pragma once

#include "shell/session/state.h"

/* From now on the session's controls and reports are of the tree of `session->pid`, which must be
 * running. The session itself need not be connected. */
bool process_tree_follow(struct session *session, GError **error);
void process_tree_free(struct process_tree *tree);

/* Whether the session follows a tree that has ever had a second process. It looks anew, and the
 * others go by what it found. */
bool process_tree_has_several(struct session *session);
/* Those that run, besides the session's own. */
guint process_tree_count_others(const struct session *session);

/* Carries out a control in every process, and appends what they say. It fails if none did. One
 * that does not answer is named, and does it when it runs again. */
bool process_tree_control(struct session *session, const char *line, GString *output,
                          GError **error);
/* The sum of all as of this moment, for the caller to free. Each first gets `preparation`, unless
 * that is NULL. */
struct profile *process_tree_sum(struct session *session, char *const *words,
                                 const char *preparation, GError **error);
