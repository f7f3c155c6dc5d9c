/* From a linker's symbol to the name in the source. */
#pragma once

#include <stdbool.h>

/* Never NULL; for the caller to free. Only C++ has arguments. */
char *demangle(const char *symbol, bool with_arguments);

/* Whether it could be a Fortran procedure outside any module, which only DWARF can tell. */
bool demangle_may_be_fortran(const char *symbol);
