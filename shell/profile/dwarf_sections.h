/* The sections of debug information that reports need, and libdw's view of them. Left to itself,
 * libdw decompresses all sections, one after another, and cannot read a part of a .dwp file. */
#pragma once

#include "core/base/dwarf_input.h"
#include "shell/profile/elf_image.h"

#include <elfutils/libdw.h>

enum dwarf_section {
    SECTION_INFO,
    SECTION_TYPES,
    SECTION_ABBREV,
    SECTION_STR,
    SECTION_STR_OFFSETS,
    SECTION_LINE,
    SECTION_LINE_STR,
    SECTION_ADDR,
    SECTION_RANGES,
    SECTION_RNGLISTS,
    SECTION_LOC,
    SECTION_LOCLISTS,
    SECTION_CU_INDEX,
    N_SECTIONS
};

/* A zeroed one is empty. */
struct dwarf_sections {
    /* Not owned. */
    const struct elf_image *image;
    struct dwarf_input of[N_SECTIONS];
    /* Of those that were compressed. */
    bool is_owned[N_SECTIONS];
    /* NULL until dwarf_sections_begin. */
    Elf *view;
    Dwarf *dwarf;
};

/* `suffix` is "" or ".dwo". A section that cannot be decompressed stays empty. */
void dwarf_sections_read(struct dwarf_sections *sections, const struct elf_image *image,
                         const char *suffix);
/* Gives libdw the sections as they are now. NULL if there are no entries in them. */
Dwarf *dwarf_sections_begin(struct dwarf_sections *sections);
void dwarf_sections_clear(struct dwarf_sections *sections);

/* The size of .debug_info, once it is decompressed. */
uint64_t dwarf_sections_entries_bytes(const struct elf_image *image, bool *is_compressed);
/* The name of a way of compressing that the file uses and libdw lacks; or NULL. */
const char *dwarf_sections_unknown_compression(const struct elf_image *image);
