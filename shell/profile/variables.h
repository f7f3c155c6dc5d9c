/* The variables around an instruction, and where the compiler has put them. From DWARF. */
#pragma once

#include "shell/profile/data_type.h"
#include "shell/profile/profile.h"

struct variable {
    /* Interned. */
    const char *name;
    Dwarf_Die die;
    /* NULL if unknown. A reference has that of what it refers to. */
    const struct data_type *type;
    /* Of its declaration. */
    int line;
    /* 0 for one of the compiled function, 1 for one of a function inlined into that, and so on. */
    int inlining;
    bool is_in_scope;
    /* Each call has its own. */
    bool is_automatic;
    /* It stands for something else: a reference of C++, or a dummy argument of Fortran. */
    bool is_alias;
};

static inline bool variable_is_array(const struct variable *variable)
{
    return variable->type && variable->type->kind == TYPE_ARRAY;
}

static inline bool variable_has_parts(const struct variable *variable)
{
    return variable->type && variable->type->kind != TYPE_SCALAR &&
           variable->type->kind != TYPE_POINTER;
}

enum language {
    LANGUAGE_OTHER,
    LANGUAGE_C,
    LANGUAGE_FORTRAN,
};

/* C++ counts as C. */
enum language variables_language(const struct profile *profile, const struct code *code);

/* Of struct variable: those that the programmer declared in the function that has the code, and in
 * the inlined ones that have it. Those in scope come first, and of them the innermost. */
GArray *variables_around(const struct profile *profile, const struct code *code);
/* The first of those with that name, in a function that is inlined this deep; or NULL. */
const struct variable *variables_named(const GArray *variables, const char *name, int inlining);
/* One that the code's unit declares outside its functions. */
bool variables_find_static(const struct profile *profile, const struct code *code, const char *name,
                           struct variable *variable);

/* Whether at that code it has the byte that lies this far below the start of the frame. */
bool variable_is_in_frame(const struct profile *profile, const struct variable *variable,
                          const struct code *code, uint64_t depth_bytes, uint64_t *offset);
/* Whether variable_is_in_frame can find it at all. */
bool variable_has_known_place(const struct profile *profile, const struct variable *variable,
                              const struct code *code);
/* False for one that the optimiser has taken apart, keeps in registers or has dropped. */
bool variable_is_in_memory(const struct profile *profile, const struct variable *variable,
                           const struct code *code);
/* Whether it is there before that instruction runs. The register's number is DWARF's. */
bool variable_is_in_register(const struct profile *profile, const struct variable *variable,
                             const struct code *code, uint32_t number);
