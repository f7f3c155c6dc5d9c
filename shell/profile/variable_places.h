/* Which variables are in which register or stack slot, all through one compiled function and what
 * was inlined into it. Registers have DWARF's numbers. */
#pragma once

#include "shell/profile/data_type.h"
#include "shell/profile/profile.h"

struct variable_places;

/* A byte of an object of a known type. */
struct typed_place {
    const struct data_type *type;
    uint64_t offset;
};

struct placed_variable {
    /* The variable's byte that the register or the slot starts with. */
    struct typed_place place;
    /* The variable is so much more than what the register holds. */
    int64_t addend;
    /* What the register or the slot holds is not the variable, but the address of that byte. */
    bool is_indirect;
    /* It is a parameter of an inlined function. */
    bool is_passed;
    /* It is `this` of a constructor. */
    bool is_constructed;
};

/* Of the function that has the code; NULL without debug information. The profile keeps it. */
struct variable_places *variable_places_of(const struct profile *profile, const struct code *code);

/* Both append struct placed_variable, as things stand before the instruction at `address`. The slot
 * is at that distance from what the register `base` holds. */
void variable_places_in_register(const struct variable_places *places, uint64_t address,
                                 unsigned number, GArray *found);
void variable_places_in_slot(const struct variable_places *places, uint64_t address, unsigned base,
                             int64_t displacement, GArray *found);

/* That of `this`, or NULL. */
const struct data_type *variable_places_class(struct debug_info *info, Dwarf_Die *function);
/* The class that a function constructs, or NULL if it is no constructor. */
const struct data_type *variable_places_constructed(struct debug_info *info, Dwarf_Die *function);
