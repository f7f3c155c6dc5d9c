/* Functions by the names that users know them by. */
#pragma once

#include "core/code/code_map.h"

/* As reports show it, for the caller to free. */
char *function_name_new(const struct function *function);

/* Whether the glob fits one of its names, with or without leading scopes, or a raw symbol. */
bool function_name_matches(const struct function *function, const char *glob);

/* The values of a repeatable option. A zeroed one is empty. */
struct function_globs {
    const char **items;
    size_t n_items;
    size_t capacity;
};

/* Takes a value, as a `struct tool_option` would. */
const char *function_globs_add(struct function_globs *globs, const char *value);
bool function_globs_match(const struct function_globs *globs, const struct function *function);
