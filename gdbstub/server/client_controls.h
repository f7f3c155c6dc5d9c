/* The commands that only livegrind's own clients send; gdbstub/protocol.h lists them. */
#pragma once

#include "gdbstub/server/controls.h"

/* Ends with a zeroed row. */
extern const struct control client_controls[];

/* Saves the profile, or replies with the reason why not. */
bool client_controls_save(char **unused);
