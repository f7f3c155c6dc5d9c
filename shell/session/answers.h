/* What a control or a report prints in a session. `words` starts with the command's name. */
#pragma once

#include "shell/command/execute.h"
#include "shell/session/session.h"

/* For the caller to free; NULL on failure. A report runs in a thread, so that the program's output
 * still shows and Ctrl-C can cancel it. Debug information stays loaded from one to the next. */
GString *answers_render(struct session *session, const struct command *command, char **words,
                        GError **error);
/* For a script: as it comes, with warnings on stderr. */
bool answers_print(struct session *session, const struct command *command, char **words,
                   GError **error);

/* Those steps one by one, for a front end that asks many reports of one moment. The first brings
 * the session's profile up to date; or for a tree it gives `sum` one, which the caller frees. */
const struct profile *answers_prepare(struct session *session, const struct command *command,
                                      char **words, struct profile **sum, GError **error);
/* Runs the report on `*sum`, or else on the session's profile, for the destination's `take`. A
 * cancelled one takes `*sum` along, and may outlast the call; `release` gets the context at its
 * end. */
bool answers_hand_over(struct session *session, struct profile **sum, char **words,
                       const struct destination *destination, GDestroyNotify release,
                       GError **error);
