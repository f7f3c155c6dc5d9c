/* The one rule for whose code it is: the user's, or else the system's and the toolchain's.
 * It goes by the object, then by the source file, and by the name where there is no file. */
#pragma once

#include "shell/profile/source.h"

/* It remembers what it finds out about the profile's objects and files. */
struct own_code *own_code_new(const struct profile *profile);
void own_code_free(struct own_code *own);

typedef struct own_code owned_own_code;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_own_code, own_code_free)

/* `code` is any instruction of the frame. A program that is installed in the system counts as the
 * user's if nothing else that ran can. */
bool own_code_has(struct own_code *own, const struct code *code, const struct source_frame *frame);
/* Whether all that ran was installed in the system. */
bool own_code_is_installed(const struct own_code *own);
/* The part of the rule that needs no profile. */
bool own_code_is_library_file(const char *file);
