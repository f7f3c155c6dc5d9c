/* The range `last-call`. `finish` seals a segment when it is given and when the call has ended. */
#pragma once

#include "shell/profile/profile.h"

#define LAST_CALL "last-call"

/* False if no `finish` has come to its end. */
bool last_call_find(const struct profile *profile, guint *from, guint *to);

/* Names those two moments, and moves the first back to the call's entry if it is known what ran
 * since. Like cutting_apply, after which it comes, it works in place. */
void last_call_arrange(const struct profile *profile);
