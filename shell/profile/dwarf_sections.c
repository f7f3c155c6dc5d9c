#include "shell/profile/dwarf_sections.h"

#include "shell/profile/kept_builds.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* ELFCOMPRESS_ZSTD, which older headers lack. */
    COMPRESSED_WITH_ZSTD = 2,
    MAX_ZLIB_RATIO = 1032,
    WORTH_A_THREAD_BYTES = 1 << 20,
    /* The sections that are kept inflated. */
    MIN_KEPT_BYTES = 256 << 10,
    MAX_KEPT_BYTES = 64 << 20,
    MAX_PACKED_LOCATIONS_BYTES = 1 << 20,
};

#define SYSTEM_DEBUG_FILES "/usr/lib/debug/"
#define KEPT_SECTION "inflated"

static const char *const names[N_SECTIONS] = {
    [SECTION_INFO] = ".debug_info",
    [SECTION_TYPES] = ".debug_types",
    [SECTION_ABBREV] = ".debug_abbrev",
    [SECTION_STR] = ".debug_str",
    [SECTION_STR_OFFSETS] = ".debug_str_offsets",
    [SECTION_LINE] = ".debug_line",
    [SECTION_LINE_STR] = ".debug_line_str",
    [SECTION_ADDR] = ".debug_addr",
    [SECTION_RANGES] = ".debug_ranges",
    [SECTION_RNGLISTS] = ".debug_rnglists",
    [SECTION_LOC] = ".debug_loc",
    [SECTION_LOCLISTS] = ".debug_loclists",
    [SECTION_CU_INDEX] = ".debug_cu_index",
};

struct inflation {
    struct dwarf_input packed;
    size_t size_bytes;
    /* NULL if it fails. */
    uint8_t *plain;
    GThread *thread;
    /* Where it is to be kept, or NULL. */
    char *key;
};

/* A zlib stream ends with that of what it holds. */
static uint32_t checksum_of(const struct inflation *job)
{
    uint32_t checksum = 0;
    if (job->packed.end - job->packed.next >= (ptrdiff_t)sizeof checksum)
        memcpy(&checksum, job->packed.end - sizeof checksum, sizeof checksum);
    return GUINT32_FROM_BE(checksum);
}

/* Nearly every run needs the C library's, and inflating that is half the time of a summary. */
static bool find_kept(const struct elf_image *image, const char *name, struct inflation *job)
{
    if (!*image->build_id || !g_str_has_prefix(image->path, SYSTEM_DEBUG_FILES) ||
        job->size_bytes < MIN_KEPT_BYTES || job->size_bytes > MAX_KEPT_BYTES)
        return false;
    job->key = g_strconcat(image->build_id, name, NULL);
    g_autofree char *path = kept_builds_find(job->key, KEPT_SECTION);
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd < 0)
        return false;
    uint8_t *plain = lseek(fd, 0, SEEK_END) == (off_t)job->size_bytes
                         ? mmap(NULL, job->size_bytes, PROT_READ, MAP_PRIVATE, fd, 0)
                         : MAP_FAILED;
    close(fd);
    if (plain == MAP_FAILED)
        return false;
    if (libdeflate_adler32(1, plain, job->size_bytes) != checksum_of(job)) {
        munmap(plain, job->size_bytes);
        return false;
    }
    job->plain = plain;
    g_clear_pointer(&job->key, g_free);
    return true;
}

static void *run_inflation(void *item)
{
    struct inflation *job = item;
    size_t n_packed = (size_t)(job->packed.end - job->packed.next);
    uint8_t *plain =
        mmap(NULL, job->size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (plain == MAP_FAILED)
        return NULL;
    /* Faults on small pages take as long as the inflating. */
    madvise(plain, job->size_bytes, MADV_HUGEPAGE);
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    if (state && libdeflate_zlib_decompress(state, job->packed.next, n_packed, plain,
                                            job->size_bytes, NULL) == LIBDEFLATE_SUCCESS)
        job->plain = plain;
    else
        munmap(plain, job->size_bytes);
    libdeflate_free_decompressor(state);
    return NULL;
}

/* The file's pages that were read for it need not count as ours. */
static void release_packed(const struct elf_image *image, const struct inflation *job)
{
    size_t page_bytes = (size_t)getpagesize();
    const uint8_t *file = (const uint8_t *)elf_rawfile(image->elf, NULL);
    size_t start = (size_t)(job->packed.next - file) / page_bytes + 1;
    size_t end = (size_t)(job->packed.end - file) / page_bytes;
    if ((uintptr_t)file % page_bytes == 0 && start < end && end <= image->size_bytes / page_bytes)
        madvise((void *)(file + start * page_bytes), (end - start) * page_bytes, MADV_DONTNEED);
}

static struct dwarf_input bytes_of(Elf_Data *data)
{
    const uint8_t *first = data ? data->d_buf : NULL;
    return (struct dwarf_input){ first, first ? first + data->d_size : NULL };
}

/* Returns nothing if it has left the work to `job`. */
static struct dwarf_input begin_reading(const struct elf_image *image, const char *name,
                                        struct inflation *job)
{
    g_autofree char *old_name = g_strconcat(".z", name + 1, NULL);
    Elf_Scn *section = elf_image_section(image, name);
    if (!section && (section = elf_image_section(image, old_name)))
        elf_compress_gnu(section, 0, 0);
    GElf_Shdr header;
    GElf_Chdr packing;
    if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED))
        return bytes_of(elf_getdata(section, NULL));
    if (!gelf_getchdr(section, &packing) || packing.ch_type != ELFCOMPRESS_ZLIB)
        return bytes_of(elf_compress(section, 0, 0) > 0 ? elf_getdata(section, NULL) : NULL);
    job->packed = dwarf_from(bytes_of(elf_rawdata(section, NULL)),
                             gelf_fsize(image->elf, ELF_T_CHDR, 1, EV_CURRENT));
    job->size_bytes = packing.ch_size / MAX_ZLIB_RATIO <= header.sh_size ? packing.ch_size : 0;
    if (find_kept(image, name, job))
        return (struct dwarf_input){ 0 };
    if (job->size_bytes >= WORTH_A_THREAD_BYTES)
        job->thread = g_thread_try_new("inflate", run_inflation, job, NULL);
    if (!job->thread)
        run_inflation(job);
    return (struct dwarf_input){ 0 };
}

/* Location lists only name the variables of optimised code, so no report waits long for them. */
static bool is_worth_reading(const struct elf_image *image, size_t kind, const char *name)
{
    GElf_Shdr header;
    if (kind != SECTION_LOC && kind != SECTION_LOCLISTS)
        return true;
    if (!gelf_getshdr(elf_image_section(image, name), &header))
        return false;
    return !(header.sh_flags & SHF_COMPRESSED) ||
           (header.sh_size <= MAX_PACKED_LOCATIONS_BYTES &&
            !g_str_has_prefix(image->path, SYSTEM_DEBUG_FILES));
}

void dwarf_sections_read(struct dwarf_sections *sections, const struct elf_image *image,
                         const char *suffix)
{
    *sections = (struct dwarf_sections){ .image = image };
    struct inflation jobs[N_SECTIONS] = { 0 };
    for (size_t i = 0; i < N_SECTIONS; i++) {
        g_autofree char *name = g_strconcat(names[i], i == SECTION_CU_INDEX ? "" : suffix, NULL);
        if (is_worth_reading(image, i, name))
            sections->of[i] = begin_reading(image, name, &jobs[i]);
    }
    bool is_big_endian = elf_getident(image->elf, NULL)[EI_DATA] == ELFDATA2MSB;
    for (size_t i = 0; i < N_SECTIONS; i++) {
        if (jobs[i].thread)
            g_thread_join(jobs[i].thread);
        if (jobs[i].plain && jobs[i].key)
            kept_builds_store(jobs[i].key, KEPT_SECTION, jobs[i].plain, jobs[i].size_bytes);
        g_free(jobs[i].key);
        sections->is_owned[i] = jobs[i].plain != NULL;
        if (jobs[i].plain) {
            sections->of[i] =
                (struct dwarf_input){ jobs[i].plain, jobs[i].plain + jobs[i].size_bytes };
            release_packed(image, &jobs[i]);
        }
        sections->of[i].is_foreign = is_big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN);
    }
}

static size_t add_section(Elf *view, GElf_Shdr header, const void *bytes)
{
    Elf_Scn *section = elf_newscn(view);
    Elf_Data *data = elf_newdata(section);
    if (data) {
        data->d_buf = (void *)bytes;
        data->d_size = header.sh_size;
        data->d_type = ELF_T_BYTE;
    }
    gelf_update_shdr(section, &header);
    return elf_ndxscn(section);
}

/* The view is an ELF file in the making, whose sections point to ours. */
Dwarf *dwarf_sections_begin(struct dwarf_sections *sections)
{
    enum {
        NAME_BYTES = 24
    };
    static char name_table[N_SECTIONS + 1][NAME_BYTES];
    static gsize has_names;
    if (g_once_init_enter(&has_names)) {
        for (size_t i = 0; i < N_SECTIONS; i++)
            g_strlcpy(name_table[i + 1], names[i], NAME_BYTES);
        g_once_init_leave(&has_names, 1);
    }
    Elf *file = sections->image->elf;
    Elf *view = sections->view = elf_clone(file, ELF_C_EMPTY);
    GElf_Ehdr header;
    if (!dwarf_has_more(&sections->of[SECTION_INFO]) || !gelf_getehdr(file, &header) ||
        !gelf_newehdr(view, gelf_getclass(file)))
        return NULL;
    header.e_shstrndx = (GElf_Half)add_section(
        view, (GElf_Shdr){ .sh_type = SHT_STRTAB, .sh_size = sizeof name_table }, name_table);
    gelf_update_ehdr(view, &header);
    for (size_t i = 0; i < SECTION_CU_INDEX; i++) {
        const struct dwarf_input *bytes = &sections->of[i];
        if (dwarf_has_more(bytes))
            add_section(view,
                        (GElf_Shdr){ (GElf_Word)(i + 1) * NAME_BYTES, SHT_PROGBITS,
                                     .sh_size = (size_t)(bytes->end - bytes->next) },
                        bytes->next);
    }
    return sections->dwarf = dwarf_begin_elf(view, DWARF_C_READ, NULL);
}

void dwarf_sections_clear(struct dwarf_sections *sections)
{
    dwarf_end(sections->dwarf);
    elf_end(sections->view);
    for (size_t i = 0; i < N_SECTIONS; i++)
        if (sections->is_owned[i])
            munmap((void *)sections->of[i].next,
                   (size_t)(sections->of[i].end - sections->of[i].next));
}

uint64_t dwarf_sections_entries_bytes(const struct elf_image *image, bool *is_compressed)
{
    Elf_Scn *section = elf_image_section(image, names[SECTION_INFO]);
    GElf_Shdr header;
    GElf_Chdr packing;
    *is_compressed = gelf_getchdr(section, &packing) != NULL;
    return *is_compressed ? packing.ch_size : gelf_getshdr(section, &header) ? header.sh_size : 0;
}

const char *dwarf_sections_unknown_compression(const struct elf_image *image)
{
    Elf_Scn *section = elf_image_section(image, names[SECTION_INFO]);
    if (!section)
        section = elf_image_section(image, ".debug_info.dwo");
    GElf_Chdr packing;
    if (!gelf_getchdr(section, &packing) || packing.ch_type == ELFCOMPRESS_ZLIB ||
        elf_compress(section, 0, 0) > 0)
        return NULL;
    return packing.ch_type == COMPRESSED_WITH_ZSTD ? "zstd" : "an unknown method";
}
