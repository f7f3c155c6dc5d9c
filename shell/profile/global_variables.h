/* The variables that have a fixed place, with their types. */
#pragma once

#include "shell/profile/data_type.h"
#include "shell/profile/profile.h"

struct global_variable {
    /* Interned, with its scopes. */
    const char *name;
    uint64_t address;
    const struct data_type *type;
};

/* The one that holds the address, which is the linker's, like the offset of a `struct code`. False
 * if the object's debug information has none there; its symbols may still have a name. */
bool global_variable_at(const struct profile *profile, uint32_t object, uint64_t address,
                        struct global_variable *variable);

/* The same by the offset in the object's block of thread-local storage. */
bool global_variable_of_thread(const struct profile *profile, uint32_t object, uint64_t offset,
                               struct global_variable *variable);
