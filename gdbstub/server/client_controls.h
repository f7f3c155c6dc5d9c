/* The commands that only livegrind's own clients send; gdbstub/protocol.h lists them. */
#pragma once

#include "gdbstub/server/controls.h"

/* Ends with a zeroed row. */
extern const struct control client_controls[];

/* Saves the profile, or replies with the reason why not. */
bool client_controls_save(char **unused);
/* Looks at the program's memory, if the report in `words` needs that. */
bool client_controls_prepare(char **words);
