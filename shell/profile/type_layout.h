/* The fields of a type, down to those that have no members; and types by their names. */
#pragma once

#include "shell/profile/profile.h"
#include "shell/profile/type_members.h"

struct field {
    /* Interned; members of members are `outer.inner`. NULL for padding. */
    const char *name;
    uint64_t offset;
    uint64_t size_bytes;
    /* Of a bit-field, else 0. The first is counted from the start of the type. */
    uint64_t n_bits;
    uint64_t first_bit;
};

/* For the caller to free. They go by offset, with the padding between them. A union's members
 * overlap, and a flexible array has the size of one element. */
GArray *type_layout_fields(const struct data_type *type);

/* `name` is `struct node` or `ns::Class`. It may end with `@FILE`, where the type is declared, or
 * with
 * `@SIZE`. */
bool type_layout_is_named(const struct data_type *type, const char *name);

/* Of const struct data_type *, for the caller to free: those of that name or typedef, which differ.
 * If the units on the stack of `near_node` have any, the innermost's alone. */
GPtrArray *type_layout_find(const struct profile *profile, const char *name, uint32_t near_node);

/* For such a list that does not have exactly one. */
bool type_layout_fail(const GPtrArray *namesakes, const char *name, GError **error);

/* Interned: the last part of the path of the file that declares it; NULL if unknown. */
const char *type_layout_file(const struct data_type *type);
