#include "shell/profile/type_members.h"

#include "shell/base/arrays.h"
#include "shell/profile/entries.h"

#include <dwarf.h>
#include <string.h>

enum {
    MAX_DEPTH = 100
};

static uint64_t offset_of(Dwarf_Die *member)
{
    Dwarf_Attribute place;
    Dwarf_Op *steps = NULL;
    size_t n_steps = 0;
    Dwarf_Word offset = 0;
    if (!dwarf_attr(member, DW_AT_data_member_location, &place) ||
        !dwarf_formudata(&place, &offset))
        return offset;
    return !dwarf_getlocation(&place, &steps, &n_steps) && n_steps == 1 ? steps->number : 0;
}

static void place_bits(struct type_member *member, Dwarf_Die *die, bool is_big_endian)
{
    member->first_bit = entry_number(die, DW_AT_data_bit_offset, member->offset * 8);
    /* The older way counts from the highest bit of a unit, and may go below zero. */
    if (dwarf_hasattr(die, DW_AT_bit_offset)) {
        uint64_t from_top = entry_number(die, DW_AT_bit_offset, 0);
        uint64_t unit_bits = 8 * entry_number(die, DW_AT_byte_size, member->size_bytes);
        member->first_bit += is_big_endian ? from_top : unit_bits - from_top - member->n_bits;
    }
    member->offset = member->first_bit / 8;
    member->size_bytes = (member->first_bit % 8 + member->n_bits + 7) / 8;
}

/* rustc calls the fields of a tuple `__0` and so on. */
static const char *name_of(Dwarf_Die *member)
{
    const char *name = dwarf_diename(member);
    bool is_number = name && g_str_has_prefix(name, "__") && g_ascii_isdigit(name[2]);
    return g_intern_string(is_number ? name + 2 : name);
}

/* libstdc++ keeps the value of a node or of make_shared in an array of bytes. */
static const struct data_type *content_of(const struct data_type *type)
{
    Dwarf_Die die = type ? type->die : (Dwarf_Die){ 0 };
    const char *name = type ? entry_string(&die, DW_AT_name) : NULL;
    const struct data_type *content = name && g_str_has_prefix(name, "__aligned_")
                                          ? data_type_argument(type->info, &die, 0)
                                          : NULL;
    return content && content->size_bytes == type->size_bytes ? content : type;
}

static void add_member(GArray *members, const struct data_type *outer, Dwarf_Die *die)
{
    if (dwarf_hasattr(die, DW_AT_external) || dwarf_hasattr(die, DW_AT_declaration))
        return;
    struct type_member member = {
        name_of(die),
        content_of(data_type_of(outer->info, die)),
        offset_of(die),
        .n_bits = entry_number(die, DW_AT_bit_size, 0),
        .align_bytes = entry_number(die, DW_AT_alignment, 0),
        .is_base = dwarf_tag(die) == DW_TAG_inheritance,
        .is_virtual_base = entry_number(die, DW_AT_virtuality, 0),
        .is_artificial = dwarf_hasattr(die, DW_AT_artificial),
    };
    if (!member.type)
        return;
    member.size_bytes = member.type->size_bytes;
    if (member.n_bits)
        place_bits(&member, die, debug_info_is_big_endian(outer->info));
    g_array_append_val(members, member);
}

/* A Rust enum: the tag, and a struct for each variant. */
static void add_variants(GArray *members, const struct data_type *outer, Dwarf_Die *part)
{
    FOR_EACH_CHILD (die, part) {
        if (dwarf_tag(&die) == DW_TAG_member) {
            guint n_before = members->len;
            add_member(members, outer, &die);
            if (members->len > n_before)
                g_array_index(members, struct type_member, n_before).name =
                    g_intern_string("(tag)");
        } else if (dwarf_tag(&die) == DW_TAG_variant) {
            FOR_EACH_CHILD (variant, &die)
                if (dwarf_tag(&variant) == DW_TAG_member)
                    add_member(members, outer, &variant);
        }
    }
}

/* The rest follows the Itanium C++ ABI, since DWARF finds a virtual base only through an object. */

static bool is_table_pointer(const struct type_member *member)
{
    return member->name && g_str_has_prefix(member->name, "_vptr");
}

/* NOLINTBEGIN(misc-no-recursion): members nest no deeper than MAX_DEPTH. */
bool type_members_are_dynamic(const struct data_type *type)
{
    FOR_EACH_ITEM (const struct type_member, member, type_members(type))
        if (is_table_pointer(member) || member->is_virtual_base ||
            (member->is_base && type_members_are_dynamic(member->type)))
            return true;
    return false;
}

/* Whether it is no POD in the sense of C++03, so that what follows may lie in its last padding. */
static bool lends_padding(const struct data_type *type)
{
    Dwarf_Die die = type->die;
    const char *own_name = dwarf_diename(&die) ?: "";
    size_t n_letters = strcspn(own_name, "<");
    uint64_t usual = dwarf_tag(&die) == DW_TAG_class_type ? DW_ACCESS_private : DW_ACCESS_public;
    FOR_EACH_CHILD (child, &die) {
        int tag = dwarf_tag(&child);
        const char *name = dwarf_diename(&child) ?: "";
        if (tag == DW_TAG_member && !dwarf_hasattr(&child, DW_AT_declaration) &&
            entry_number(&child, DW_AT_accessibility, usual) != DW_ACCESS_public)
            return true;
        bool is_special =
            *name == '~' || strcmp(name, "operator=") == 0 ||
            (strncmp(name, own_name, n_letters) == 0 && strcspn(name, "<") == n_letters);
        if (tag == DW_TAG_subprogram && is_special && !dwarf_hasattr(&child, DW_AT_defaulted))
            return true;
    }
    FOR_EACH_ITEM (const struct type_member, member, type_members(type))
        if (member->is_base || member->is_artificial ||
            (data_type_has_members(member->type) && lends_padding(member->type)))
            return true;
    return false;
}

static uint64_t end_of_data(const GArray *members)
{
    uint64_t end = 0;
    FOR_EACH_ITEM (const struct type_member, member, members) {
        uint64_t size_bytes =
            member->is_base ? type_members_size_as_base(member->type) : member->size_bytes;
        if (!member->is_virtual_base && size_bytes)
            end = MAX(end, member->offset + size_bytes);
    }
    return end;
}

uint64_t type_members_size_as_base(const struct data_type *type)
{
    uint64_t end = end_of_data(type_members(type));
    if (!end && type_members_are_dynamic(type))
        return entry_word_bytes((Dwarf_Die *)&type->die);
    return !end || lends_padding(type) ? end : type->size_bytes;
}

static uint64_t alignment_as_base(const struct data_type *type)
{
    uint64_t align_bytes = entry_number((Dwarf_Die *)&type->die, DW_AT_alignment, 1);
    FOR_EACH_ITEM (const struct type_member, member, type_members(type))
        if (!member->is_virtual_base)
            align_bytes = MAX(align_bytes, member->is_base ? alignment_as_base(member->type)
                                                           : type_members_alignment(member->type));
    return align_bytes;
}

static struct type_member *find_base(const GArray *bases, const struct data_type *type)
{
    FOR_EACH_ITEM (struct type_member, base, bases)
        if (base->is_virtual_base && data_type_key(base->type) == data_type_key(type))
            return base;
    return NULL;
}

/* In the order of the inheritance graph. Each base has listed its own in that order. */
static GArray *list_virtual_bases(const GArray *members)
{
    GArray *bases = g_array_new(FALSE, FALSE, sizeof(struct type_member));
    FOR_EACH_ITEM (const struct type_member, member, members) {
        if (member->is_virtual_base && !find_base(bases, member->type))
            g_array_append_vals(bases, member, 1);
        if (!member->is_base)
            continue;
        FOR_EACH_ITEM (const struct type_member, inner, type_members(member->type))
            if (inner->is_virtual_base && !find_base(bases, inner->type))
                g_array_append_vals(bases, inner, 1);
    }
    return bases;
}

/* A base with nothing but the pointer to its virtual functions shares that with the first class
 * which has it at its own start. */
static bool find_host(const GArray *members, const struct data_type *base, uint64_t *offset)
{
    FOR_EACH_ITEM (const struct type_member, member, members) {
        const struct type_member *inner =
            member->is_base ? find_base(type_members(member->type), base) : NULL;
        if (inner && inner->offset < type_members_size_as_base(member->type)) {
            *offset = member->offset + inner->offset;
            return true;
        }
    }
    return false;
}

static bool has_own_table(const GArray *members)
{
    FOR_EACH_ITEM (const struct type_member, member, members)
        if (!member->is_virtual_base && member->offset == 0 &&
            (member->is_base ? type_members_are_dynamic(member->type) : member->is_artificial))
            return true;
    return false;
}

static void place_virtual_bases(GArray *members, uint64_t word_bytes)
{
    g_autoptr(GArray) bases = list_virtual_bases(members);
    for (guint i = members->len; i-- > 0;)
        if (g_array_index(members, struct type_member, i).is_virtual_base)
            g_array_remove_index(members, i);
    if (!bases->len)
        return;
    uint64_t end = MAX(end_of_data(members), word_bytes);
    bool has_primary = has_own_table(members);
    FOR_EACH_ITEM (struct type_member, base, bases) {
        uint64_t align_bytes = MAX(alignment_as_base(base->type), 1);
        base->size_bytes = type_members_size_as_base(base->type);
        base->offset = 0;
        bool is_bare = base->size_bytes == word_bytes && type_members_are_dynamic(base->type);
        bool has_host = is_bare && find_host(members, base->type, &base->offset);
        if (is_bare && !has_host && !has_primary) {
            has_primary = true;
        } else if (base->size_bytes && !has_host) {
            base->offset = (end + align_bytes - 1) / align_bytes * align_bytes;
            end = base->offset + base->size_bytes;
        }
        g_array_append_vals(members, base, 1);
    }
}

/* A member whose type is only declared reaches to the next. */
static void size_declared_members(GArray *members, uint64_t size_bytes)
{
    FOR_EACH_ITEM (struct type_member, member, members) {
        if (member->size_bytes ||
            !dwarf_hasattr((Dwarf_Die *)&member->type->die, DW_AT_declaration))
            continue;
        uint64_t end = MAX(size_bytes, member->offset);
        FOR_EACH_ITEM (const struct type_member, other, members)
            if (other->offset > member->offset)
                end = MIN(end, other->offset);
        member->size_bytes = end - member->offset;
    }
}

/* Leaves out those that nest too deep or hold the type itself, as in a damaged file. */
static int read_inner_members(GArray *members)
{
    static _Thread_local int n_open;
    int depth = 0;
    n_open++;
    for (guint i = members->len; i-- > 0;) {
        const struct data_type *inner =
            data_type_element(g_array_index(members, struct type_member, i).type);
        if (inner && n_open < MAX_DEPTH)
            type_members(inner);
        if (inner && inner->depth && inner->depth < MAX_DEPTH)
            depth = MAX(depth, inner->depth);
        else
            g_array_remove_index(members, i);
    }
    n_open--;
    return depth;
}

static GArray *read_members(const struct data_type *type, int *depth)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(struct type_member));
    Dwarf_Die die = type->die;
    FOR_EACH_CHILD (child, &die) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_member || tag == DW_TAG_inheritance)
            add_member(members, type, &child);
        else if (tag == DW_TAG_variant_part)
            add_variants(members, type, &child);
    }
    *depth = read_inner_members(members);
    size_declared_members(members, type->size_bytes);
    place_virtual_bases(members, entry_word_bytes(&die));
    return members;
}

const GArray *type_members(const struct data_type *type)
{
    struct data_type *own = (struct data_type *)type;
    if (!own->members) {
        int depth = 0;
        own->members = g_array_new(FALSE, FALSE, sizeof(struct type_member));
        if (data_type_has_members(type)) {
            g_autoptr(GArray) members = read_members(type, &depth);
            g_array_append_vals(own->members, members->data, members->len);
        }
        own->depth = depth + 1;
    }
    return own->members;
}

static uint64_t natural_alignment(const struct data_type *type)
{
    Dwarf_Die die = type->die;
    uint64_t word_bytes = entry_word_bytes(&die);
    if (type->kind == TYPE_DESCRIPTOR || dwarf_tag(&die) == DW_TAG_ptr_to_member_type)
        return word_bytes;
    if (dwarf_tag(&die) == DW_TAG_string_type)
        return 1;
    if (type->kind == TYPE_ARRAY && !dwarf_hasattr(&die, DW_AT_GNU_vector))
        return data_type_element(type) ? type_members_alignment(data_type_target(type)) : 1;
    if (!data_type_has_members(type)) {
        bool is_complex = entry_number(&die, DW_AT_encoding, 0) == DW_ATE_complex_float;
        uint64_t size_bytes = MAX(type->size_bytes >> is_complex, 1);
        return size_bytes & -size_bytes;
    }
    uint64_t align_bytes = type->size_bytes ? 1 : word_bytes;
    FOR_EACH_ITEM (const struct type_member, member, type_members(type)) {
        uint64_t wanted = MAX(member->align_bytes, type_members_alignment(member->type));
        /* Packing is not recorded, but shows in the offsets and the size. */
        while (wanted > 1 &&
               ((!member->n_bits && member->offset % wanted) || type->size_bytes % wanted))
            wanted /= 2;
        align_bytes = MAX(align_bytes, wanted);
    }
    return align_bytes;
}

uint64_t type_members_alignment(const struct data_type *type)
{
    struct data_type *own = (struct data_type *)type;
    if (!own->align_bytes) {
        own->align_bytes = 1;
        own->align_bytes = entry_number(&own->die, DW_AT_alignment, 0) ?: natural_alignment(type);
    }
    return own->align_bytes;
}
/* NOLINTEND(misc-no-recursion) */
