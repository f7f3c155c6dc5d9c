/* Source positions from one file's DWARF. Units are indexed when they are first needed. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>

/* Strings are interned with GLib, so equal ones are the same pointer, and live forever. */
struct source_frame {
    const char *function;
    /* NULL and 0 where unknown. */
    const char *file;
    int line;
    /* It was inlined into the next frame. */
    bool is_inlined;
    /* Its function is the compiled one, or a copy of that which was inlined into it. */
    bool is_own;
    /* In a stack: frames between this one and the next may be left out. */
    bool is_folded;
};

struct debug_info;

struct debug_info *debug_info_new(Dwarf *dwarf);
void debug_info_free(struct debug_info *info);

/* Appends the frames at `address`, innermost first; at least one. The last has no function name,
 * because that is the symbol table's to give. */
void debug_info_frames(struct debug_info *info, Dwarf_Addr address, GArray *frames);

/* The name of the Fortran procedure at `address`; NULL for any other language. */
const char *debug_info_fortran_name(struct debug_info *info, Dwarf_Addr address);

/* The compiled function that holds the address; false if there is none. */
bool debug_info_function(struct debug_info *info, Dwarf_Addr address, Dwarf_Die *function);

Dwarf *debug_info_dwarf(const struct debug_info *info);
/* NULL if no unit has the address. */
const Dwarf_Die *debug_info_unit(const struct debug_info *info, Dwarf_Addr address);
