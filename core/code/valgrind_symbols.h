/* Valgrind reads the symbols and unwind tables of each file that is mapped, which is most of the
 * time to start. It needs them only to print a stack, to name a variable or to wrap a function.
 * So it hears of a mapping when it first asks for any of that, or could not read the file later. */
#pragma once

#include "core/valgrind/api.h"

void valgrind_symbols_before_syscall(UInt number, const UWord *arguments);
