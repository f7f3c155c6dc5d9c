/* Source positions from one file's DWARF. Units, and the functions in them, are indexed when they
 * are first needed. */
#pragma once

#include "shell/profile/entry_names.h"
#include "shell/profile/source_scope.h"
#include "shell/profile/split_units.h"

/* Strings are interned with GLib, so equal ones are the same pointer, and live forever. */
struct source_frame {
    const char *function;
    /* NULL and 0 where unknown. */
    const char *file;
    int line;
    /* What tells overloads apart: an inlined frame's entry, and another's symbol. They last as long
     * as the profile. */
    Dwarf_Die *copy;
    const char *symbol;
    /* NULL where unknown. */
    const struct source_scope *scope;
    /* It was inlined into the next frame. */
    bool is_inlined;
    /* Its function is the compiled one, or a copy of that which was inlined into it. */
    bool is_own;
    /* In a stack: frames between this one and the next may be left out. */
    bool is_folded;
};

struct debug_info;

/* `shared` is the file that dwz has moved common entries to, or NULL. All three must last. NULL if
 * `image` has nothing that can be read. */
struct debug_info *debug_info_new(const struct elf_image *image, const struct elf_image *shared,
                                  const struct program_place *place);
void debug_info_free(struct debug_info *info);

/* Does in threads most of what debug_info_scope will do for these spans (spans.h). */
void debug_info_prepare(struct debug_info *info, const GArray *ranges);

/* The innermost, or NULL. The answer holds up to `end`. */
const struct source_scope *debug_info_scope(struct debug_info *info, Dwarf_Addr address,
                                            Dwarf_Addr *end);

/* Appends the inlined frames at `address`, innermost first, and gives `compiled` its line. */
void debug_info_frames(struct debug_info *info, Dwarf_Addr address, GArray *frames,
                       struct source_frame *compiled);

/* Appends the entries of the inlined copies that hold `address`, except those in the set `seen`, to
 * which it adds them. */
void debug_info_copies(struct debug_info *info, Dwarf_Addr address, GHashTable *seen,
                       GPtrArray *copies);

/* NULL if no unit with lines has the address. */
struct unit_lines *debug_info_lines(struct debug_info *info, Dwarf_Addr address);

/* The name of the Fortran procedure at `address`; NULL for any other language. */
const char *debug_info_fortran_name(struct debug_info *info, Dwarf_Addr address);

/* The compiled function that holds the address; false if there is none. */
bool debug_info_function(struct debug_info *info, Dwarf_Addr address, Dwarf_Die *function);

Dwarf *debug_info_dwarf(const struct debug_info *info);
/* NULL if no unit has the address. */
const Dwarf_Die *debug_info_unit(struct debug_info *info, Dwarf_Addr address);

/* Of Dwarf_Die, for the caller to free: the roots of all units, with split ones and those of types.
 */
GArray *debug_info_all_units(struct debug_info *info);
/* For what others work out from its entries, and keep as long as it lasts. */
GData **debug_info_derived(struct debug_info *info);
/* Among those, a table with that name, whose keys are addresses. It is made on demand. */
GHashTable *debug_info_table(struct debug_info *info, const char *name, GDestroyNotify free_value);
/* NULL unless the address is in a split unit. */
const struct split_unit *debug_info_split_unit(struct debug_info *info, Dwarf_Addr address);
/* The interned path of the file that declares the entry, or NULL. */
const char *debug_info_declared_in(struct debug_info *info, Dwarf_Die *die);
bool debug_info_is_big_endian(const struct debug_info *info);

/* Opens every unit, and adds their interned paths of source files to the set. */
void debug_info_list_files(struct debug_info *info, GHashTable *paths);
const struct split_units *debug_info_split_units(const struct debug_info *info);
