/* Blocks in which gdb may stop. There each instruction is counted alone, and all registers are
 * kept up to date, so that counts are exact and a function can be called from gdb with no harm.
 * Other blocks pay nothing for that. */
#pragma once

#include "core/valgrind/api.h"

/* Called for every superblock. NULL, unless it must be translated again with exact registers:
 * the result then runs instead, and does only that. */
IRSB *stepping_prepare(const IRSB *in, const VgCallbackClosure *closure, bool is_stepwise);

/* Adds an instruction's mark, at which the gdbserver will add its stop. */
void stepping_add_mark(IRSB *out, IRStmt *mark, bool is_entry);

/* Lets a step stop in whichever block comes next. The gdbserver sees to that only for a block that
 * it translates during the step, or whose target is computed. */
IRSB *stepping_follow_exits(const IRSB *block);
