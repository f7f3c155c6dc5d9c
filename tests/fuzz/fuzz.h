/* What libFuzzer calls, and what the targets share. */
#pragma once

#include "shell/profile/profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes); /* NOLINT(*-naming) */

/* NULL if the reader refuses it. It names no binary, so no file of this machine is opened. */
struct profile *fuzz_parse(GBytes *bytes);
/* Aborts unless it either succeeds or gives an error, and prints only text. It changes `line`. */
void fuzz_execute(const struct profile *profile, char *line);
