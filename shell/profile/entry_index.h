/* The types and the static variables of all units of a file. The first question reads them all. */
#pragma once

#include "shell/profile/debug_info.h"
#include "shell/profile/entries.h"

struct static_variable {
    /* The linker's; or for one that is thread-local, the offset in the file's block of those. */
    uint64_t address;
    bool is_thread_local;
    Dwarf_Die die;
};

/* Of Dwarf_Die: the definitions and typedefs with that name, which has no scopes. NULL if none. */
const GArray *entry_index_types(struct debug_info *info, const char *name);
/* From such a name to those. */
GHashTable *entry_index_all_types(struct debug_info *info);

/* The last that starts at or before the address, or NULL. */
const struct static_variable *entry_index_variable(struct debug_info *info, uint64_t address,
                                                   bool is_thread_local);
