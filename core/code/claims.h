/* All that an ELF file says about where its functions are. The claims may overlap. */
#pragma once

#include "core/code/elf_file.h"

/* What claims a range of code; of several at one address, the lowest wins. */
enum evidence {
    EVIDENCE_STUB_SECTION,
    EVIDENCE_FUNCTION_SYMBOL,
    EVIDENCE_STUB_CODE,
    EVIDENCE_LABEL,
    EVIDENCE_UNWIND_ENTRY,
};

struct claim {
    Addr start;
    /* Zero for a symbol with no size, which reaches the next claim or `section_end`. */
    Addr size_bytes;
    Addr section_end;
    char *name;
    /* Numbers the source file of a local symbol; 0 for all others. */
    uint32_t unit;
    uint8_t evidence;
    uint8_t binding;
    bool starts_mid_frame;
    bool is_ifunc;
};

struct claims {
    struct claim *items;
    size_t n_items;
    size_t capacity;
};

/* Sorted by start, and the best first. The caller frees `items`; the names stay. */
struct claims claims_read(const struct elf_file *file, const char *path);
