/* What to pad or split, so that a shared line stays with one thread. */
#pragma once

#include "shell/query/shared_lines.h"

/* A sentence, which may have marked names; for the caller to free. */
char *padding_advice(const struct profile *profile, const struct shared_line *line);
