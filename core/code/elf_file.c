#include "core/code/elf_file.h"

#include "core/valgrind/system.h"

#define DEBUG_ROOT "/usr/lib/debug"

enum {
    CHUNK_BYTES = 1 << 16
};

static void *read_range(const struct elf_file *file, uint64_t offset, uint64_t size_bytes)
{
    uint64_t file_bytes = (uint64_t)file->status.size;
    if (offset > file_bytes || size_bytes > file_bytes - offset || size_bytes >= SIZE_MAX / 2)
        return NULL;
    uint8_t *bytes = platform_resize("elf.range", NULL, (size_t)size_bytes + 1);
    bytes[size_bytes] = 0;
    if (platform_read_at(file->fd, bytes, (size_t)size_bytes, offset) == 0)
        return bytes;
    platform_free(bytes);
    return NULL;
}

void *elf_read_section(const struct elf_file *file, const ElfSection *section)
{
    if (!section || section->sh_type == SHT_NOBITS)
        return NULL;
    return read_range(file, section->sh_offset, section->sh_size);
}

static void read_build_id(struct elf_file *file, uint64_t offset, uint64_t size_bytes)
{
    uint8_t *notes = read_range(file, offset, size_bytes);
    for (uint64_t at = 0; notes && at + sizeof(Elf32_Nhdr) <= size_bytes;) {
        const Elf32_Nhdr *note = (const void *)(notes + at);
        uint64_t value_at = at + sizeof *note + ((uint64_t)note->n_namesz + 3) / 4 * 4;
        at = value_at + ((uint64_t)note->n_descsz + 3) / 4 * 4;
        if (at <= size_bytes && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
            VG_(memcmp)(note + 1, "GNU", 4) == 0 && note->n_descsz <= MAX_BUILD_ID_BYTES) {
            VG_(memcpy)(file->build_id.bytes, notes + value_at, note->n_descsz);
            file->build_id.size_bytes = note->n_descsz;
        }
    }
    platform_free(notes);
}

static void read_sections(struct elf_file *file, const ELF_TYPE(Ehdr) * header)
{
    /* From SHN_LORESERVE on, a number does not fit in the header, and is in the first section. */
    ElfSection first;
    if (!header->e_shoff || platform_read_at(file->fd, &first, sizeof first, header->e_shoff))
        return;
    uint64_t n_sections = header->e_shnum ? header->e_shnum : first.sh_size;
    size_t names_index = header->e_shstrndx == SHN_XINDEX ? first.sh_link : header->e_shstrndx;
    if (n_sections <= UINT32_MAX)
        file->sections = read_range(file, header->e_shoff, n_sections * sizeof(ElfSection));
    file->n_sections = file->sections ? (size_t)n_sections : 0;
    if (names_index < file->n_sections) {
        const ElfSection *names = &file->sections[names_index];
        file->section_names = elf_read_section(file, names);
        file->section_names_bytes = file->section_names ? names->sh_size : 0;
    }
}

static bool read_headers(struct elf_file *file)
{
    ELF_TYPE(Ehdr) header;
    if (platform_read_at(file->fd, &header, sizeof header, 0) ||
        VG_(memcmp)(header.e_ident, ELFMAG, SELFMAG) || header.e_phentsize != sizeof(ElfSegment))
        return false;

    file->segments = read_range(file, header.e_phoff, header.e_phnum * sizeof(ElfSegment));
    file->n_segments = file->segments ? header.e_phnum : 0;
    read_sections(file, &header);
    /* A debug file's segments describe the file that it was split from, so sections come first. */
    for (size_t i = 0; i < file->n_sections; i++)
        if (file->sections[i].sh_type == SHT_NOTE)
            read_build_id(file, file->sections[i].sh_offset, file->sections[i].sh_size);
    for (size_t i = 0; i < file->n_segments && !file->n_sections; i++)
        if (file->segments[i].p_type == PT_NOTE)
            read_build_id(file, file->segments[i].p_offset, file->segments[i].p_filesz);
    return true;
}

bool elf_open(struct elf_file *file, const char *path)
{
    *file = (struct elf_file){ 0 };
    /* Opening a device or a FIFO could have an effect. */
    if (sr_isError(VG_(stat)(path, &file->status)) || !VKI_S_ISREG(file->status.mode))
        return false;
    file->fd = VG_(fd_open)(path, VKI_O_RDONLY, 0);
    if (file->fd < 0)
        return false;
    if (read_headers(file))
        return true;
    elf_close(file);
    return false;
}

void elf_close(struct elf_file *file)
{
    VG_(close)(file->fd);
    platform_free(file->segments);
    platform_free(file->sections);
    platform_free(file->section_names);
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
    return a->size_bytes == b->size_bytes && VG_(memcmp)(a->bytes, b->bytes, a->size_bytes) == 0;
}

static bool open_with_id(struct elf_file *file, const char *path, const struct build_id *wanted)
{
    if (!elf_open(file, path))
        return false;
    if (build_id_equal(&file->build_id, wanted))
        return true;
    elf_close(file);
    return false;
}

/* As .gnu_debuglink has it. */
static uint32_t checksum_of(const struct elf_file *file)
{
    static uint32_t table[256];
    for (uint32_t byte = 0; byte < N_ITEMS(table); byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
    }
    uint32_t sum = UINT32_MAX;
    for (uint64_t at = 0, n_bytes = 0; at < (uint64_t)file->status.size; at += n_bytes) {
        n_bytes = (uint64_t)file->status.size - at;
        n_bytes = n_bytes < CHUNK_BYTES ? n_bytes : CHUNK_BYTES;
        uint8_t *bytes = read_range(file, at, n_bytes);
        for (size_t i = 0; bytes && i < n_bytes; i++)
            sum = sum >> 8 ^ table[(sum ^ bytes[i]) & UINT8_MAX];
        platform_free(bytes);
    }
    return ~sum;
}

/* Without a build id, only the link's checksum tells the right file. */
static bool open_linked(struct elf_file *file, const char *path, const struct build_id *id,
                        uint32_t checksum)
{
    if (!open_with_id(file, path, id))
        return false;
    if (id->size_bytes || checksum_of(file) == checksum)
        return true;
    elf_close(file);
    return false;
}

bool elf_open_debug_file(struct elf_file *file, const struct elf_file *program, const char *path)
{
    const struct build_id *id = &program->build_id;
    char candidate[MAX_PATH_BYTES];
    char *end = candidate + VG_(sprintf)(candidate, DEBUG_ROOT "/.build-id/%02x/", id->bytes[0]);
    for (size_t i = 1; i < id->size_bytes; i++)
        end += VG_(sprintf)(end, "%02x", id->bytes[i]);
    VG_(strcpy)(end, ".debug");
    bool found = id->size_bytes > 1 && open_with_id(file, candidate, id);

    static const char *const places[][2] = { { "", "" }, { "", "/.debug" }, { DEBUG_ROOT, "" } };
    const ElfSection *section = elf_find_section(program, ".gnu_debuglink");
    char *link = elf_read_section(program, section);
    uint32_t checksum = 0;
    if (link && section->sh_size >= sizeof checksum)
        VG_(memcpy)(&checksum, link + section->sh_size - sizeof checksum, sizeof checksum);
    for (size_t i = 0; link && !found && i < N_ITEMS(places); i++) {
        VG_(snprintf)
        (candidate, sizeof candidate, "%s%s%s/%s", places[i][0], VG_(dirname)(path), places[i][1],
         link);
        found = VG_(strcmp)(candidate, path) != 0 && open_linked(file, candidate, id, checksum);
    }
    platform_free(link);
    return found;
}

bool elf_reopen(struct elf_file *file, const char *path, const struct build_id *id,
                uint64_t size_bytes)
{
    if (!open_with_id(file, path, id))
        return false;
    if ((uint64_t)file->status.size == size_bytes)
        return true;
    elf_close(file);
    return false;
}

static bool is_below(const char *path, const char *folder)
{
    return VG_(strncmp)(path, folder, VG_(strlen)(folder)) == 0;
}

bool elf_is_installed(const char *path)
{
    const char *in_usr = is_below(path, "/usr/") ? path + VG_(strlen)("/usr") : path;
    return is_below(in_usr, "/lib") || is_below(in_usr, "/bin/") || is_below(in_usr, "/sbin/");
}

const char *elf_section_name(const struct elf_file *file, const ElfSection *section)
{
    return section->sh_name < file->section_names_bytes ? file->section_names + section->sh_name
                                                        : "";
}

const ElfSection *elf_find_section(const struct elf_file *file, const char *name)
{
    for (size_t i = 0; i < file->n_sections; i++)
        if (VG_(strcmp)(elf_section_name(file, &file->sections[i]), name) == 0)
            return &file->sections[i];
    return NULL;
}

uint32_t *elf_read_large_indexes(const struct elf_file *file, const ElfSection *symbols)
{
    for (size_t i = 0; i < file->n_sections; i++) {
        const ElfSection *section = &file->sections[i];
        if (section->sh_type == SHT_SYMTAB_SHNDX &&
            section->sh_link == (size_t)(symbols - file->sections) &&
            section->sh_size / sizeof(uint32_t) >= symbols->sh_size / sizeof(ElfSymbol))
            return elf_read_section(file, section);
    }
    return NULL;
}

const ElfSection *elf_symbol_section(const struct elf_file *file, const ElfSymbol *symbol,
                                     uint32_t large_index)
{
    if (symbol->st_shndx >= SHN_LORESERVE && symbol->st_shndx != SHN_XINDEX)
        return NULL;
    size_t index = symbol->st_shndx == SHN_XINDEX ? large_index : symbol->st_shndx;
    return index < file->n_sections ? &file->sections[index] : NULL;
}

bool elf_code_address(const struct elf_file *file, uint64_t file_offset, Addr *address)
{
    for (size_t i = 0; i < file->n_segments; i++) {
        const ElfSegment *segment = &file->segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
            file_offset >= VG_PGROUNDDN(segment->p_offset) &&
            file_offset < segment->p_offset + segment->p_filesz) {
            *address = (Addr)(segment->p_vaddr + file_offset - segment->p_offset);
            return true;
        }
    }
    return false;
}
