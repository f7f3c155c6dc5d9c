/* Functions by the names that users know them by. */
#pragma once

#include "core/code/code_map.h"

/* As reports show it, for the caller to free. */
char *function_name_new(const struct function *function);

/* Whether the glob fits one of its names, with or without leading scopes, or a raw symbol. */
bool function_name_matches(const struct function *function, const char *glob);
