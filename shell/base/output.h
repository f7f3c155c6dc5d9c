/* Files that a user names for output. */
#pragma once

#include "shell/base/error.h"

#include <stdio.h>

/* Returns 0 or an errno; those of `out` itself need no checking. */
typedef int (*output_writer)(FILE *out, void *context);

/* A regular file is written whole or not at all. */
bool output_write(const char *path, output_writer write, void *context, GError **error);

bool output_is_same_file(const char *path, const char *other);
