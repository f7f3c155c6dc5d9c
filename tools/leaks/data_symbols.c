#include "tools/leaks/data_symbols.h"

#include "core/arch/thread_storage.h"
#include "core/base/array.h"
#include "core/base/range_set.h"
#include "core/calls/threads.h"
#include "core/record/notes.h"
#include "core/valgrind/seccomp.h"

#include <pub_tool_aspacehl.h>

enum {
    /* Around the variables of all objects: the C library's record of the thread. */
    THREAD_RECORD_BYTES = 2560
};

struct symbol_list {
    struct data_symbol *items;
    size_t n_items;
    size_t capacity;
};

struct object_data {
    const struct object *object;
    /* Of its writable segments, as linked. */
    Addr start;
    Addr end;
    Addr bias;
    UWord storage_bytes;
    UWord storage_align_bytes;
    bool is_program;
    bool has_symbols;
    struct symbol_list globals;
    struct symbol_list of_threads;
};

static struct {
    /* By the objects' ids. */
    struct pool objects;
    /* The values are those; and threads. */
    struct range_set data;
    struct range_set storage;
    struct object_data *program;
} known = { .objects = { "owners.object", sizeof(struct object_data) } };

static bool reopen(struct elf_file *file, const struct object *object)
{
    static const UWord calls[] = { __NR_openat, __NR_pread64, __NR_statx, __NR_close };
    for (size_t i = 0; i < N_ITEMS(calls); i++) {
        if (!seccomp_allows(calls[i], (UWord[6]){ 0 })) {
            notes_add(NOTE_ON_HEAP "lack the names of some owners, since the program's seccomp "
                                   "filter forbids reading its files.");
            return false;
        }
    }
    return elf_reopen(file, object->path, &object->build_id, object->size_bytes);
}

static void read_segments(struct object_data *data)
{
    struct elf_file file;
    struct vg_stat program = { 0 };
    if (!reopen(&file, data->object))
        return;
    data->is_program = VG_(fstat)(VG_(cl_exec_fd), &program) == 0 &&
                       program.dev == file.status.dev && program.ino == file.status.ino;
    for (const ElfSegment *each = file.segments; each < file.segments + file.n_segments; each++) {
        if (each->p_type == PT_TLS) {
            data->storage_bytes = each->p_memsz;
            data->storage_align_bytes = each->p_align;
        } else if (each->p_type == PT_LOAD && each->p_flags & PF_W) {
            data->start = data->end ? data->start : each->p_vaddr;
            data->end = each->p_vaddr + each->p_memsz;
        }
    }
    elf_close(&file);
}

static struct object_data *data_of(const struct object *object)
{
    while (known.objects.n_items <= object->id)
        pool_add(&known.objects);
    struct object_data *data = pool_at(&known.objects, object->id);
    if (!data->object) {
        data->object = object;
        read_segments(data);
    }
    return data;
}

static void take_symbol(struct object_data *data, const ElfSymbol *symbol, const char *name)
{
    unsigned type = ELF32_ST_TYPE(symbol->st_info);
    bool is_data = type == STT_OBJECT && symbol->st_value - data->start < data->end - data->start;
    if ((!is_data && type != STT_TLS) || symbol->st_shndx == SHN_UNDEF ||
        symbol->st_size < sizeof(Addr))
        return;
    struct symbol_list *list = is_data ? &data->globals : &data->of_threads;
    list->items = array_reserve("owners.symbols", list->items, sizeof *list->items, &list->capacity,
                                list->n_items + 1);
    list->items[list->n_items++] =
        (struct data_symbol){ symbol->st_value, symbol->st_value + symbol->st_size,
                              VG_(strdup)("owners.name", name) };
}

/* False if the file has no table of that type. */
static bool read_table(struct object_data *data, const struct elf_file *file, unsigned type)
{
    for (const ElfSection *table = file->sections; table < file->sections + file->n_sections;
         table++) {
        if (table->sh_type != type || table->sh_link >= file->n_sections)
            continue;
        const ElfSection *strings = &file->sections[table->sh_link];
        if (!platform_has_room(2 * (table->sh_size + strings->sh_size)))
            return false;
        ElfSymbol *symbols = elf_read_section(file, table);
        char *names = elf_read_section(file, strings);
        for (size_t i = 0; symbols && names && i < table->sh_size / sizeof *symbols; i++)
            if (symbols[i].st_name < strings->sh_size)
                take_symbol(data, &symbols[i], names + symbols[i].st_name);
        platform_free(symbols);
        platform_free(names);
        return true;
    }
    return false;
}

/* Of aliases, the one with the shortest name comes last, and is found. */
static Int compare_symbols(const void *first, const void *second)
{
    const struct data_symbol *a = first;
    const struct data_symbol *b = second;
    if (a->start != b->start || a->end != b->end)
        return (a->start != b->start ? a->start < b->start : a->end < b->end) ? -1 : 1;
    Int longer = (Int)VG_(strlen)(b->name) - (Int)VG_(strlen)(a->name);
    return longer ? longer : VG_(strcmp)(a->name, b->name);
}

static void read_symbols(struct object_data *data)
{
    struct elf_file file;
    struct elf_file debug_file;
    data->has_symbols = true;
    if (!reopen(&file, data->object))
        return;
    bool has_all = read_table(data, &file, SHT_SYMTAB);
    if (!has_all && elf_open_debug_file(&debug_file, &file, data->object->path)) {
        has_all = read_table(data, &debug_file, SHT_SYMTAB);
        elf_close(&debug_file);
    }
    if (!has_all)
        read_table(data, &file, SHT_DYNSYM);
    elf_close(&file);
    struct symbol_list *lists[] = { &data->globals, &data->of_threads };
    for (size_t i = 0; i < N_ITEMS(lists); i++)
        VG_(ssort)(lists[i]->items, lists[i]->n_items, sizeof(struct data_symbol), compare_symbols);
}

static const struct data_symbol *symbol_at(struct object_data *data, const struct symbol_list *list,
                                           Addr offset)
{
    if (!data->has_symbols)
        read_symbols(data);
    size_t n_before = 0;
    for (size_t end = list->n_items; n_before < end;) {
        size_t middle = n_before + (end - n_before) / 2;
        if (list->items[middle].start <= offset)
            n_before = middle + 1;
        else
            end = middle;
    }
    return n_before && offset < list->items[n_before - 1].end ? &list->items[n_before - 1] : NULL;
}

static Addr storage_of(ThreadId tid)
{
    const struct object_data *program = known.program;
    bool has_any = program && program->storage_align_bytes;
    return arch_thread_storage(tid, has_any ? program->storage_bytes : 0,
                               has_any ? program->storage_align_bytes : 1);
}

void data_symbols_begin(void)
{
    Int n_segments = 0;
    Addr *starts = VG_(get_segment_starts)(SkFileC, &n_segments);
    UWord storage_bytes = THREAD_RECORD_BYTES;
    const struct object *last = NULL;
    for (Int i = 0; i < n_segments; i++) {
        if (!VG_(am_find_nsegment)(starts[i])->hasX)
            continue;
        struct place place = code_map_find(starts[i]);
        if (place.object->id == NO_OBJECT || place.object == last)
            continue;
        struct object_data *data = data_of(last = place.object);
        data->bias = starts[i] - place.offset;
        if (data->start < data->end)
            range_set_add(&known.data,
                          (struct range){ data->start + data->bias, data->end + data->bias, data },
                          0);
        known.program = data->is_program ? data : known.program;
        storage_bytes += data->storage_bytes;
    }
    platform_free(starts);
    for (ThreadId tid = 1; tid < VG_N_THREADS; tid++) {
        Addr start = threads_find(tid) ? storage_of(tid) : 0;
        if (start > storage_bytes)
            range_set_add(
                &known.storage,
                (struct range){ start - storage_bytes, start + storage_bytes, threads_find(tid) },
                0);
    }
}

void data_symbols_end(void)
{
    platform_free(known.data.items);
    platform_free(known.storage.items);
    known.data = known.storage = (struct range_set){ 0 };
}

static void *value_at(const struct range_set *set, Addr address)
{
    size_t place = range_set_seek(set, address);
    return place < set->n_items && set->items[place].start <= address ? set->items[place].value
                                                                      : NULL;
}

struct data_place data_symbols_find(Addr address)
{
    struct object_data *data = value_at(&known.data, address);
    if (data)
        return (struct data_place){ data->object,
                                    symbol_at(data, &data->globals, address - data->bias),
                                    address - data->bias };
    const struct thread *thread = value_at(&known.storage, address);
    if (!thread)
        return (struct data_place){ 0 };
    Addr offset = address - storage_of(thread->tid);
    data = known.program;
    if (!data || offset >= data->storage_bytes)
        return (struct data_place){ .tid = thread->tid };
    return (struct data_place){ data->object, symbol_at(data, &data->of_threads, offset), offset,
                                thread->tid };
}
