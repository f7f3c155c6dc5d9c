/* Small questions to DWARF's entries. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_CHILD(child, parent)                                                            \
    for (Dwarf_Die child, *child##_at = dwarf_child(parent, &child) ? NULL : &child; child##_at; \
         child##_at = dwarf_siblingof(&child, &child) ? NULL : &child)
/* NOLINTEND(bugprone-macro-parentheses) */

/* `fallback` unless the attribute is a constant. A negative one wraps around. */
static inline uint64_t entry_number(Dwarf_Die *die, unsigned attribute, uint64_t fallback)
{
    Dwarf_Attribute value;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr(die, attribute, &value), &number) ? fallback : number;
}

/* `target` may be `die`. */
static inline bool entry_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
    Dwarf_Attribute link;
    Dwarf_Die found;
    if (!dwarf_formref_die(dwarf_attr(die, attribute, &link), &found))
        return false;
    *target = found;
    return true;
}

static inline uint64_t entry_word_bytes(Dwarf_Die *die)
{
    uint8_t size_bytes = sizeof(uint64_t);
    dwarf_diecu(die, &(Dwarf_Die){ 0 }, &size_bytes, NULL);
    return size_bytes;
}
