/* What the registers and memory operands of one x86-64 function point into. */
#pragma once

#include "shell/profile/moves.h"
#include "shell/profile/variable_places.h"

struct typed_code {
    const struct profile *profile;
    struct code code;
    struct code_bytes bytes;
    /* NULL without debug information. */
    struct variable_places *places;
    /* Made on demand. */
    GHashTable *origins;
    guint n_steps;
};

/* For the function that has the code. */
void typed_code_init(struct typed_code *typed, const struct profile *profile,
                     const struct code *code);
void typed_code_clear(struct typed_code *typed);

/* Whether the address is in that function. Without debug information, any is. */
bool typed_code_has(const struct typed_code *typed, uint64_t address);

/* Before the instruction at `address`. The type is NULL if it is not known. */
struct typed_place operand_types_find(struct typed_code *typed, uint64_t address,
                                      struct operand operand);

/* False unless the register surely holds an address that the function has just taken. */
bool operand_types_find_slot(struct typed_code *typed, uint64_t address, unsigned number,
                             struct operand *slot);

static inline unsigned register_in_dwarf(unsigned number)
{
    static const uint8_t lowest[] = { 0, 2, 1, 3, 7, 6, 4, 5 };
    return number < G_N_ELEMENTS(lowest) ? lowest[number] : number;
}
