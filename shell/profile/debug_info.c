#include "shell/profile/debug_info.h"

#include "shell/base/arrays.h"
#include "shell/profile/signature.h"
#include "shell/profile/spans.h"
#include "shell/profile/unit_lines.h"
#include "shell/profile/unit_scopes.h"

#include <dwarf.h>
#include <elfutils/version.h>

enum {
    /* Before 0.178, libdw allocates with no lock. */
    MAX_THREADS = _ELFUTILS_PREREQ(0, 178) ? 8 : 1,
    MIN_RANGES_FOR_THREADS = 10000,
    MAX_HOPS = 8,
};

struct debug_info {
    const struct program_place *place;
    struct dwarf_sections sections;
    struct dwarf_sections shared;
    struct split_units *split_units;
    GArray *units;
    GArray *spans;
    /* By Dwarf_CU. */
    GHashTable *lines;
    /* The address of a mangled name, to the first scope that had it. */
    GHashTable *named;
    GMutex naming;
    GData *derived;
};

static struct unit_lines *lines_of(struct debug_info *info, Dwarf_CU *unit)
{
    struct unit_lines *lines = g_hash_table_lookup(info->lines, unit);
    Dwarf_Die root;
    if (!lines && dwarf_cu_die(unit, &root, NULL, NULL, NULL, NULL, NULL, NULL)) {
        bool is_shared = dwarf_cu_getdwarf(unit) == info->shared.dwarf;
        lines = unit_lines_new(is_shared ? &info->shared : &info->sections, &root,
                               info->place->is_system ? NULL : info->place->path);
        g_hash_table_insert(info->lines, unit, lines);
    }
    return lines;
}

static bool is_skeleton(Dwarf_Die *root)
{
    return dwarf_hasattr(root, DW_AT_dwo_name) || dwarf_hasattr(root, DW_AT_GNU_dwo_name);
}

static struct unit *open_unit(struct debug_info *info, int number)
{
    struct unit *unit = &g_array_index(info->units, struct unit, number);
    if (unit->functions)
        return unit;
    if (is_skeleton(&unit->root))
        unit->split = split_units_open(info->split_units, &unit->root);
    unit->lines = lines_of(info, unit->root.cu);
    unit_open(unit);
    return unit;
}

static struct unit *unit_at(struct debug_info *info, Dwarf_Addr address, Dwarf_Addr *end)
{
    int number = spans_find(info->spans, address, end);
    return number == NO_SPAN ? NULL : open_unit(info, number);
}

static Dwarf_Word number_in(Dwarf_Attribute *value)
{
    Dwarf_Word number = 0;
    return dwarf_formudata(value, &number) == 0 ? number : 0;
}

/* A file's number is of the unit that has the attribute, and a split unit's of its skeleton. */
static const char *file_in(struct debug_info *info, const struct unit *unit, Dwarf_Attribute *value)
{
    if (!value)
        return NULL;
    struct unit_lines *lines =
        unit->split || value->cu == unit->root.cu ? unit->lines : lines_of(info, value->cu);
    return lines ? unit_lines_file(lines, number_in(value)) : NULL;
}

static void describe_anew(struct debug_info *info, const struct unit *unit, struct scope *scope)
{
    const char *symbol = debug_info_mangled_name(&scope->die);
    g_mutex_lock(&info->naming);
    const struct scope *namesake = symbol ? g_hash_table_lookup(info->named, symbol) : NULL;
    g_mutex_unlock(&info->naming);
    scope->source.function = namesake ? namesake->source.function : debug_info_name(&scope->die);
    scope->source.symbol = namesake ? namesake->source.symbol : g_intern_string(symbol);
    if (symbol && !namesake) {
        g_mutex_lock(&info->naming);
        g_hash_table_insert(info->named, (void *)symbol, scope);
        g_mutex_unlock(&info->naming);
    }
    if (!symbol && entry_is_cplusplus(&scope->die)) {
        g_autofree char *signature = signature_of(&scope->die);
        scope->source.symbol = g_intern_string(signature);
    }
    Dwarf_Attribute value;
    Dwarf_Die placed = entry_with_position(scope->die);
    scope->source.file =
        file_in(info, unit, dwarf_attr_integrate(&placed, DW_AT_decl_file, &value));
    scope->source.line = (int)number_in(dwarf_attr_integrate(&placed, DW_AT_decl_line, &value));
    scope->declaration = debug_info_declaration(scope->die).addr;
}

static bool refers_within_unit(const Dwarf_Attribute *link)
{
    return link->form >= DW_FORM_ref1 && link->form <= DW_FORM_ref_udata;
}

/* Whether its description takes no other unit's entries, and no search for scopes around it. */
static bool is_self_contained(Dwarf_Die die)
{
    Dwarf_Die first = die;
    Dwarf_Attribute link;
    for (int hop = 0; hop < MAX_HOPS; hop++) {
        if (!dwarf_attr(&die, DW_AT_abstract_origin, &link) &&
            !dwarf_attr(&die, DW_AT_specification, &link))
            return debug_info_mangled_name(&first) &&
                   dwarf_hasattr_integrate(&first, DW_AT_decl_line);
        if (!refers_within_unit(&link) || !dwarf_formref_die(&link, &die))
            return false;
    }
    return false;
}

/* With `stays_in_unit`, only if it is self-contained. */
static void describe_one(struct debug_info *info, const struct unit *unit, struct scope *scope,
                         bool stays_in_unit)
{
    Dwarf_Attribute storage;
    Dwarf_Attribute *link = dwarf_attr(&scope->die, DW_AT_abstract_origin, &storage);
    if (link && stays_in_unit && !refers_within_unit(link))
        return;
    Dwarf_Die origin = scope->die;
    dwarf_formref_die(link, &origin);
    const struct scope *twin = g_hash_table_lookup(unit->described, origin.addr);
    if (twin) {
        const struct source_scope *outer = scope->source.outer;
        scope->source = twin->source;
        scope->source.outer = outer;
        scope->declaration = twin->declaration;
    } else if (!stays_in_unit || is_self_contained(scope->die)) {
        describe_anew(info, unit, scope);
        g_hash_table_insert(unit->described, origin.addr, scope);
    }
}

/* With the scopes around it. */
static void describe(struct debug_info *info, const struct unit *unit, struct scope *scope)
{
    for (; scope && !scope->is_settled; scope = scope_outer(scope)) {
        if (!scope->source.function)
            describe_one(info, unit, scope, false);
        scope->is_settled = true;
    }
}

/* One unit's share of debug_info_prepare. */
static void prepare_unit(void *item, void *context)
{
    g_autoptr(GArray) ranges = item;
    struct debug_info *info = context;
    struct unit *unit =
        &g_array_index(info->units, struct unit, g_array_index(ranges, struct code_span, 0).owner);
    FOR_EACH_ITEM (const struct code_span, range, ranges) {
        for (Dwarf_Addr at = range->start, end = 0; at < range->end; at = end) {
            end = range->end;
            for (struct scope *scope = unit_scope_at(unit, at, &end); scope && !scope->was_tried;
                 scope = scope_outer(scope)) {
                if (!scope->source.function)
                    describe_one(info, unit, scope, true);
                scope->was_tried = true;
            }
        }
    }
}

void debug_info_prepare(struct debug_info *info, const GArray *ranges)
{
    if (ranges->len < MIN_RANGES_FOR_THREADS)
        return;
    g_autofree GArray **by_unit = g_new0(GArray *, info->units->len + 1);
    FOR_EACH_ITEM (const struct code_span, range, ranges) {
        int number = spans_find(info->spans, range->start, NULL);
        if (number == NO_SPAN)
            continue;
        if (!by_unit[number] && open_unit(info, number))
            by_unit[number] = spans_new();
        g_array_append_vals(by_unit[number],
                            &(struct code_span){ range->start, range->end, number }, 1);
    }
    /* libdw would seek the file of dwz's in each thread at once. */
    dwarf_getalt(info->sections.dwarf);
    GThreadPool *pool = g_thread_pool_new(
        prepare_unit, info, (int)MIN(g_get_num_processors(), MAX_THREADS), TRUE, NULL);
    for (guint i = 0; i < info->units->len; i++)
        if (by_unit[i] && (!pool || !g_thread_pool_get_num_threads(pool)))
            prepare_unit(by_unit[i], info);
        else if (by_unit[i])
            g_thread_pool_push(pool, by_unit[i], NULL);
    if (pool)
        g_thread_pool_free(pool, FALSE, TRUE);
}

struct debug_info *debug_info_new(const struct elf_image *image, const struct elf_image *shared,
                                  const struct program_place *place)
{
    struct debug_info *info = g_new(struct debug_info, 1);
    *info = (struct debug_info){
        .place = place,
        .split_units = split_units_new(&info->sections, place),
        .units = g_array_new(FALSE, FALSE, sizeof(struct unit)),
        .spans = spans_new(),
        .lines = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)unit_lines_free),
        .named = g_hash_table_new(NULL, NULL),
    };
    g_mutex_init(&info->naming);
    g_array_set_clear_func(info->units, unit_clear);
    dwarf_sections_read(&info->sections, image, "");
    Dwarf *dwarf = dwarf_sections_begin(&info->sections);
    if (!dwarf) {
        debug_info_free(info);
        return NULL;
    }
    if (shared) {
        dwarf_sections_read(&info->shared, shared, "");
        dwarf_setalt(dwarf, dwarf_sections_begin(&info->shared));
    }
    struct unit unit = { 0 };
    uint8_t type = 0;
    for (Dwarf_CU *next = NULL;
         !dwarf_get_units(dwarf, next, &next, NULL, &type, &unit.root, NULL);)
        if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
            unit_add_spans(info->spans, NULL, &unit.root, info->units->len))
            g_array_append_val(info->units, unit);
    spans_sort(info->spans);
    return info;
}

void debug_info_free(struct debug_info *info)
{
    g_datalist_clear(&info->derived);
    g_array_unref(info->units);
    g_array_unref(info->spans);
    g_hash_table_unref(info->lines);
    g_mutex_clear(&info->naming);
    g_hash_table_unref(info->named);
    split_units_free(info->split_units);
    entry_names_forget(info->sections.dwarf);
    entry_names_forget(info->shared.dwarf);
    dwarf_sections_clear(&info->sections);
    dwarf_sections_clear(&info->shared);
    g_free(info);
}

const struct source_scope *debug_info_scope(struct debug_info *info, Dwarf_Addr address,
                                            Dwarf_Addr *end)
{
    *end = UINT64_MAX;
    struct unit *unit = unit_at(info, address, end);
    struct scope *scope = unit_scope_at(unit, address, end);
    describe(info, unit, scope);
    return scope ? &scope->source : NULL;
}

void debug_info_frames(struct debug_info *info, Dwarf_Addr address, GArray *frames,
                       struct source_frame *compiled)
{
    struct unit *unit = unit_at(info, address, NULL);
    if (unit && unit->lines)
        compiled->file = unit_lines_find(unit->lines, address, &compiled->line);
    struct scope *scope = unit_scope_at(unit, address, NULL);
    describe(info, unit, scope);
    const struct scope *outermost = scope;
    while (outermost && scope_outer(outermost))
        outermost = scope_outer(outermost);
    for (; scope != outermost; scope = scope_outer(scope)) {
        struct source_frame frame = { .function = scope->source.function,
                                      .file = compiled->file,
                                      .line = compiled->line,
                                      .copy = &scope->die,
                                      .scope = &scope->source,
                                      .is_inlined = true,
                                      .is_own = scope->declaration == outermost->declaration };
        g_array_append_val(frames, frame);
        Dwarf_Attribute value;
        compiled->file = file_in(info, unit, dwarf_attr(&scope->die, DW_AT_call_file, &value));
        compiled->line = (int)number_in(dwarf_attr(&scope->die, DW_AT_call_line, &value));
    }
    compiled->scope = scope ? &scope->source : NULL;
}

void debug_info_copies(struct debug_info *info, Dwarf_Addr address, GHashTable *seen,
                       GPtrArray *copies)
{
    for (struct scope *scope = unit_scope_at(unit_at(info, address, NULL), address, NULL);
         scope && scope_outer(scope) && g_hash_table_add(seen, scope); scope = scope_outer(scope))
        g_ptr_array_add(copies, &scope->die);
}

struct unit_lines *debug_info_lines(struct debug_info *info, Dwarf_Addr address)
{
    struct unit *unit = unit_at(info, address, NULL);
    return unit ? unit->lines : NULL;
}

const char *debug_info_fortran_name(struct debug_info *info, Dwarf_Addr address)
{
    Dwarf_Die *unit = (Dwarf_Die *)debug_info_unit(info, address);
    Dwarf_Die die;
    return unit && entry_is_fortran(unit) && debug_info_function(info, address, &die)
               ? entry_string(&die, DW_AT_name)
               : NULL;
}

bool debug_info_function(struct debug_info *info, Dwarf_Addr address, Dwarf_Die *function)
{
    const struct compiled *found = unit_function_at(unit_at(info, address, NULL), address, NULL);
    if (found)
        *function = found->die;
    return found != NULL;
}

Dwarf *debug_info_dwarf(const struct debug_info *info)
{
    return info->sections.dwarf;
}

const Dwarf_Die *debug_info_unit(struct debug_info *info, Dwarf_Addr address)
{
    const struct unit *unit = unit_at(info, address, NULL);
    return !unit ? NULL : unit->split ? &unit->split->root : &unit->root;
}

static void add_roots(GArray *roots, Dwarf *dwarf, bool only_types)
{
    Dwarf_Die root;
    uint8_t type = 0;
    for (Dwarf_CU *unit = NULL;
         dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, &type, &root, NULL);)
        if (!only_types || type == DW_UT_type || type == DW_UT_split_type)
            g_array_append_val(roots, root);
}

GArray *debug_info_all_units(struct debug_info *info)
{
    GArray *roots = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    add_roots(roots, info->sections.dwarf, false);
    add_roots(roots, info->shared.dwarf, false);
    for (int i = 0; i < (int)info->units->len; i++) {
        Dwarf_Die *root = &g_array_index(info->units, struct unit, i).root;
        const struct split_unit *split = is_skeleton(root) ? open_unit(info, i)->split : NULL;
        if (split) {
            g_array_append_vals(roots, &split->root, 1);
            add_roots(roots, split->sections.dwarf, true);
        }
    }
    return roots;
}

GData **debug_info_derived(struct debug_info *info)
{
    return &info->derived;
}

GHashTable *debug_info_table(struct debug_info *info, const char *name, GDestroyNotify free_value)
{
    GHashTable *table = g_datalist_get_data(&info->derived, name);
    if (!table) {
        table = g_hash_table_new_full(NULL, NULL, NULL, free_value);
        g_datalist_set_data_full(&info->derived, name, table, (GDestroyNotify)g_hash_table_unref);
    }
    return table;
}

const struct split_unit *debug_info_split_unit(struct debug_info *info, Dwarf_Addr address)
{
    const struct unit *unit = unit_at(info, address, NULL);
    return unit ? unit->split : NULL;
}

const char *debug_info_declared_in(struct debug_info *info, Dwarf_Die *die)
{
    Dwarf_Attribute storage;
    Dwarf_Attribute *value = dwarf_attr_integrate(die, DW_AT_decl_file, &storage);
    if (!value)
        return NULL;
    FOR_EACH_ITEM (const struct unit, unit, info->units)
        if (unit->split && unit->split->sections.dwarf == dwarf_cu_getdwarf(value->cu))
            return unit->split->root.cu == value->cu ? file_in(info, unit, value) : NULL;
    return file_in(info, &(struct unit){ 0 }, value);
}

bool debug_info_is_big_endian(const struct debug_info *info)
{
    return info->sections.of[SECTION_INFO].is_foreign != (G_BYTE_ORDER == G_BIG_ENDIAN);
}

void debug_info_list_files(struct debug_info *info, GHashTable *paths)
{
    for (int i = 0; i < (int)info->units->len; i++) {
        struct unit_lines *lines = open_unit(info, i)->lines;
        for (guint file = 0; lines && file < unit_lines_count_files(lines); file++)
            if (unit_lines_file(lines, file))
                g_hash_table_add(paths, (void *)unit_lines_file(lines, file));
    }
}

const struct split_units *debug_info_split_units(const struct debug_info *info)
{
    return info->split_units;
}
