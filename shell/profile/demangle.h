/* From a linker's symbol to the name in the source. */
#pragma once

#include <stdbool.h>

/* Never NULL; for the caller to free. Only C++ has arguments. */
char *demangle(const char *symbol, bool with_arguments);
