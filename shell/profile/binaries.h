/* The executables and libraries behind a profile, opened on demand and kept open.
 * A file that is not the one that ran gives no lines at all; its kept copy stands in for it. */
#pragma once

#include "shell/profile/debug_info.h"
#include "shell/profile/profile.h"
#include "shell/profile/symbol_table.h"

/* From now on, each file is first looked for below `directory`, and so are debug files. */
bool binaries_set_sysroot(const char *directory, GError **error);

struct binaries *binaries_new(void);
void binaries_free(struct binaries *binaries);

/* From now on it does without debug information that takes seconds to decompress. */
void binaries_hurry(struct binaries *binaries);
bool binaries_are_hurried(const struct binaries *binaries);

/* Looks again for the files that were missing. Returns how often it has ever found one. */
guint binaries_seek_again(struct binaries *binaries);

/* A warning if the object's file is gone, has changed or cannot be decompressed; else NULL. */
const char *binaries_problem(const struct profile *profile, uint32_t object);

/* Why lines or inlined functions that were asked for so far were missing, besides; or NULL. */
const char *binaries_lack(const struct profile *profile, uint32_t object);

/* The name of its build among the kept ones. */
const char *binaries_key(const struct profile *profile, uint32_t object);

/* Where the file that ran is; NULL if nowhere. */
const char *binaries_path(const struct profile *profile, uint32_t object);

/* That file, mapped; or NULL. */
const struct elf_image *binaries_program(const struct profile *profile, uint32_t object);

/* The size of the entries that would be read for it, as far as files on this machine tell. */
uint64_t binaries_entries_bytes(const struct profile *profile, uint32_t object);

/* NULL if there is none. `address` gets the code's address in the DWARF. */
struct debug_info *binaries_debug_info(const struct profile *profile, const struct code *code,
                                       Dwarf_Addr *address);

/* The same for one who is going to ask for the scopes of all the object's code that ran. */
struct debug_info *binaries_prepared_debug_info(const struct profile *profile, uint32_t object);

/* NULL if the object's files have only those of .dynsym, which the tool knew. */
const struct symbol_table *binaries_symbols(const struct profile *profile, uint32_t object,
                                            bool may_fetch);

/* Each function symbol that the file defines, whether it ran or not. */
void binaries_walk_functions(const struct profile *profile, uint32_t object,
                             void (*visit)(void *context, const char *symbol), void *context);

/* Whether it is one of the system's shared libraries. */
bool binaries_is_system(const struct profile *profile, uint32_t object);
