/* Finds the frame in which a non-local transfer lands.
 *
 * The stack pointer alone cannot tell: a coroutine's or a handler's stack may lie anywhere, even
 * inside another's frame. So a frame must also belong to the function that is jumped to. */
#pragma once

#include "core/valgrind/api.h"

/* Makes that frame the top of the running stack. False, with nothing changed, if there is none,
 * which means that the program has started a new stack. */
bool landing_find(Addr target, const VexGuestArchState *guest);
