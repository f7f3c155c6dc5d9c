#include "shell/profile/binaries.h"

#include "shell/base/arrays.h"
#include "shell/profile/debug_files.h"
#include "shell/profile/debuginfod.h"
#include "shell/profile/kept_builds.h"
#include "shell/profile/spans.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum {
    MAX_HURRIED_BYTES = 64 << 20
};

struct binary {
    /* As it ran, with no build id: that is in `build_id`. */
    struct object object;
    const char *build_id;
    struct program_place place;
    /* Each is NULL while it is missing, or was not sought. */
    struct elf_image *program;
    struct elf_image *debug_file;
    struct elf_image *shared_file;
    /* Interned. */
    const char *problem;
    /* The program has more than .dynsym. */
    bool has_own_symbols;
    bool has_sought_debug_file;
    bool has_asked_server;
    bool has_read_dwarf;
    bool is_passed_over;
    bool is_prepared;
    struct debug_info *info;
    /* The program's, and the debug file's. */
    struct symbol_table *symbols[2];
};

struct binaries {
    /* By key and path. */
    GHashTable *known;
    guint n_finds;
    bool is_hurried;
};

static char *sysroot;

bool binaries_set_sysroot(const char *directory, GError **error)
{
    if (!g_file_test(directory, G_FILE_TEST_IS_DIR))
        return fail(error, "--sysroot: '%s' is not a directory", directory);
    sysroot = g_canonicalize_filename(directory, NULL);
    debug_files_set_root(sysroot);
    return true;
}

static void binary_free(void *item)
{
    struct binary *binary = item;
    g_clear_pointer(&binary->info, debug_info_free);
    for (size_t i = 0; i < G_N_ELEMENTS(binary->symbols); i++)
        g_clear_pointer(&binary->symbols[i], symbol_table_free);
    elf_image_free(binary->program);
    elf_image_free(binary->debug_file);
    elf_image_free(binary->shared_file);
    g_free(binary);
}

struct binaries *binaries_new(void)
{
    struct binaries *binaries = g_new0(struct binaries, 1);
    binaries->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, binary_free);
    return binaries;
}

void binaries_free(struct binaries *binaries)
{
    g_hash_table_unref(binaries->known);
    g_free(binaries);
}

void binaries_hurry(struct binaries *binaries)
{
    binaries->is_hurried = true;
}

bool binaries_are_hurried(const struct binaries *binaries)
{
    return binaries->is_hurried;
}

static const char *interned(char *text)
{
    const char *lasting = g_intern_string(text);
    g_free(text);
    return lasting;
}

/* Frees `path`. A kept file's key says all that the size and the time would. */
static struct elf_image *open_build(const struct binary *binary, char *path, bool is_kept)
{
    g_autoptr(owned_elf_image) image = elf_image_open(path);
    g_free(path);
    if (!image)
        return NULL;
    /* Format 1 has whole seconds, and so may a copy. */
    uint64_t ran_ns = binary->object.modified_ns;
    uint64_t unit_ns = ran_ns % NS_PER_S && image->modified_ns % NS_PER_S ? 1 : NS_PER_S;
    bool is_same = *binary->build_id || is_kept
                       ? strcmp(image->build_id, binary->build_id) == 0
                       : image->size_bytes == binary->object.size_bytes &&
                             image->modified_ns / unit_ns == ran_ns / unit_ns;
    return is_same ? g_steal_pointer(&image) : NULL;
}

/* The kept copy comes before the file itself, which a build may overwrite while it is mapped. */
static void seek_program(struct binary *binary)
{
    const char *path = binary->object.path;
    const char *key = binary->place.key;
    if (sysroot)
        binary->program = open_build(binary, g_build_filename(sysroot, path, NULL), false);
    binary->place.path = binary->program ? g_intern_string(binary->program->path) : path;
    if (!binary->program)
        binary->program = open_build(binary, kept_builds_find(key, KEPT_PROGRAM), true);
    if (binary->program)
        return;
    struct elf_image *here = open_build(binary, g_strdup(path), false);
    if (!here || here->size_bytes != binary->object.size_bytes)
        binary->program = open_build(binary, kept_builds_await(key, KEPT_PROGRAM), true);
    if (binary->program)
        elf_image_free(here);
    else
        binary->program = here;
}

/* NULL if neither file has any. */
static const struct elf_image *file_with_dwarf(const struct binary *binary)
{
    if (binary->program && elf_image_has_dwarf(binary->program))
        return binary->program;
    return binary->debug_file && elf_image_has_dwarf(binary->debug_file) ? binary->debug_file
                                                                         : NULL;
}

static void seek_debug_file(struct binary *binary, bool may_fetch)
{
    if ((binary->has_sought_debug_file && binary->has_asked_server) || binary->debug_file ||
        file_with_dwarf(binary) || !*binary->object.path)
        return;
    if (!binary->has_sought_debug_file)
        binary->debug_file =
            debug_files_find(binary->program, binary->place.path, binary->build_id);
    if (!binary->has_sought_debug_file && !binary->debug_file) {
        g_autofree char *kept = kept_builds_await(binary->place.key, KEPT_DEBUG_FILE);
        binary->debug_file = elf_image_open(kept);
    }
    binary->has_sought_debug_file = true;
    if (!binary->debug_file && may_fetch && !binary->has_asked_server) {
        binary->debug_file = debug_files_fetch(binary->object.path, binary->build_id);
        binary->has_asked_server = true;
    }
}

static char *describe_problem(const struct binary *binary)
{
    const struct elf_image *file = file_with_dwarf(binary);
    const char *method = file ? dwarf_sections_unknown_compression(file) : NULL;
    if (method)
        return g_strdup_printf("the debug sections of %s are compressed with %s, which this libdw "
                               "cannot decompress, so its functions have no lines; build with "
                               "-gz=zlib, or run objcopy --decompress-debug-sections on %s",
                               binary->place.path, method,
                               file == binary->program ? "it" : file->path);
    if (binary->program || binary->debug_file || !*binary->object.path)
        return NULL;
    g_autofree char *path = g_build_filename(sysroot ? sysroot : "", binary->object.path, NULL);
    if (stat(path, &(struct stat){ 0 }) != 0)
        return g_strdup_printf("cannot read %s (%s), so its functions have no lines", path,
                               g_strerror(errno));
    return g_strdup_printf("%s has changed since the run, so its functions have no lines", path);
}

/* A distribution's debug files are sought only when they are needed. */
static void seek_files(struct binary *binary)
{
    if (!binary->program && *binary->object.path)
        seek_program(binary);
    binary->has_own_symbols =
        binary->program && (elf_image_section(binary->program, ".symtab") ||
                            elf_image_section(binary->program, ".gnu_debugdata"));
    bool was_needed = binary->has_sought_debug_file;
    binary->has_sought_debug_file = false;
    if (was_needed || !binary->program || !binary->place.is_system)
        seek_debug_file(binary, !binary->program);
    binary->problem = interned(describe_problem(binary));
}

static struct binary *binary_for(const struct profile *profile, uint32_t number)
{
    struct object *object = &g_array_index(profile->objects, struct object, number);
    if (object->binary)
        return object->binary;
    const char *id = interned(hexadecimal(object->build_id, object->build_id_bytes));
    const char *key =
        interned(kept_builds_key(id, object->path, object->size_bytes, object->modified_ns));
    g_autofree char *identity = g_strconcat(key, " ", object->path, NULL);
    object->binary = g_hash_table_lookup(profile->binaries->known, identity);
    if (!object->binary) {
        object->binary = g_new(struct binary, 1);
        *object->binary =
            (struct binary){ { object->path, .size_bytes = object->size_bytes,
                               .modified_ns = object->modified_ns },
                             id,
                             { object->path, key, binaries_is_system(profile, number) } };
        seek_files(object->binary);
        g_hash_table_insert(profile->binaries->known, g_steal_pointer(&identity), object->binary);
    }
    return object->binary;
}

guint binaries_seek_again(struct binaries *binaries)
{
    bool asks_again = debuginfod_end_pause();
    GHashTableIter each;
    g_hash_table_iter_init(&each, binaries->known);
    for (void *item = NULL; g_hash_table_iter_next(&each, NULL, &item);) {
        struct binary *binary = item;
        struct binary before = *binary;
        seek_files(binary);
        if (!binary->debug_file && binary->has_asked_server && asks_again)
            binary->debug_file = debug_files_fetch(binary->object.path, binary->build_id);
        if (binary->program == before.program && binary->debug_file == before.debug_file)
            continue;
        binaries->n_finds++;
        binary->has_read_dwarf = binary->info != NULL;
    }
    return binaries->n_finds;
}

const char *binaries_problem(const struct profile *profile, uint32_t object)
{
    return binary_for(profile, object)->problem;
}

const char *binaries_lack(const struct profile *profile, uint32_t object)
{
    const struct binary *binary = binary_for(profile, object);
    if (binary->info)
        return split_units_problem(debug_info_split_units(binary->info));
    if (binary->is_passed_over)
        return "it takes seconds to decompress, so only 'livegrind report' and the prompt read it";
    if (binary->problem || !binary->has_read_dwarf || !file_with_dwarf(binary))
        return NULL;
    const struct elf_image *file = file_with_dwarf(binary);
    const char *method = dwarf_sections_unknown_compression(file);
    return interned(
        method ? g_strdup_printf("%s is compressed with %s, which this libdw cannot decompress",
                                 file->path, method)
               : g_strdup_printf("%s is damaged, or too large for the memory", file->path));
}

const char *binaries_key(const struct profile *profile, uint32_t object)
{
    return binary_for(profile, object)->place.key;
}

const char *binaries_path(const struct profile *profile, uint32_t object)
{
    const struct elf_image *program = binary_for(profile, object)->program;
    return program ? program->path : NULL;
}

const struct elf_image *binaries_program(const struct profile *profile, uint32_t object)
{
    return binary_for(profile, object)->program;
}

static bool is_too_slow(const struct binaries *binaries, const struct elf_image *file)
{
    bool is_compressed = false;
    return file && binaries->is_hurried &&
           dwarf_sections_entries_bytes(file, &is_compressed) > MAX_HURRIED_BYTES && is_compressed;
}

uint64_t binaries_entries_bytes(const struct profile *profile, uint32_t object)
{
    struct binary *binary = binary_for(profile, object);
    seek_debug_file(binary, false);
    const struct elf_image *file = file_with_dwarf(binary);
    return file && !is_too_slow(profile->binaries, file)
               ? dwarf_sections_entries_bytes(file, &(bool){ 0 })
               : 0;
}

struct debug_info *binaries_debug_info(const struct profile *profile, const struct code *code,
                                       Dwarf_Addr *address)
{
    struct binary *binary = binary_for(profile, code->object);
    if (!binary->has_read_dwarf) {
        binary->has_read_dwarf = true;
        seek_debug_file(binary, true);
        const struct elf_image *file = file_with_dwarf(binary);
        binary->is_passed_over = is_too_slow(profile->binaries, file);
        file = binary->is_passed_over ? NULL : file;
        if (file && !binary->shared_file)
            binary->shared_file = debug_files_find_shared(file, binary->place.path);
        binary->info = file ? debug_info_new(file, binary->shared_file, &binary->place) : NULL;
    }
    *address = code->offset;
    return profile_function(profile, code->function)->is_skimmed ? NULL : binary->info;
}

struct debug_info *binaries_prepared_debug_info(const struct profile *profile, uint32_t object)
{
    struct debug_info *info =
        binaries_debug_info(profile, &(struct code){ .object = object }, &(Dwarf_Addr){ 0 });
    struct binary *binary = binary_for(profile, object);
    if (!info || binary->is_prepared)
        return info;
    binary->is_prepared = true;
    g_autoptr(GArray) ranges = spans_new();
    FOR_EACH_ITEM (const struct basic_block, block, profile->basic_blocks) {
        struct code_span range = { block->start.offset, block->start.offset };
        for (size_t i = 0; block->start.object == object && i < block->n_instructions; i++)
            range.end += block->lengths[i];
        if (range.end > range.start &&
            !profile_function(profile, block->start.function)->is_skimmed)
            g_array_append_val(ranges, range);
    }
    debug_info_prepare(info, ranges);
    return info;
}

static const struct symbol_table *symbols_of(struct binary *binary)
{
    bool is_apart = binary->debug_file && elf_image_section(binary->debug_file, ".symtab");
    const struct elf_image *file = is_apart ? binary->debug_file : binary->program;
    if (file && !binary->symbols[is_apart])
        binary->symbols[is_apart] = symbol_table_new(file->path);
    return binary->symbols[is_apart];
}

const struct symbol_table *binaries_symbols(const struct profile *profile, uint32_t object,
                                            bool may_fetch)
{
    struct binary *binary = binary_for(profile, object);
    if (may_fetch)
        seek_debug_file(binary, true);
    if (binary->symbols[binary->debug_file != NULL])
        return binary->symbols[binary->debug_file != NULL];
    return binary->debug_file || binary->has_own_symbols ? symbols_of(binary) : NULL;
}

void binaries_walk_functions(const struct profile *profile, uint32_t object,
                             void (*visit)(void *context, const char *symbol), void *context)
{
    struct binary *binary = binary_for(profile, object);
    seek_debug_file(binary, false);
    const struct symbol_table *table = symbols_of(binary);
    for (guint i = 0; table && i < table->symbols->len; i++) {
        g_autofree char *name = symbol_plain_name(&g_array_index(table->symbols, struct symbol, i));
        visit(context, name);
    }
}

bool binaries_is_system(const struct profile *profile, uint32_t object)
{
    const char *path = profile_object(profile, object)->path;
    const char *in_usr = g_str_has_prefix(path, "/usr/") ? path + strlen("/usr") : path;
    return g_str_has_prefix(in_usr, "/lib") && strstr(path, ".so");
}
