/* The session's side of the view: it runs errands, and meanwhile follows the program. */
#pragma once

#include "shell/screen/desk.h"
#include "shell/session/session.h"

/* Puts the first standing on the desk, before the other thread looks. */
void clerk_prepare(struct session *session, struct desk *desk);
/* Until ERRAND_LEAVE. With no prompt to go back to it then quits, which may fail. */
bool clerk_serve(struct session *session, struct desk *desk, GError **error);
