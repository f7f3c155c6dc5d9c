/* Where the members and bases of a type lie, however the compiler says it. */
#pragma once

#include "shell/profile/data_type.h"

struct type_member {
    /* Interned. NULL for a base class, and for an anonymous struct or union. */
    const char *name;
    const struct data_type *type;
    uint64_t offset;
    /* Of a bit-field: the bytes that hold any of its bits. */
    uint64_t size_bytes;
    /* Of a bit-field, else 0. The first is counted from the start of the type. */
    uint64_t n_bits;
    uint64_t first_bit;
    /* What alignas asks for, or 0. */
    uint64_t align_bytes;
    bool is_base;
    /* A direct or an indirect one. It is at `offset` only if the object is not itself a base. */
    bool is_virtual_base;
    /* The compiler's own, such as the pointer to the virtual functions. */
    bool is_artificial;
};

/* Of struct type_member, as declared, and then the virtual bases. Empty for other kinds. */
const GArray *type_members(const struct data_type *type);
uint64_t type_members_alignment(const struct data_type *type);
/* Whether it has virtual functions or virtual bases. */
bool type_members_are_dynamic(const struct data_type *type);
/* What it takes of a class that derives from it; 0 if it is empty. */
uint64_t type_members_size_as_base(const struct data_type *type);
