/* Reports at the prompt. Each runs in a thread, so that the program's output still shows and
 * Ctrl-C can cancel it, and debug information stays loaded from one to the next. */
#pragma once

#include "shell/session/session.h"

/* `words` starts with the command's name. The text is for the caller to free; NULL on failure. */
GString *reports_render(struct session *session, char **words, GError **error);

/* Shows that time passes. `started_us` is on GLib's monotonic clock. */
void reports_show_progress(const char *activity, gint64 started_us);
