/* What lies at an offset of a type, in the program's words. */
#pragma once

#include "shell/profile/type_members.h"

struct field_path {
    /* Interned, and made to follow a variable's name: `.state.pos`, `.buckets[]`, `[].next`. It is
     * empty for the value itself, and leaves out the standard libraries' private members. */
    const char *text;
    /* The innermost member or element. NULL in padding, and `text` then names what has it. Where
     * several members of a union hold the byte, it is the union. */
    const struct data_type *type;
    /* Its bytes, from the start of the outer type. */
    uint64_t offset;
    uint64_t size_bytes;
    /* If it is a pointer: the type there. NULL for void and for anything else. */
    const struct data_type *pointee;
};

/* An offset past the type's end is in its flexible array, if it has one; else it is taken to be in
 * a later element of an array of the type, which `text` does not show. */
struct field_path field_path_at(const struct data_type *type, uint64_t offset);

/* The same for a word that is known to hold a pointer, which often settles a union. */
struct field_path field_path_of_pointer(const struct data_type *type, uint64_t offset);

/* Whether it ends with an array of no fixed length, which then gets that member. */
bool field_path_flexible_array(const struct data_type *type, struct type_member *array);
/* The same, or with an array of one element, as flexible ones were written before C99. */
bool field_path_last_array(const struct data_type *type, struct type_member *array);
