/* The names of types, as people write them. */
#pragma once

#include <stdbool.h>

/* Interned: without inline namespaces, and without the standard libraries' default arguments. */
const char *type_names_tidy(const char *name);

/* Whether the type or function is of the standard library of C++ or Rust. */
bool type_names_is_library(const char *name);
