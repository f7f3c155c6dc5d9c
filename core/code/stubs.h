/* Stubs are what a linker or a compiler puts between a call and its callee: PLT entries, veneers,
 * retpolines. They are no functions, and their instructions are the caller's. */
#pragma once

#include "core/code/elf_file.h"

struct stub {
    Addr start;
    Addr size_bytes;
    /* It was only recognised by its code, which may also be part of a function. */
    bool is_guess;
};

void stubs_walk(const struct elf_file *file, void (*visit)(void *context, const struct stub *stub),
                void *context);
bool stubs_is_name(const char *symbol);
