#include "shell/profile/type_layout.h"

#include "shell/base/arrays.h"
#include "shell/profile/binaries.h"
#include "shell/profile/entry_index.h"
#include "shell/profile/function_names.h"
#include "shell/profile/type_names.h"

#include <dwarf.h>
#include <string.h>

enum {
    MAX_FIELDS = 100000
};

/* A member that is still to be looked into. */
struct pending {
    const struct data_type *type;
    const char *name;
    uint64_t offset;
    bool is_base;
};

static void add_member(GArray *fields, GArray *stack, const struct pending *outer,
                       const struct type_member *member)
{
    const struct data_type *type = member->type;
    const char *own = member->name;
    /* A base that is only declared has no fields to stand for it. */
    if (!own && !type->size_bytes && member->size_bytes)
        own = data_type_name(type);
    g_autofree char *name = g_strconcat(outer->name, *outer->name && own ? "." : "", own, NULL);
    struct field field = { g_intern_string(name), outer->offset + member->offset,
                           member->size_bytes, member->n_bits,
                           member->n_bits ? outer->offset * 8 + member->first_bit : 0 };
    if (type->kind == TYPE_ARRAY && !type->size_bytes && data_type_target(type))
        field.size_bytes = data_type_target(type)->size_bytes;
    if (data_type_has_members(type) && type->size_bytes)
        g_array_append_vals(
            stack, &(struct pending){ type, field.name, field.offset, member->is_base }, 1);
    else if (field.size_bytes && own)
        g_array_append_val(fields, field);
}

static int compare_fields(const void *first, const void *second)
{
    const struct field *a = first;
    const struct field *b = second;
    return COMPARE(a->offset, b->offset) ?: COMPARE(a->first_bit, b->first_bit);
}

static void add_padding(GArray *fields, uint64_t size_bytes)
{
    g_array_sort(fields, compare_fields);
    uint64_t covered = 0;
    for (guint i = 0, n_members = fields->len; i <= n_members; i++) {
        struct field next = i < n_members ? g_array_index(fields, struct field, i)
                                          : (struct field){ .offset = size_bytes };
        if (next.offset > covered)
            g_array_append_vals(fields, &(struct field){ NULL, covered, next.offset - covered }, 1);
        covered = MAX(covered, next.offset + next.size_bytes);
    }
    g_array_sort(fields, compare_fields);
}

/* Classes that share the pointer to their virtual functions each declare it. */
static void drop_shared_pointers(GArray *fields)
{
    for (guint i = fields->len; i-- > 1;) {
        const struct field *field = &g_array_index(fields, struct field, i);
        if (field->name && field[-1].name && field->offset == field[-1].offset &&
            strstr(field->name, "_vptr") && strstr(field[-1].name, "_vptr"))
            g_array_remove_index(fields, i);
    }
}

GArray *type_layout_fields(const struct data_type *type)
{
    GArray *fields = g_array_new(FALSE, FALSE, sizeof(struct field));
    if (!data_type_has_members(type))
        return g_array_append_vals(fields,
                                   &(struct field){ data_type_name(type), 0, type->size_bytes }, 1);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(struct pending));
    g_array_append_vals(queue, &(struct pending){ type, "" }, 1);
    for (guint i = 0; i < queue->len && queue->len + fields->len < MAX_FIELDS; i++) {
        struct pending outer = g_array_index(queue, struct pending, i);
        FOR_EACH_ITEM (const struct type_member, member, type_members(outer.type))
            if (!outer.is_base || !member->is_virtual_base)
                add_member(fields, queue, &outer, member);
    }
    add_padding(fields, type->size_bytes);
    drop_shared_pointers(fields);
    return fields;
}

const char *type_layout_file(const struct data_type *type)
{
    Dwarf_Die die = type->die;
    const char *path = debug_info_declared_in(type->info, &die);
    return path ? g_intern_string(names_file_part(path)) : NULL;
}

struct wanted {
    const char *name;
    /* Or a size; NULL for any. */
    const char *file;
};

static struct wanted parse_name(const char *text)
{
    bool has_keyword = g_str_has_prefix(text, "struct ") || g_str_has_prefix(text, "class ") ||
                       g_str_has_prefix(text, "union ") || g_str_has_prefix(text, "enum ");
    text = has_keyword ? strchr(text, ' ') + 1 : text;
    const char *file = strrchr(text, '@');
    g_autofree char *name = g_strndup(text, file ? (size_t)(file - text) : strlen(text));
    return (struct wanted){ type_names_tidy(name), file ? names_file_part(file + 1) : NULL };
}

/* Outer scopes may be left out. */
static bool name_fits(const char *name, const char *wanted)
{
    size_t n_before = strlen(name) - MIN(strlen(name), strlen(wanted));
    return g_str_has_suffix(name, wanted) &&
           (!n_before || (name[n_before - 1] == ':' && n_before <= strcspn(name, "<")));
}

static bool is_in_file(const struct data_type *type, struct wanted wanted)
{
    return !wanted.file || g_strcmp0(type_layout_file(type), wanted.file) == 0 ||
           g_ascii_string_to_unsigned(wanted.file, 10, type->size_bytes, type->size_bytes, NULL,
                                      NULL);
}

bool type_layout_is_named(const struct data_type *type, const char *name)
{
    struct wanted wanted = parse_name(name);
    return name_fits(data_type_name(type), wanted.name) && is_in_file(type, wanted);
}

struct namesake {
    const struct data_type *type;
    Dwarf_CU *unit;
    /* No scope was left out. */
    bool is_exact;
};

/* The part of the name that an entry has: no scopes, and here no template arguments. */
static char *stem_of(const char *name)
{
    size_t end = strcspn(name, "<");
    const char *colon = memrchr(name, ':', end);
    const char *start = colon ? colon + 1 : name;
    return g_strndup(start, end - (size_t)(start - name));
}

static void add_namesakes(GArray *found, struct debug_info *info, const GArray *dies,
                          struct wanted wanted)
{
    FOR_EACH_ITEM (Dwarf_Die, die, dies) {
        const char *name = type_names_tidy(debug_info_name(die));
        const struct data_type *type =
            name_fits(name, wanted.name) ? data_type_from(info, die) : NULL;
        if (type && type->size_bytes && is_in_file(type, wanted))
            g_array_append_vals(found, &(struct namesake){ type, die->cu, name == wanted.name }, 1);
    }
}

static void search_object(GArray *found, const struct profile *profile, uint32_t object,
                          struct wanted wanted)
{
    struct debug_info *info =
        binaries_debug_info(profile, &(struct code){ .object = object }, &(Dwarf_Addr){ 0 });
    if (!info)
        return;
    g_autofree char *stem = stem_of(wanted.name);
    g_autoptr(GList) names = g_hash_table_get_keys(entry_index_all_types(info));
    g_autoptr(GList) fitting = NULL;
    for (const GList *each = names; each; each = each->next) {
        const char *name = each->data;
        if ((g_str_has_prefix(name, stem) && strchr("<", name[strlen(stem)])) ||
            g_str_equal(name, wanted.name) || (strchr(name, ' ') && !strchr(name, '<')))
            fitting = g_list_insert_sorted(fitting, each->data, (GCompareFunc)strcmp);
    }
    for (const GList *each = fitting; each; each = each->next)
        add_namesakes(found, info, entry_index_types(info, each->data), wanted);
}

/* With NULL for `unit`, of any. */
static void add_distinct(GPtrArray *types, const GArray *found, const Dwarf_CU *unit)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
    for (int is_exact = 1; is_exact >= 0 && !types->len; is_exact--)
        FOR_EACH_ITEM (const struct namesake, namesake, found)
            if ((!unit || namesake->unit == unit) && namesake->is_exact == is_exact &&
                g_hash_table_add(keys, (void *)data_type_key(namesake->type)))
                g_ptr_array_add(types, (void *)namesake->type);
}

GPtrArray *type_layout_find(const struct profile *profile, const char *name, uint32_t near_node)
{
    struct wanted wanted = parse_name(name);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct namesake));
    /* The system's libraries have many private types with common names. */
    for (int is_system = 0; is_system <= 1 && !found->len; is_system++)
        for (uint32_t object = 0; object < profile->objects->len; object++)
            if (binaries_is_system(profile, object) == is_system)
                search_object(found, profile, object, wanted);
    GPtrArray *types = g_ptr_array_new();
    for (uint32_t node = near_node; node != ROOT_NODE && !types->len && found->len;
         node = profile_node(profile, node)->parent) {
        Dwarf_Addr address = 0;
        Dwarf_Die function;
        struct debug_info *info = binaries_debug_info(
            profile, profile_call_site(profile, profile_node(profile, node)->site), &address);
        /* Under LTO, the code is in a unit of its own. */
        if (info && debug_info_function(info, address, &function))
            add_distinct(types, found, debug_info_declaration(function).cu);
    }
    add_distinct(types, found, NULL);
    return types;
}

bool type_layout_fail(const GPtrArray *namesakes, const char *name, GError **error)
{
    enum {
        MAX_OFFERED = 6
    };
    if (!namesakes->len)
        return fail(
            error,
            "there is no type '%s' in the debug information; was the program compiled with -g?",
            name);
    g_autoptr(GString) list = g_string_new("");
    for (guint i = 0; i < MIN(namesakes->len, MAX_OFFERED); i++) {
        const struct data_type *type = namesakes->pdata[i];
        const char *file = type_layout_file(type);
        for (guint other = 0; other < namesakes->len; other++)
            file = other != i && type_layout_file(namesakes->pdata[other]) == file ? NULL : file;
        g_string_append_printf(list, "%s%s@", i ? ", " : "", data_type_name(type));
        if (file)
            g_string_append(list, file);
        else
            g_string_append_printf(list, "%" G_GUINT64_FORMAT, type->size_bytes);
    }
    return fail(error, "%u types are called '%s'; choose one: %s", namesakes->len, name, list->str);
}
