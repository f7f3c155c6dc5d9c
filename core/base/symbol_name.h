/* The parts of naming a function that need no demangler, so that the tool, which matches
 * --event=NAME, and the host program agree on names. All of them edit the text in place. */
#pragma once

#include <stdbool.h>

/* Drops what a compiler or glibc added to a symbol: `.constprop.0`, `.cold`, `__GI_`. */
void symbol_name_undecorate(char *symbol);

/* Turns gfortran's `__air_MOD_step` or Intel's `air_mp_step_` into `air::step`; else false. */
bool symbol_name_from_fortran(char *symbol);
/* Whether it could be a Fortran procedure outside any module, which only DWARF can tell. */
bool symbol_name_may_be_fortran(const char *symbol);

/* For a demangled C++ name. */
void symbol_name_drop_abi_tags(char *name);
/* Drops the arguments and the return type. */
void symbol_name_drop_signature(char *name);
