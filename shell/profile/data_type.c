#include "shell/profile/data_type.h"

#include "shell/base/arrays.h"
#include "shell/profile/entry_index.h"
#include "shell/profile/type_names.h"

#include <dwarf.h>

enum {
    MAX_HOPS = 32,
    /* gfortran's descriptors: three words and a type code, and three words for each dimension. */
    DESCRIPTOR_WORDS = 3,
    DESCRIPTOR_CODE_BYTES = 8,
};

/* How many types are being worked out, each for the one before. */
static _Thread_local int n_open;

static void type_free(void *item)
{
    struct data_type *type = item;
    g_clear_pointer(&type->members, g_array_unref);
    g_free(type);
}

static bool is_transparent(int tag)
{
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

/* `alias` gets the last typedef on the way. */
static bool peel(Dwarf_Die *die, Dwarf_Die *alias)
{
    for (int hop = 0; hop < MAX_HOPS; hop++) {
        if (entry_follow(die, DW_AT_signature, die))
            continue;
        int tag = dwarf_tag(die);
        if (!is_transparent(tag))
            return tag != DW_TAG_subroutine_type && tag != DW_TAG_invalid;
        if (tag == DW_TAG_typedef)
            *alias = *die;
        if (!entry_follow(die, DW_AT_type, die))
            return false;
    }
    return false;
}

static enum type_kind kind_of(Dwarf_Die *die)
{
    Dwarf_Die child;
    switch (dwarf_tag(die)) {
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return TYPE_POINTER;
    case DW_TAG_array_type:
        return dwarf_hasattr(die, DW_AT_data_location) ? TYPE_DESCRIPTOR : TYPE_ARRAY;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
        return !dwarf_child(die, &child) && dwarf_tag(&child) == DW_TAG_variant_part ? TYPE_UNION
                                                                                     : TYPE_STRUCT;
    case DW_TAG_union_type:
        return TYPE_UNION;
    default:
        return TYPE_SCALAR;
    }
}

static uint64_t count_elements(Dwarf_Die *array, uint64_t *n_dimensions)
{
    uint64_t n_elements = 1;
    FOR_EACH_CHILD (range, array) {
        if (dwarf_tag(&range) != DW_TAG_subrange_type)
            continue;
        ++*n_dimensions;
        uint64_t first = entry_number(&range, DW_AT_lower_bound, entry_is_fortran(array));
        uint64_t last = entry_number(&range, DW_AT_upper_bound, first - 1);
        n_elements *= entry_number(&range, DW_AT_count, last + 1 - first);
    }
    return n_elements;
}

/* NOLINTBEGIN(misc-no-recursion): n_open bounds the depth. */
static uint64_t size_of(struct data_type *type)
{
    Dwarf_Die *die = &type->die;
    uint64_t word_bytes = entry_word_bytes(die);
    uint64_t n_dimensions = 0;
    Dwarf_Die target;
    if (type->kind == TYPE_DESCRIPTOR) {
        count_elements(die, &n_dimensions);
        return (DESCRIPTOR_WORDS * (n_dimensions + 1) + 1) * word_bytes + DESCRIPTOR_CODE_BYTES;
    }
    if (dwarf_hasattr(die, DW_AT_byte_size))
        return entry_number(die, DW_AT_byte_size, 0);
    if (type->kind == TYPE_ARRAY || dwarf_tag(die) == DW_TAG_enumeration_type) {
        const struct data_type *element = data_type_of(type->info, die);
        return element ? element->size_bytes * count_elements(die, &n_dimensions) : 0;
    }
    if (dwarf_tag(die) == DW_TAG_ptr_to_member_type)
        return entry_follow(die, DW_AT_type, &target) && !peel(&target, &(Dwarf_Die){ 0 })
                   ? 2 * word_bytes
                   : word_bytes;
    return type->kind == TYPE_POINTER || dwarf_tag(die) == DW_TAG_unspecified_type ? word_bytes : 0;
}

/* NULL if there is none, or if there are several that differ. */
static const struct data_type *definition_of(struct debug_info *info, Dwarf_Die *declaration)
{
    const GArray *namesakes = entry_index_types(info, dwarf_diename(declaration));
    const char *name = namesakes ? debug_info_name(declaration) : NULL;
    const struct data_type *found = NULL;
    for (guint i = 0; namesakes && i < namesakes->len; i++) {
        Dwarf_Die *die = &g_array_index(namesakes, Dwarf_Die, i);
        if (dwarf_tag(die) == DW_TAG_typedef || debug_info_name(die) != name)
            continue;
        const struct data_type *type = data_type_from(info, die);
        if (found && type && type->size_bytes != found->size_bytes)
            return NULL;
        if (found && type && data_type_key(type) != data_type_key(found))
            return NULL;
        found = found ?: type;
        /* C++ allows one definition only. */
        if (entry_is_cplusplus(die))
            break;
    }
    return found;
}

const struct data_type *data_type_from(struct debug_info *info, Dwarf_Die *die)
{
    Dwarf_Die peeled = *die;
    Dwarf_Die alias = { 0 };
    if (n_open > MAX_HOPS || !peel(&peeled, &alias))
        return NULL;
    GHashTable *types = debug_info_table(info, "types", type_free);
    struct data_type *type = g_hash_table_lookup(types, peeled.addr);
    if (!type) {
        type = g_new(struct data_type, 1);
        *type = (struct data_type){ kind_of(&peeled), .die = peeled, .info = info };
        g_hash_table_insert(types, peeled.addr, type);
        n_open++;
        type->size_bytes = size_of(type);
        if (alias.addr && !entry_string(&peeled, DW_AT_name) && type->kind != TYPE_POINTER &&
            type->kind != TYPE_ARRAY)
            type->name = type_names_tidy(debug_info_name(&alias));
        if (dwarf_hasattr(&peeled, DW_AT_declaration) && !type->size_bytes)
            type->definition = definition_of(info, &peeled);
        n_open--;
    }
    return type->definition ?: type;
}

const struct data_type *data_type_of(struct debug_info *info, Dwarf_Die *entry)
{
    Dwarf_Attribute link;
    Dwarf_Die die;
    return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &link), &die)
               ? data_type_from(info, &die)
               : NULL;
}

const struct data_type *data_type_target(const struct data_type *type)
{
    return type && type->kind != TYPE_SCALAR && !data_type_has_members(type)
               ? data_type_of(type->info, (Dwarf_Die *)&type->die)
               : NULL;
}

const struct data_type *data_type_element(const struct data_type *type)
{
    for (int hop = 0; type && type->kind == TYPE_ARRAY; hop++)
        type = hop < MAX_HOPS ? data_type_target(type) : NULL;
    return type;
}

const struct data_type *data_type_argument(struct debug_info *info, Dwarf_Die *entry, guint number)
{
    FOR_EACH_CHILD (child, entry)
        if (dwarf_tag(&child) == DW_TAG_template_type_parameter && number-- == 0)
            return data_type_of(info, &child);
    return NULL;
}

const struct data_type *data_type_base(struct debug_info *info, Dwarf_Addr address,
                                       const char *name)
{
    Dwarf_Die *unit = (Dwarf_Die *)debug_info_unit(info, address);
    if (!unit)
        return NULL;
    GHashTable *by_unit = debug_info_table(info, name, NULL);
    void *type = NULL;
    if (g_hash_table_lookup_extended(by_unit, unit, NULL, &type))
        return type;
    FOR_EACH_CHILD (die, unit)
        if (!type && dwarf_tag(&die) == DW_TAG_base_type && !g_strcmp0(dwarf_diename(&die), name))
            type = (void *)data_type_from(info, &die);
    /* Under LTO, and after dwz, types are in other units than the code. */
    const GArray *namesakes = type ? NULL : entry_index_types(info, name);
    if (namesakes)
        type = (void *)data_type_from(info, &g_array_index(namesakes, Dwarf_Die, 0));
    g_hash_table_insert(by_unit, unit, type);
    return type;
}

static char *spell(const struct data_type *type)
{
    Dwarf_Die die = type->die;
    if (entry_string(&die, DW_AT_name))
        return g_strdup(type_names_tidy(debug_info_name(&die)));
    if (type->kind == TYPE_SCALAR || data_type_has_members(type))
        return g_strdup(dwarf_tag(&die) == DW_TAG_ptr_to_member_type ? "(pointer to member)"
                        : dwarf_tag(&die) == DW_TAG_string_type      ? "character"
                                                                     : "(anonymous)");
    const struct data_type *target = data_type_target(type);
    const char *inner = target ? data_type_name(target) : "void";
    if (type->kind == TYPE_POINTER)
        return g_strconcat(inner, g_str_has_suffix(inner, "*") ? "*" : " *", NULL);
    if (type->kind == TYPE_DESCRIPTOR || !type->size_bytes || !target || !target->size_bytes)
        return g_strconcat(inner, "[]", NULL);
    return g_strdup_printf("%s[%" G_GUINT64_FORMAT "]", inner,
                           type->size_bytes / target->size_bytes);
}

const char *data_type_name(const struct data_type *type)
{
    struct data_type *own = (struct data_type *)type;
    if (!own->name) {
        /* A damaged file may have a pointer to itself. */
        own->name = "?";
        n_open++;
        g_autofree char *name = spell(type);
        n_open--;
        own->name = g_intern_string(name);
    }
    return own->name;
}

const char *data_type_key(const struct data_type *type)
{
    if (type->key)
        return type->key;
    g_autoptr(GString) key = g_string_new(data_type_name(type));
    if (data_type_has_members(type) && !type_names_is_library(key->str)) {
        g_string_append_printf(key, " %" G_GUINT64_FORMAT, type->size_bytes);
        FOR_EACH_CHILD (member, (Dwarf_Die *)&type->die)
            if (dwarf_tag(&member) == DW_TAG_member && !dwarf_hasattr(&member, DW_AT_declaration))
                g_string_append_printf(key, " %s", dwarf_diename(&member) ?: "");
    }
    return ((struct data_type *)type)->key = g_intern_string(key->str);
}
/* NOLINTEND(misc-no-recursion) */
