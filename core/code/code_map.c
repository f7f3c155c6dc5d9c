#include "core/code/code_map.h"

#include "core/arch/arch.h"
#include "core/code/changes.h"
#include "core/code/moved_text.h"
#include "core/code/perf_map.h"
#include "core/companion/companion.h"

struct placement {
    struct placement *next;
    struct object *object;
    /* The address as run minus the address as linked. */
    Addr bias;
};

static struct {
    struct pool objects;
    struct pool functions;
    /* Functions that were found by being called, in gaps. */
    struct table nameless;
    /* Each has a placement. */
    struct range_set mappings;
    struct placement *no_file;
    size_t last_mapping;
    bool reads_on_demand;
    void (*unmapped)(Addr start, Addr end);
    void (*replaced)(Addr start, Addr end);
} map = {
    .objects = { "code.object", sizeof(struct object) },
    .functions = { "code.function", sizeof(struct function) },
};

static void assign_roles(struct function *function)
{
    function->role_slots = 0;
    for (unsigned i = 0; modules[i]; i++) {
        function->roles[i] = modules[i]->role_of ? modules[i]->role_of(function) : 0;
        function->role_slots |= (uint32_t)(function->roles[i] != 0) << i;
    }
}

static struct function *add_function(const struct object *object, Addr offset,
                                     const char *const *names)
{
    struct function *function = pool_add(&map.functions);
    function->id = map.functions.n_items - 1;
    function->object = object;
    function->offset = offset;
    function->names = names;
    assign_roles(function);
    return function;
}

static struct object *add_object(const char *path)
{
    struct object *object = pool_add(&map.objects);
    object->id = map.objects.n_items - 1;
    object->path = VG_(strdup)("code.path", path);
    return object;
}

/* A distribution's files have links to debug files too, and are not rebuilt. */
static bool is_worth_keeping(const struct elf_file *file, const char *path)
{
    return !VG_(strstr)(path, "/vgpreload_") &&
           (elf_find_section(file, ".debug_info") || elf_find_section(file, ".zdebug_info") ||
            (!elf_is_installed(path) && elf_find_section(file, ".gnu_debuglink")));
}

/* Two builds may be made in one second. */
static uint64_t modified_ns(const struct elf_file *file)
{
    return file->status.mtime * UINT64_C(1000000000) + file->status.mtime_nsec;
}

static struct object *object_for(const struct elf_file *file, const char *path)
{
    for (uint32_t id = 0; id < map.objects.n_items; id++) {
        struct object *known = pool_at(&map.objects, id);
        if (VG_(strcmp)(known->path, path) == 0 &&
            build_id_equal(&known->build_id, &file->build_id) &&
            known->size_bytes == (uint64_t)file->status.size &&
            (known->build_id.size_bytes || known->modified_ns == modified_ns(file)))
            return known;
    }
    struct object *object = add_object(path);
    object->build_id = file->build_id;
    object->size_bytes = (uint64_t)file->status.size;
    object->modified_ns = modified_ns(file);
    if (is_worth_keeping(file, path))
        companion_keep_build(file->fd, path);
    object->regions = regions_read(file, path);
    return object;
}

static struct placement *placement_of(struct object *object, Addr bias)
{
    struct placement *placement = object->placements;
    while (placement && placement->bias != bias)
        placement = placement->next;
    if (placement)
        return placement;
    placement = platform_alloc("code.placement", sizeof *placement);
    *placement = (struct placement){ object->placements, object, bias };
    return object->placements = placement;
}

static bool open_by_name(struct elf_file *file, const char *path, const NSegment *segment)
{
    if (!elf_open(file, path))
        return false;
    if (file->status.ino == segment->ino)
        return true;
    elf_close(file);
    return false;
}

/* NULL unless it maps the code of an ELF file. */
static struct placement *placement_of_file(const NSegment *segment)
{
    bool has_file = segment->kind == SkFileC || segment->kind == SkFileV;
    const char *name = has_file ? VG_(am_get_filename)(segment) : NULL;
    struct elf_file file;
    if (!name || !(open_by_name(&file, name, segment) || moved_text_open(&file, segment)))
        return NULL;
    char *path = VG_(strdup)("code.path", name);
    char *remark = VG_(strstr)(path, " (deleted)");
    if (remark && !remark[VG_(strlen)(" (deleted)")])
        *remark = '\0';
    struct placement *placement = NULL;
    Addr linked_at = 0;
    if (elf_code_address(&file, (uint64_t)segment->offset, &linked_at))
        placement = placement_of(object_for(&file, path), segment->start - linked_at);
    VG_(free)(path);
    elf_close(&file);
    return placement;
}

/* Gives `range` to the object if it is a copy of the code that was there. Else it only ends `range`
 * where that code began or ended, since the other side may be such a copy. */
static void try_moved_text(struct placement *former, Addr address, struct range *range)
{
    const struct object *object = former->object;
    const struct regions *regions = &object->regions;
    Addr start = VG_PGROUNDDN(regions->items[0].start + former->bias);
    Addr end = VG_PGROUNDUP(regions->items[regions->n_items - 1].end + former->bias);
    struct elf_file file;
    if (address < start) {
        range->end = start < range->end ? start : range->end;
    } else if (address >= end) {
        range->start = end > range->start ? end : range->start;
    } else if (elf_reopen(&file, object->path, &object->build_id, object->size_bytes)) {
        if (moved_text_matches(&file, former->bias, address, range))
            range->value = former;
        elf_close(&file);
    }
}

static struct range describe_segment(const NSegment *segment, Addr address)
{
    struct range range = { segment->start, segment->end + 1, placement_of_file(segment) };
    for (uint32_t id = 0; id < map.objects.n_items && segment->hasR && segment->hasX; id++) {
        struct object *object = pool_at(&map.objects, id);
        for (struct placement *each = object->placements; each && !range.value; each = each->next)
            if (object->regions.n_items)
                try_moved_text(each, address, &range);
    }
    range.value = range.value ? range.value : map.no_file;
    return range;
}

static bool holds(size_t index, Addr address)
{
    return index < map.mappings.n_items && address >= map.mappings.items[index].start &&
           address < map.mappings.items[index].end;
}

/* NULL where nothing is mapped. */
static const struct placement *placement_at(Addr address)
{
    if (!holds(map.last_mapping, address))
        map.last_mapping = range_set_seek(&map.mappings, address);
    if (holds(map.last_mapping, address))
        return map.mappings.items[map.last_mapping].value;

    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!segment || segment->kind == SkResvn)
        return NULL;
    /* A copy, because allocating memory rearranges Valgrind's segments. */
    NSegment copy = *segment;
    struct range range = describe_segment(&copy, address);
    range_set_add(&map.mappings, range, 0);
    return range.value;
}

static void tell_of_loss(struct range part, int n_gone)
{
    (void)n_gone;
    (part.value == map.no_file ? map.replaced : map.unmapped)(part.start, part.end);
}

static void on_unmap(Addr start, SizeT size_bytes)
{
    changes_note_unmap(start, start + size_bytes);
    range_set_remove(&map.mappings, start, start + size_bytes, tell_of_loss);
}

void code_map_read_on_demand(void)
{
    map.reads_on_demand = true;
}

static void on_map(Addr start, SizeT size_bytes, Bool readable, Bool writable, Bool executable,
                   ULong debug_info)
{
    (void)readable, (void)writable, (void)debug_info;
    on_unmap(start, size_bytes);
    const NSegment *segment =
        executable && !map.reads_on_demand ? VG_(am_find_nsegment)(start) : NULL;
    if (!segment)
        return;
    /* Read the file now: the program may delete it before its code runs. Other memory is judged
     * when its code runs, by what has been put there. */
    NSegment copy = *segment;
    struct range range = { copy.start, copy.end + 1, placement_of_file(&copy) };
    if (range.value)
        range_set_add(&map.mappings, range, 0);
}

/* Valgrind does not say that mremap has replaced what was there. */
static void on_move(Addr from, Addr to, SizeT size_bytes)
{
    (void)from;
    on_unmap(to, size_bytes);
}

static size_t nameless_hash(const void *item)
{
    return hash_pair(((const struct function *)item)->offset, 0);
}

void code_map_init(void (*unmapped)(Addr start, Addr end), void (*replaced)(Addr start, Addr end))
{
    static const char *const pseudo_names[N_PSEUDO_FUNCTIONS][2] = {
        [PSEUDO_THREAD] = { "[thread]" },
        [PSEUDO_SIGNAL] = { "[signal]" },
        [PSEUDO_COROUTINE] = { "[coroutine]" },
        [PSEUDO_DEBUGGER] = { "[debugger]" },
        [PSEUDO_OVERFLOW] = { "[too many contexts]" },
        [PSEUDO_ANNOUNCEMENT] = { "[client request]" },
    };
    map.unmapped = unmapped;
    map.replaced = replaced;
    perf_map_init(replaced);
    table_init(&map.nameless, nameless_hash);
    struct object *none = add_object("");
    map.no_file = placement_of(none, 0);
    for (size_t i = 0; i < N_PSEUDO_FUNCTIONS; i++)
        add_function(none, 0, pseudo_names[i]);
    VG_(track_new_mem_mmap)(on_map);
    VG_(track_copy_mem_remap)(on_move);
    VG_(track_die_mem_munmap)(on_unmap);
}

struct place code_map_find(Addr address)
{
    address &= ~(Addr)ARCH_MODE_BITS;
    const struct placement *placement = placement_at(address);
    if (!placement || placement == map.no_file)
        return (struct place){ map.no_file->object, address,
                               placement ? perf_map_find(address) : NULL };
    Addr offset = address - placement->bias;
    return (struct place){ placement->object, offset,
                           regions_find(&placement->object->regions, offset) };
}

Addr code_map_bias(const struct object *object)
{
    return object->placements ? object->placements->bias : 0;
}

bool place_is_stub(const struct place *place)
{
    return place->region && place->region->kind == REGION_STUB;
}

bool place_is_entry(const struct place *place)
{
    const struct region *region = place->region;
    return region && region->kind != REGION_COLD && region->kind != REGION_STUB &&
           (place->offset == region->start ||
            place->offset - region->start == ARCH_LOCAL_ENTRY_BYTES);
}

static struct function *find_nameless(const struct object *object, Addr offset)
{
    TABLE_FOR_MATCHES (struct function, known, &map.nameless, hash_pair(offset, 0))
        if (known->offset == offset && known->object == object)
            return known;
    return NULL;
}

static struct function *function_of_region(const struct place *place)
{
    struct region *original = place->region->original;
    if (original->function)
        return original->function;
    /* Generated code may run before it is named. */
    struct function *early = find_nameless(place->object, original->start);
    if (!early)
        return original->function = add_function(place->object, original->start, original->names);
    table_remove(&map.nameless, early);
    early->names = original->names;
    return original->function = early;
}

struct function *code_map_function(const struct place *place)
{
    if (!place->region || place_is_stub(place))
        return NULL;
    const struct region *region = place->region;
    bool needs_owner = region->kind == REGION_COLD && region->original == region;
    return needs_owner ? region->function : function_of_region(place);
}

struct function *code_map_owner(const struct place *place, struct function *running)
{
    struct function *function = code_map_function(place);
    if (function)
        return function;
    if (place->region && place->region->kind == REGION_COLD && running->object == place->object)
        place->region->function = running;
    return running;
}

struct function *code_map_nearest(const struct place *place)
{
    struct function *nearest = code_map_function(place);
    if (nearest)
        return nearest;
    for (uint32_t id = N_PSEUDO_FUNCTIONS; id < map.functions.n_items; id++) {
        struct function *known = code_map_function_by_id(id);
        if (known->object == place->object && known->offset <= place->offset &&
            (!nearest || known->offset > nearest->offset))
            nearest = known;
    }
    return nearest ? nearest : code_map_callee(place);
}

struct function *code_map_callee(const struct place *place)
{
    if (place->region)
        return function_of_region(place);
    struct function *known = find_nameless(place->object, place->offset);
    if (known)
        return known;
    static const char *const no_names[] = { NULL };
    struct function *function = add_function(place->object, place->offset, no_names);
    table_add(&map.nameless, function);
    return function;
}

const struct object *code_map_object_by_id(uint32_t id)
{
    return pool_at(&map.objects, id);
}

uint32_t code_map_count_objects(void)
{
    return map.objects.n_items;
}

struct function *code_map_function_by_id(uint32_t id)
{
    return pool_at(&map.functions, id);
}

uint32_t code_map_count_functions(void)
{
    return map.functions.n_items;
}

void code_map_reassign_roles(void)
{
    for (uint32_t id = 0; id < map.functions.n_items; id++)
        assign_roles(code_map_function_by_id(id));
}

static void encode_object(struct encoder *out, const void *item)
{
    const struct object *object = item;
    encode_string(out, object->path);
    encode_bytes(out, object->build_id.bytes, object->build_id.size_bytes);
    encode_number(out, object->size_bytes);
    encode_number(out, object->modified_ns);
}

static void encode_function(struct encoder *out, const void *item)
{
    const struct function *function = item;
    const char *name = function->names[0];
    const struct region *named_late =
        !name && function->object->id == NO_OBJECT ? perf_map_find(function->offset) : NULL;
    if (named_late)
        name = named_late->names[0];
    encode_number(out, function->object->id);
    encode_number(out, function->offset);
    encode_string(out, name ? name : "");
}

void code_map_save(struct segment *out)
{
    segment_define(out, RECORD_OBJECTS, &map.objects, encode_object);
    segment_define(out, RECORD_FUNCTIONS, &map.functions, encode_function);
}
