/* The program's types, from DWARF. Typedefs and qualifiers are looked through, and a declaration
 * stands for its definition where there is only one. A type lasts as long as its debug_info. */
#pragma once

#include "shell/profile/debug_info.h"

enum type_kind {
    TYPE_SCALAR,
    TYPE_POINTER,
    TYPE_ARRAY,
    /* A Fortran allocatable or pointer array. It starts with the address of its elements. */
    TYPE_DESCRIPTOR,
    TYPE_STRUCT,
    /* Also a Rust enum with data. */
    TYPE_UNION,
};

struct data_type {
    enum type_kind kind;
    /* 0 if it is only declared, or is an array of no fixed length. */
    uint64_t size_bytes;
    Dwarf_Die die;
    struct debug_info *info;
    /* The rest is private. */
    const struct data_type *definition;
    const char *name;
    const char *key;
    GArray *members;
    /* How deep those nest, from 1; 0 until they are read. */
    int depth;
    uint64_t align_bytes;
};

/* The type that `die` describes; and that of a variable, member, function or template parameter.
 * NULL for void and for a function's type. */
const struct data_type *data_type_from(struct debug_info *info, Dwarf_Die *die);
const struct data_type *data_type_of(struct debug_info *info, Dwarf_Die *entry);

/* What a pointer points to, or the element of an array; else NULL. */
const struct data_type *data_type_target(const struct data_type *type);
/* The same through all dimensions of an array; any other type, or NULL, stands for itself. */
const struct data_type *data_type_element(const struct data_type *type);
/* That of the type's or the function's template parameter with this number; or NULL. */
const struct data_type *data_type_argument(struct debug_info *info, Dwarf_Die *entry, guint number);

/* One of the language's own, such as `char`, if the unit with that address has it; else NULL. */
const struct data_type *data_type_base(struct debug_info *info, Dwarf_Addr address,
                                       const char *name);

/* Interned, and as people write it: `node`, `std::string`, `char *`. */
const char *data_type_name(const struct data_type *type);
/* Interned. It is equal for the copies of a type in all units, and differs between namesakes. */
const char *data_type_key(const struct data_type *type);

static inline bool data_type_has_members(const struct data_type *type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}
