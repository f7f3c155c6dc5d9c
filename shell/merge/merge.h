/* Adds profiles up. One is in memory at a time, beside the result. */
#pragma once

#include "shell/base/error.h"

/* `inputs` ends with NULL. Each is read twice, since the marks that all share come first. */
bool merge_files(char *const *inputs, const char *output, GError **error);
