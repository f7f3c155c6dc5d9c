/* Writes the ends of blocks. As in core/ir/exits.c, a transfer that may leave its function goes
 * through a gate; any other is a plain jump. */
#pragma once

#include "core/copy/pieces.h"
#include "core/copy/scan.h"

/* False for a call that only fetches its own address. */
bool transfers_is_real_call(const struct step *step);

/* Before a run's first block. */
void transfers_begin(const struct run *run, struct function *function);
/* For a step that is no X86_PLAIN or X86_REPEATED. `state` is that before it. A real call
 * counts and times its piece, and a return counts one that is not counted yet. */
void transfers_put(const struct step *step, const struct piece *piece, struct hazard state);
/* After the run's last step: goes on to the code that follows it, if that step can. */
void transfers_end(const struct step *last, bool leaves_copied_code);
