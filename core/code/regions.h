/* Divides an ELF file's code into regions, from its symbols, unwind table and stubs.
 * Addresses are the linker's. Regions are sorted and never overlap; there may be gaps. */
#pragma once

#include "core/code/elf_file.h"

enum region_kind {
    REGION_FUNCTION,
    /* A specialised copy (`f.constprop.0`, `f.isra.0`): f, with other arguments. */
    REGION_CLONE,
    /* The body that the compiler split off f's first tests (`f.part.0`). */
    REGION_PART,
    /* Unlikely code, moved away from the function that jumps to it. */
    REGION_COLD,
    REGION_STUB,
};

struct region {
    Addr start;
    Addr end;
    enum region_kind kind;
    /* Its symbol has no size, so it may cover functions that have no symbol. */
    bool is_open_ended;
    /* The symbols at `start`, best name first, and then NULL. */
    const char **names;
    /* The region that stands for the same source function; mostly itself. */
    struct region *original;
    /* Filled in by the code map when the code first runs. */
    struct function *function;
};

struct regions {
    struct region *items;
    size_t n_items;
};

/* The result, with its names, lives as long as the process. */
struct regions regions_read(const struct elf_file *file, const char *path);
struct region *regions_find(const struct regions *regions, Addr address);
