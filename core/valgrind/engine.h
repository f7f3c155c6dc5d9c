/* Which engine runs the program. No count depends on it.
 * The portable one is VEX as it is. The copying one is core/copy/, with VEX for what it leaves. */
#pragma once

#include "core/base/encoder.h"
#include "core/valgrind/api.h"

/* For --engine, as a `struct tool_option` has it. */
const char *engine_choose(const char *value);
/* The copying engine cannot run here, because of `cause`. That is a mistake if it was asked for. */
void engine_fall_back(const char *cause);

bool engine_is_copying(void);
/* Whether VEX may be spared work that we do not need, as it is unless the user said `portable`. */
bool engine_takes_shortcuts(void);

/* The fields of the profile's record. */
void engine_encode(struct encoder *record);
