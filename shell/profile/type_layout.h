/* The fields of a type, from DWARF. */
#pragma once

#include "shell/profile/profile.h"

struct field {
    /* Interned; members of members are `outer.inner`. NULL for padding. */
    const char *name;
    uint64_t offset;
    uint64_t size_bytes;
};

struct type_layout {
    uint64_t size_bytes;
    /* By offset, with the padding between them. A union's members overlap. */
    GArray *fields;
};

/* `name` is `struct node`, a typedef or `ns::Class`. The objects on the stack of `near_node` are
 * searched first. The caller frees the fields. */
bool type_layout_find(const struct profile *profile, const char *name, uint32_t near_node,
                      struct type_layout *layout, GError **error);
