#include "shell/profile/word_variables.h"

#include "shell/base/arrays.h"
#include "shell/profile/binaries.h"

#include <dwarf.h>

struct search {
    const struct profile *profile;
    const struct code *code;
    struct frame_word word;
    Dwarf_Addr address;
    Dwarf_Die function;
};

static size_t expression_of(const struct search *search, Dwarf_Die die, unsigned name,
                            Dwarf_Op **first)
{
    Dwarf_Attribute attribute;
    size_t length = 0;
    return dwarf_getlocation_addr(dwarf_attr(&die, name, &attribute), search->address, first,
                                  &length, 1) == 1
               ? length
               : 0;
}

static int register_of(const Dwarf_Op *operation, uint8_t first, uint8_t last)
{
    return operation->atom >= first && operation->atom <= last ? operation->atom - first
                                                               : NO_REGISTER;
}

/* False unless the operation gives a place in the frame. */
static bool find_depth(const struct search *search, const Dwarf_Op *place, uint64_t *depth_bytes)
{
    int number = register_of(place, DW_OP_breg0, DW_OP_breg31);
    Dwarf_Op *base = NULL;
    if (place->atom == DW_OP_fbreg &&
        expression_of(search, search->function, DW_AT_frame_base, &base) == 1)
        number = register_of(base, DW_OP_reg0, DW_OP_reg31);
    *depth_bytes = 0;
    bool is_known = number == NO_REGISTER ? base && base->atom == DW_OP_call_frame_cfa
                                          : saved_registers_depth_of(search->profile, search->code,
                                                                     number, depth_bytes);
    *depth_bytes -= place->number;
    return is_known;
}

static bool piece_has_word(const struct search *search, const Dwarf_Op *place, uint64_t size_bytes,
                           uint64_t *offset)
{
    uint64_t depth_bytes = 0;
    *offset = 0;
    if (search->word.register_number != NO_REGISTER)
        return register_of(place, DW_OP_reg0, DW_OP_reg31) == search->word.register_number;
    if (!find_depth(search, place, &depth_bytes))
        return false;
    *offset = depth_bytes - search->word.depth_bytes;
    return *offset < size_bytes;
}

static bool variable_has_word(const struct search *search, const struct variable *variable,
                              uint64_t *offset)
{
    Dwarf_Op *operations = NULL;
    size_t length = expression_of(search, variable->die, DW_AT_location, &operations);
    if (length == 1)
        return piece_has_word(
            search, operations,
            variable->type && !variable->is_alias ? MAX(variable->type->size_bytes, 1) : 1, offset);
    uint64_t n_before = 0;
    for (size_t first = 0, i = 0; i < length; i++) {
        if (operations[i].atom != DW_OP_piece)
            continue;
        if (i == first + 1 &&
            piece_has_word(search, &operations[first], operations[i].number, offset)) {
            *offset += n_before;
            return true;
        }
        n_before += operations[i].number;
        first = i + 1;
    }
    return false;
}

bool word_variables_find(const struct profile *profile, const struct code *code,
                         struct frame_word word, struct variable *found, uint64_t *offset)
{
    struct search search = { profile, code, word };
    struct debug_info *info = binaries_debug_info(profile, code, &search.address);
    if (!info || !debug_info_function(info, search.address, &search.function))
        return false;
    g_autoptr(GArray) variables = variables_around(profile, code);
    bool is_found = false;
    FOR_EACH_ITEM (const struct variable, variable, variables) {
        uint64_t inside = 0;
        /* An inlined function's parameter is only another name for its caller's variable. */
        if (variable->is_in_scope && (!is_found || variable->inlining < found->inlining) &&
            variable_has_word(&search, variable, &inside)) {
            *found = *variable;
            *offset = inside;
            is_found = true;
        }
    }
    return is_found;
}
