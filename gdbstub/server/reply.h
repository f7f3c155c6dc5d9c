/* What a monitor command says back. */
#pragma once

#include "core/valgrind/api.h"

/* Both add the newline, and show control characters as escapes. */
void reply_line(const char *format, ...) PRINTF_CHECK(1, 2);
/* Returns false. */
bool reply_error(const char *format, ...) PRINTF_CHECK(1, 2);
