/* A call of C costs more than most of an allocator's functions. So where the modules that watch a
 * function can wait, routines.S only notes its calls and returns. The modules hear of them, and of
 * the logged accesses between, in their order and before anything else happens in C. */
#pragma once

#include "core/copy/routines.h"

bool postponed_suits(const struct function *function);

void postponed_reset(void);
/* With the running stack and the clock up to date. */
void postponed_pass_on(void);

static inline bool postponed_has_any(void)
{
    return shared.postponed != shared.postponed_limit - MAX_POSTPONED ||
           shared.log != shared.first_logged;
}
