/* Bounded reading of an ELF file of the tool's own class and byte order. */
#pragma once

#include "core/valgrind/api.h"

#include <elf.h>

#if VG_WORDSIZE == 8
#define ELF_TYPE(name) Elf64_##name
#else
#define ELF_TYPE(name) Elf32_##name
#endif
typedef ELF_TYPE(Shdr) ElfSection;
typedef ELF_TYPE(Phdr) ElfSegment;
typedef ELF_TYPE(Sym) ElfSymbol;

enum {
    MAX_BUILD_ID_BYTES = 64
};

struct build_id {
    uint8_t bytes[MAX_BUILD_ID_BYTES];
    size_t size_bytes;
};

struct elf_file {
    int fd;
    struct vg_stat status;
    struct build_id build_id;
    ElfSegment *segments;
    size_t n_segments;
    ElfSection *sections;
    size_t n_sections;
    char *section_names;
    size_t section_names_bytes;
};

/* False, with nothing to close, unless `path` is a readable ELF file. */
bool elf_open(struct elf_file *file, const char *path);
/* Opens the file that holds what was stripped from `program`, found by build id or debug link. */
bool elf_open_debug_file(struct elf_file *file, const struct elf_file *program, const char *path);
/* As elf_open, if it is still the same build. */
bool elf_reopen(struct elf_file *file, const char *path, const struct build_id *id,
                uint64_t size_bytes);
void elf_close(struct elf_file *file);
/* Whether the path is in one of the distribution's folders. */
bool elf_is_installed(const char *path);

const char *elf_section_name(const struct elf_file *file, const ElfSection *section);
const ElfSection *elf_find_section(const struct elf_file *file, const char *name);
/* The section's bytes and a final zero, for the caller to free; NULL if the file lacks them. */
void *elf_read_section(const struct elf_file *file, const ElfSection *section);

/* For each symbol of that table, its section's number if that is too large for the symbol itself.
 * For the caller to free; NULL in all but a file with very many sections. */
uint32_t *elf_read_large_indexes(const struct elf_file *file, const ElfSection *symbols);
/* NULL if the symbol is in none. */
const ElfSection *elf_symbol_section(const struct elf_file *file, const ElfSymbol *symbol,
                                     uint32_t large_index);

/* The link-time address of the code at `file_offset`, which may be a segment's rounded start. */
bool elf_code_address(const struct elf_file *file, uint64_t file_offset, Addr *address);

bool build_id_equal(const struct build_id *a, const struct build_id *b);
