#include "core/code/globals.h"

struct data_symbol {
    Addr start;
    Addr end;
    const char *name;
};

struct object_data {
    /* Of its writable segments, as linked. */
    Addr start;
    Addr end;
    bool has_read_symbols;
    /* By address. */
    struct data_symbol *symbols;
    size_t n_symbols;
};

/* By the object's number. */
static struct pool all_data = { "globals.object", sizeof(struct object_data) };

static bool reopen(struct elf_file *file, const struct object *object)
{
    return elf_reopen(file, object->path, &object->build_id, object->size_bytes);
}

static void measure(struct object_data *data, const struct object *object)
{
    struct elf_file file;
    if (object->id == NO_OBJECT || !reopen(&file, object))
        return;
    for (const ElfSegment *each = file.segments; each < file.segments + file.n_segments; each++) {
        if (each->p_type != PT_LOAD || !(each->p_flags & PF_W))
            continue;
        data->start = data->end ? data->start : each->p_vaddr;
        data->end = each->p_vaddr + each->p_memsz;
    }
    elf_close(&file);
}

static Int compare_symbols(const void *first, const void *second)
{
    const struct data_symbol *a = first;
    const struct data_symbol *b = second;
    return a->start != b->start ? (a->start < b->start ? -1 : 1) : VG_(strcmp)(a->name, b->name);
}

static bool is_variable(const struct object_data *data, const ElfSymbol *symbol)
{
    return ELF32_ST_TYPE(symbol->st_info) == STT_OBJECT && symbol->st_shndx != SHN_UNDEF &&
           symbol->st_size && symbol->st_value >= data->start && symbol->st_value < data->end;
}

/* False if the file has no table of that type. */
static bool read_table(struct object_data *data, const struct elf_file *file, uint32_t type)
{
    const ElfSection *table = file->sections;
    while (table < file->sections + file->n_sections && table->sh_type != type)
        table++;
    if (table == file->sections + file->n_sections || table->sh_link >= file->n_sections)
        return false;
    const ElfSection *strings = &file->sections[table->sh_link];
    if (!platform_has_room(table->sh_size + strings->sh_size))
        return false;
    ElfSymbol *symbols = elf_read_section(file, table);
    char *names = elf_read_section(file, strings);
    size_t n_all = symbols && names ? table->sh_size / sizeof *symbols : 0;
    size_t n_variables = 0;
    for (size_t i = 0; i < n_all; i++)
        n_variables += is_variable(data, &symbols[i]);
    data->symbols = platform_alloc("globals.symbols", (n_variables + 1) * sizeof *data->symbols);
    for (const ElfSymbol *each = symbols; each < symbols + n_all; each++)
        if (is_variable(data, each) && each->st_name < strings->sh_size)
            data->symbols[data->n_symbols++] =
                (struct data_symbol){ each->st_value, each->st_value + each->st_size,
                                      VG_(strdup)("globals.name", names + each->st_name) };
    VG_(ssort)(data->symbols, data->n_symbols, sizeof *data->symbols, compare_symbols);
    platform_free(symbols);
    platform_free(names);
    return true;
}

static void read_symbols(struct object_data *data, const struct object *object)
{
    struct elf_file file;
    struct elf_file debug_file;
    data->has_read_symbols = true;
    if (!reopen(&file, object))
        return;
    bool is_read = read_table(data, &file, SHT_SYMTAB);
    if (!is_read && elf_open_debug_file(&debug_file, &file, object->path)) {
        is_read = read_table(data, &debug_file, SHT_SYMTAB);
        elf_close(&debug_file);
    }
    if (!is_read)
        read_table(data, &file, SHT_DYNSYM);
    elf_close(&file);
}

static void name(struct global *found, const struct object_data *data, Addr offset)
{
    size_t n_before = 0;
    for (size_t end = data->n_symbols; n_before < end;) {
        size_t middle = n_before + (end - n_before) / 2;
        if (data->symbols[middle].start <= offset)
            n_before = middle + 1;
        else
            end = middle;
    }
    const struct data_symbol *symbol = n_before ? &data->symbols[n_before - 1] : NULL;
    bool is_named = symbol && offset < symbol->end;
    found->offset = is_named ? symbol->start : VG_PGROUNDDN(offset);
    found->name = is_named ? symbol->name : "";
}

/* An object keeps its place after it is unloaded. */
static bool is_loaded(const struct object *object, Addr data_start)
{
    const NSegment *segment = VG_(am_find_nsegment)(data_start);
    const char *path = segment ? VG_(am_get_filename)(segment) : NULL;
    return path && VG_(strncmp)(path, object->path, VG_(strlen)(object->path)) == 0;
}

bool globals_find(Addr address, struct global *found)
{
    for (uint32_t id = 0; id < code_map_count_objects(); id++) {
        const struct object *object = code_map_object_by_id(id);
        if (id == all_data.n_items)
            measure(pool_add(&all_data), object);
        struct object_data *data = pool_at(&all_data, id);
        Addr bias = code_map_bias(object);
        Addr offset = address - bias;
        if (offset < data->start || offset >= data->end || !is_loaded(object, data->start + bias))
            continue;
        if (!data->has_read_symbols)
            read_symbols(data, object);
        name(found, data, offset);
        found->object = object;
        found->start = found->offset + bias;
        return true;
    }
    return false;
}
