#include "shell/profile/split_units.h"

#include "shell/profile/entry_names.h"
#include "shell/profile/kept_builds.h"

#include <dwarf.h>
#include <inttypes.h>

#define KEPT_PACKAGE "package.dwp"

/* A .dwo or a .dwp. */
struct split_file {
    struct elf_image *image;
    struct dwarf_sections sections;
    char *kept_name;
};

struct split_units {
    const struct dwarf_sections *skeletons;
    const struct program_place *place;
    /* Those that gave a unit. */
    GPtrArray *files;
    const struct split_file *package;
    GPtrArray *units;
    char *problem;
};

static void file_free(void *item)
{
    struct split_file *file = item;
    dwarf_sections_clear(&file->sections);
    elf_image_free(file->image);
    g_free(file->kept_name);
    g_free(file);
}

static void unit_free(void *item)
{
    struct split_unit *unit = item;
    entry_names_forget(unit->sections.dwarf);
    dwarf_sections_clear(&unit->sections);
    g_free(unit);
}

struct split_units *split_units_new(const struct dwarf_sections *skeletons,
                                    const struct program_place *place)
{
    struct split_units *units = g_new(struct split_units, 1);
    *units = (struct split_units){ skeletons, place, g_ptr_array_new_with_free_func(file_free),
                                   .units = g_ptr_array_new_with_free_func(unit_free) };
    return units;
}

void split_units_free(struct split_units *units)
{
    g_ptr_array_unref(units->units);
    g_ptr_array_unref(units->files);
    g_free(units->problem);
    g_free(units);
}

/* The unit's row in a package's index, from 1; or 0. */
static uint64_t row_of(struct dwarf_input ids, struct dwarf_input rows, uint64_t n_slots,
                       uint64_t id)
{
    uint64_t slot = id;
    for (uint64_t i = 0; i < n_slots; i++, slot += (id >> 32) | 1) {
        struct dwarf_input other = dwarf_from(ids, (slot & (n_slots - 1)) * sizeof(uint64_t));
        struct dwarf_input row = dwarf_from(rows, (slot & (n_slots - 1)) * sizeof(uint32_t));
        uint64_t number = dwarf_fixed(&row, sizeof(uint32_t));
        if (!number || dwarf_fixed(&other, sizeof(uint64_t)) == id)
            return number;
    }
    return 0;
}

/* Cuts a package's sections down to one unit's parts. Its index has version 2 (GNU) or 5. */
static bool narrow_to_unit(struct dwarf_input of[N_SECTIONS], uint64_t id)
{
    struct dwarf_input index = of[SECTION_CU_INDEX];
    bool is_gnu = dwarf_fixed(&index, sizeof(uint32_t)) == 2;
    uint64_t row_bytes = dwarf_fixed(&index, sizeof(uint32_t)) * sizeof(uint32_t);
    uint64_t n_rows = dwarf_fixed(&index, sizeof(uint32_t));
    uint64_t n_slots = dwarf_fixed(&index, sizeof(uint32_t));
    struct dwarf_input ids = dwarf_split(&index, n_slots * sizeof(uint64_t));
    uint64_t row = row_of(ids, dwarf_split(&index, n_slots * sizeof(uint32_t)), n_slots, id);
    struct dwarf_input columns = dwarf_split(&index, row_bytes);
    struct dwarf_input offsets = dwarf_from(index, (row - 1) * row_bytes);
    struct dwarf_input sizes = dwarf_from(offsets, n_rows * row_bytes);
    while (row && dwarf_has_more(&columns)) {
        uint64_t column = dwarf_fixed(&columns, sizeof(uint32_t));
        enum dwarf_section section = column == 1   ? SECTION_INFO
                                     : column == 3 ? SECTION_ABBREV
                                     : column == 5 ? (is_gnu ? SECTION_LOC : SECTION_LOCLISTS)
                                     : column == 6 ? SECTION_STR_OFFSETS
                                     : column == 8 && !is_gnu ? SECTION_RNGLISTS
                                                              : SECTION_LINE;
        struct dwarf_input part = dwarf_from(of[section], dwarf_fixed(&offsets, sizeof(uint32_t)));
        of[section] = dwarf_split(&part, dwarf_fixed(&sizes, sizeof(uint32_t)));
    }
    of[SECTION_TYPES] = (struct dwarf_input){ 0 };
    return row != 0;
}

static uint64_t id_of(Dwarf_CU *unit)
{
    uint64_t id = 0;
    dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &id, NULL, NULL);
    return id;
}

/* The skeleton's part of one of the program's sections. */
static struct dwarf_input part_of(const struct split_units *units, enum dwarf_section section,
                                  Dwarf_Die *skeleton, unsigned base, unsigned old_base)
{
    Dwarf_Attribute value;
    Dwarf_Word offset = 0;
    if (dwarf_attr(skeleton, base, &value) || dwarf_attr(skeleton, old_base, &value))
        dwarf_formudata(&value, &offset);
    return dwarf_from(units->skeletons->of[section], offset);
}

static struct split_unit *unit_in(const struct split_units *units, const struct split_file *file,
                                  Dwarf_Die *skeleton)
{
    struct split_unit *unit = g_new0(struct split_unit, 1);
    struct dwarf_input *of = unit->sections.of;
    unit->sections.image = file->image;
    for (size_t i = 0; i < N_SECTIONS; i++)
        of[i] = file->sections.of[i];
    of[SECTION_ADDR] = part_of(units, SECTION_ADDR, skeleton, DW_AT_addr_base, DW_AT_GNU_addr_base);
    of[SECTION_RANGES] =
        part_of(units, SECTION_RANGES, skeleton, DW_AT_GNU_ranges_base, DW_AT_GNU_ranges_base);
    dwarf_lowpc(skeleton, &unit->base);
    uint64_t id = id_of(skeleton->cu);
    Dwarf *dwarf = !dwarf_has_more(&of[SECTION_CU_INDEX]) || narrow_to_unit(of, id)
                       ? dwarf_sections_begin(&unit->sections)
                       : NULL;
    for (Dwarf_CU *other = NULL;
         dwarf && !dwarf_get_units(dwarf, other, &other, NULL, NULL, &unit->root, NULL);)
        if (id_of(other) == id)
            return unit;
    unit_free(unit);
    return NULL;
}

static struct split_unit *try_file(struct split_units *units, const char *path,
                                   const char *kept_name, Dwarf_Die *skeleton)
{
    struct elf_image *image = elf_image_open(path);
    if (!image)
        return NULL;
    struct split_file *file = g_new(struct split_file, 1);
    *file = (struct split_file){ image, .kept_name = g_strdup(kept_name) };
    dwarf_sections_read(&file->sections, image, ".dwo");
    struct split_unit *unit = unit_in(units, file, skeleton);
    const char *method = unit ? NULL : dwarf_sections_unknown_compression(image);
    if (method && !units->problem)
        units->problem =
            g_strdup_printf("%s is compressed with %s, which this libdw cannot read", path, method);
    if (unit && dwarf_has_more(&file->sections.of[SECTION_CU_INDEX]))
        units->package = file;
    if (unit)
        g_ptr_array_add(units->files, file);
    else
        file_free(file);
    return unit;
}

static struct split_unit *seek_unit(struct split_units *units, Dwarf_Die *skeleton,
                                    const char *name)
{
    g_autofree char *kept_name = g_strdup_printf("%016" PRIx64 ".dwo", id_of(skeleton->cu));
    g_autofree char *beside = g_path_get_dirname(units->place->path);
    g_autofree char *last_part = g_path_get_basename(name);
    const char *directory = entry_string(skeleton, DW_AT_comp_dir);
    directory = directory && *name != '/' ? directory : "";
    char *paths[] = { g_strconcat(units->place->path, ".dwp", NULL),
                      g_build_filename(directory, name, NULL),
                      g_build_filename(beside, directory, name, NULL),
                      g_build_filename(beside, name, NULL),
                      g_build_filename(beside, last_part, NULL) };
    struct split_unit *unit = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        unit = unit ? unit : try_file(units, paths[i], i ? kept_name : KEPT_PACKAGE, skeleton);
        g_free(paths[i]);
    }
    const char *kept_names[] = { KEPT_PACKAGE, kept_name };
    for (size_t i = 0; !unit && i < G_N_ELEMENTS(kept_names); i++) {
        g_autofree char *path = kept_builds_await(units->place->key, kept_names[i]);
        unit = try_file(units, path, kept_names[i], skeleton);
    }
    return unit;
}

const struct split_unit *split_units_open(struct split_units *units, Dwarf_Die *skeleton)
{
    const char *name = entry_string(skeleton, DW_AT_dwo_name);
    name = name ? name : entry_string(skeleton, DW_AT_GNU_dwo_name);
    struct split_unit *unit = units->package ? unit_in(units, units->package, skeleton) : NULL;
    if (!unit && name)
        unit = seek_unit(units, skeleton, name);
    if (unit)
        g_ptr_array_add(units->units, unit);
    else if (name && !units->problem)
        units->problem = g_strdup_printf("%s is missing or of another build, and so is %s.dwp",
                                         name, units->place->path);
    return unit;
}

const char *split_units_problem(const struct split_units *units)
{
    return units->problem;
}

void split_units_keep(const struct split_units *units)
{
    for (guint i = 0; i < units->files->len; i++) {
        const struct split_file *file = units->files->pdata[i];
        kept_builds_add(units->place->key, file->kept_name, file->image->path);
    }
}

/* Where the entry's list is in .debug_rnglists; 0 if it has none there. */
static ptrdiff_t list_of(const struct split_unit *unit, Dwarf_Die *die)
{
    enum {
        HEADER_BYTES_AFTER_LENGTH = 8
    };
    Dwarf_Attribute value;
    Dwarf_Word index = 0;
    if (!dwarf_attr(die, DW_AT_ranges, &value) || value.form != DW_FORM_rnglistx ||
        dwarf_formudata(&value, &index))
        return 0;
    struct dwarf_input in = unit->sections.of[SECTION_RNGLISTS];
    size_t offset_bytes = dwarf_fixed(&in, sizeof(uint32_t)) == UINT32_MAX ? 8 : 4;
    dwarf_split(&in, (offset_bytes == 8 ? 8 : 0) + HEADER_BYTES_AFTER_LENGTH);
    struct dwarf_input slot = dwarf_from(in, index * offset_bytes);
    return in.next - unit->sections.of[SECTION_RNGLISTS].next +
           (ptrdiff_t)(dwarf_fixed(&slot, offset_bytes) & INT32_MAX);
}

ptrdiff_t split_unit_ranges(const struct split_unit *unit, Dwarf_Die *die, ptrdiff_t next,
                            Dwarf_Addr *base, Dwarf_Addr range[2])
{
    /* libdw takes our base address only in the middle of a list. */
    if (unit && !next && (next = list_of(unit, die)))
        *base = unit->base;
    bool starts_old_list = unit && !next && dwarf_hasattr(die, DW_AT_ranges);
    next = dwarf_ranges(die, next, base, &range[0], &range[1]);
    if (starts_old_list && !*base) {
        *base = unit->base;
        range[0] += *base;
        range[1] += *base;
    }
    return next;
}
