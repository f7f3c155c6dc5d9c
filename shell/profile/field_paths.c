#include "shell/profile/field_paths.h"

#include "shell/base/arrays.h"
#include "shell/profile/type_names.h"

#include <string.h>

enum {
    MAX_DEPTH = 64,
    MAX_STEPS = 4096,
};

struct search {
    uint64_t offset;
    bool wants_pointer;
    guint n_steps;
};

static const char *joined(const char *outer, const char *separator, const char *name)
{
    g_autofree char *text = g_strconcat(outer, separator, name, NULL);
    return g_intern_string(text);
}

/* C++ reserves its names, and Rust's libraries have no public fields but those of tuples. */
static bool is_private(const struct data_type *outer, const char *name)
{
    return type_names_is_library(data_type_name(outer)) && strcmp(name, "first") != 0 &&
           strcmp(name, "second") != 0;
}

static bool holds(const struct type_member *member, uint64_t offset)
{
    struct type_member array;
    bool is_open = member->type->kind == TYPE_ARRAY
                       ? !member->size_bytes
                       : field_path_flexible_array(member->type, &array);
    return offset >= member->offset && (offset - member->offset < member->size_bytes || is_open);
}

static bool is_pointer(const struct field_path *path, uint64_t offset)
{
    return path->type && path->offset == offset &&
           (path->type->kind == TYPE_POINTER || path->type->kind == TYPE_DESCRIPTOR);
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than MAX_DEPTH. */
static struct field_path descend(struct search *search, struct field_path at, bool is_base,
                                 int depth);

static struct field_path into_members(struct search *search, struct field_path at, bool is_base,
                                      int depth)
{
    struct field_path found = { at.text, NULL, search->offset, 1 };
    guint n_found = 0;
    g_autoptr(GString) names = g_string_new("");
    FOR_EACH_ITEM (const struct type_member, member, type_members(at.type)) {
        if ((is_base && member->is_virtual_base) || !holds(member, search->offset - at.offset))
            continue;
        bool is_named = member->name && !is_private(at.type, member->name);
        struct field_path inner = { is_named ? joined(at.text, ".", member->name) : at.text,
                                    member->type, at.offset + member->offset, member->size_bytes };
        inner = descend(search, inner, member->is_base, depth + 1);
        if (!inner.type || (search->wants_pointer && !is_pointer(&inner, search->offset)))
            continue;
        if (is_named)
            g_string_append_printf(names, "%s%s", names->len ? "|" : "", member->name);
        bool is_same = n_found && inner.text == found.text && inner.pointee == found.pointee;
        if (!is_same && n_found++ == 0)
            found = inner;
    }
    if (n_found <= 1)
        return found;
    /* Bit-fields share a byte, and the members of an anonymous union have no other name. */
    if (names->len && (at.type->kind == TYPE_STRUCT || !dwarf_diename((Dwarf_Die *)&at.type->die)))
        at.text = joined(at.text, ".", names->str);
    found.text = at.text;
    found.pointee = NULL;
    return at.type->kind == TYPE_STRUCT || search->wants_pointer ? found : at;
}

static struct field_path descend(struct search *search, struct field_path at, bool is_base,
                                 int depth)
{
    const struct data_type *type = at.type;
    if (depth > MAX_DEPTH || search->n_steps++ > MAX_STEPS)
        return at;
    if (type->kind == TYPE_POINTER ||
        (type->kind == TYPE_DESCRIPTOR && search->offset == at.offset))
        at.pointee = data_type_target(type);
    const struct data_type *element = type->kind == TYPE_ARRAY ? data_type_target(type) : NULL;
    if (element && element->size_bytes) {
        uint64_t start = search->offset - (search->offset - at.offset) % element->size_bytes;
        at = (struct field_path){ joined(at.text, "", "[]"), element, start, element->size_bytes };
        return descend(search, at, false, depth + 1);
    }
    if (!data_type_has_members(type) || !type->size_bytes)
        return at;
    struct field_path found = into_members(search, at, is_base, depth);
    /* Its own pointer is to bytes. */
    if (found.pointee && g_str_has_prefix(data_type_name(type), "alloc::raw_vec::RawVec<"))
        found.pointee = data_type_argument(type->info, (Dwarf_Die *)&type->die, 0);
    return found;
}
/* NOLINTEND(misc-no-recursion) */

static struct field_path find(const struct data_type *type, uint64_t offset, bool wants_pointer)
{
    struct type_member array;
    struct field_path whole = { g_intern_string(""), type, 0, type->size_bytes };
    if (type->size_bytes && !field_path_flexible_array(type, &array))
        whole.offset = offset - offset % type->size_bytes;
    return descend(&(struct search){ offset, wants_pointer }, whole, false, 0);
}

struct field_path field_path_at(const struct data_type *type, uint64_t offset)
{
    return find(type, offset, false);
}

struct field_path field_path_of_pointer(const struct data_type *type, uint64_t offset)
{
    struct field_path path = find(type, offset, true);
    return path.type ? path : find(type, offset, false);
}

bool field_path_last_array(const struct data_type *type, struct type_member *array)
{
    uint64_t offset = 0;
    for (int depth = 0; depth < MAX_DEPTH && type->kind == TYPE_STRUCT; depth++) {
        const GArray *members = type_members(type);
        if (!members->len)
            return false;
        struct type_member last = g_array_index(members, struct type_member, members->len - 1);
        offset += last.offset;
        type = last.type;
        const struct data_type *element = type->kind == TYPE_ARRAY ? data_type_target(type) : NULL;
        if (element && element->size_bytes && type->size_bytes <= element->size_bytes) {
            *array = last;
            array->offset = offset;
            return true;
        }
    }
    return false;
}

bool field_path_flexible_array(const struct data_type *type, struct type_member *array)
{
    return field_path_last_array(type, array) && !array->type->size_bytes;
}
