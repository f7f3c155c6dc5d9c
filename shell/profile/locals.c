#include "shell/profile/locals.h"

#include "shell/base/arrays.h"
#include "shell/profile/binaries.h"
#include "shell/profile/entries.h"

#include <dwarf.h>

enum {
    /* clang's frame base on x86-64 is the frame pointer, which lies this deep. */
    FRAME_POINTER_DEPTH_BYTES = 16
};

static bool find_function(const struct profile *profile, uint32_t function, Dwarf_Die *die)
{
    Dwarf_Addr address = 0;
    struct debug_info *info =
        binaries_debug_info(profile, &profile_function(profile, function)->entry, &address);
    return info && debug_info_function(info, address, die);
}

/* Of Dwarf_Die: its parameters and variables, with those of inner blocks. */
static GArray *variables_of(Dwarf_Die *function)
{
    GArray *variables = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    g_array_append_vals(scopes, function, 1);
    for (guint i = 0; i < scopes->len; i++) {
        Dwarf_Die die;
        for (int end = dwarf_child(&g_array_index(scopes, Dwarf_Die, i), &die); !end;
             end = dwarf_siblingof(&die, &die)) {
            int tag = dwarf_tag(&die);
            if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
                g_array_append_val(variables, die);
            else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
                g_array_append_val(scopes, die);
        }
    }
    return variables;
}

/* NULL unless the attribute is an expression of one operation. */
static const Dwarf_Op *only_operation(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations = NULL;
    size_t length = 0;
    int failure = dwarf_getlocation(dwarf_attr(die, name, &attribute), &operations, &length);
    return !failure && length == 1 ? operations : NULL;
}

static bool search_variable(const struct profile *profile, uint32_t function, uint64_t depth_bytes,
                            Dwarf_Die *found)
{
    Dwarf_Die die;
    const Dwarf_Op *base =
        find_function(profile, function, &die) ? only_operation(&die, DW_AT_frame_base) : NULL;
    if (base && base->atom == DW_OP_reg6 && g_strcmp0(profile->cpu, "amd64") == 0)
        depth_bytes -= FRAME_POINTER_DEPTH_BYTES;
    else if (!base || base->atom != DW_OP_call_frame_cfa)
        return false;
    g_autoptr(GArray) variables = variables_of(&die);
    FOR_EACH_ITEM (Dwarf_Die, variable, variables) {
        const Dwarf_Op *place = only_operation(variable, DW_AT_location);
        Dwarf_Attribute link;
        Dwarf_Die type;
        Dwarf_Word size_bytes = 0;
        if (!dwarf_formref_die(dwarf_attr_integrate(variable, DW_AT_type, &link), &type) ||
            dwarf_aggregate_size(&type, &size_bytes) != 0)
            size_bytes = 1;
        if (place && place->atom == DW_OP_fbreg && -depth_bytes - place->number < size_bytes) {
            *found = *variable;
            return true;
        }
    }
    return false;
}

/* Reports ask once for each row, and an optimised function may have thousands of variables. */
static bool find_variable(const struct profile *profile, uint32_t function, uint64_t depth_bytes,
                          Dwarf_Die *found)
{
    Dwarf_Addr address = 0;
    struct debug_info *info =
        binaries_debug_info(profile, &profile_function(profile, function)->entry, &address);
    if (!info)
        return false;
    GHashTable *known = g_datalist_get_data(debug_info_derived(info), "locals");
    if (!known) {
        known = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                      g_free);
        g_datalist_set_data_full(debug_info_derived(info), "locals", known,
                                 (GDestroyNotify)g_hash_table_unref);
    }
    const uint64_t place[] = { address, depth_bytes };
    g_autoptr(GBytes) key = g_bytes_new(place, sizeof place);
    Dwarf_Die *die = g_hash_table_lookup(known, key);
    if (!die) {
        die = g_new0(Dwarf_Die, 1);
        search_variable(profile, function, depth_bytes, die);
        g_hash_table_insert(known, g_steal_pointer(&key), die);
    }
    *found = *die;
    return die->addr != NULL;
}

const char *locals_name(const struct profile *profile, uint32_t function, uint64_t depth_bytes)
{
    Dwarf_Die die;
    return find_variable(profile, function, depth_bytes, &die) ? dwarf_diename(&die) : NULL;
}

int locals_line(const struct profile *profile, uint32_t function, uint64_t depth_bytes)
{
    Dwarf_Die die;
    return find_variable(profile, function, depth_bytes, &die)
               ? (int)entry_number(&die, DW_AT_decl_line, 0)
               : 0;
}

bool locals_are_optimised(const struct profile *profile, uint32_t function)
{
    Dwarf_Die die;
    Dwarf_Die unit;
    Dwarf_Attribute attribute;
    if (!find_function(profile, function, &die) || !dwarf_diecu(&die, &unit, NULL, NULL))
        return false;
    const char *producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
    const char *level = producer ? g_strrstr(producer, " -O") : NULL;
    if (level && !g_str_has_prefix(level, " -O0"))
        return true;
    /* clang does not record its options, and describes call sites only when it optimises. */
    if (producer && g_str_has_prefix(producer, "GNU") == FALSE &&
        (dwarf_hasattr(&die, DW_AT_call_all_calls) ||
         dwarf_hasattr(&die, DW_AT_GNU_all_call_sites)))
        return true;
    /* Only optimised code moves a variable about. */
    g_autoptr(GArray) variables = variables_of(&die);
    FOR_EACH_ITEM (Dwarf_Die, variable, variables)
        if (dwarf_attr(variable, DW_AT_location, &attribute) &&
            (attribute.form == DW_FORM_sec_offset || attribute.form == DW_FORM_loclistx))
            return true;
    return false;
}
