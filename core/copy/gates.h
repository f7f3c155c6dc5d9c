/* Makes the gates of routines.h, and the tables through which indirect transfers find theirs. */
#pragma once

#include "core/copy/routines.h"

/* With the pieces. */
void gates_clear(void);

/* It leads nowhere yet. The data zone must have room. */
struct gate *gates_add(struct call_site *site);
/* The one that the routines will find for that target from now on; NULL if there is no room. */
struct gate *gates_claim(struct gate *origin, Addr target);

/* What an indirect jump adds to its target for a key: different for each function. */
uint64_t gates_salt(const struct gate *gate);
bool gates_stays_within(const struct gate *gate, Addr target);
/* From now on, the function's indirect jumps to `target` go straight to `host`. */
void gates_add_label(const struct gate *gate, Addr target, const void *host);
