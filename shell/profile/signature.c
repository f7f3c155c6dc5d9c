#include "shell/profile/signature.h"

#include "shell/profile/demangle.h"
#include "shell/profile/entry_names.h"

#include <dwarf.h>
#include <glib.h>
#include <string.h>

enum {
    MAX_TYPE_HOPS = 32
};

static const char *name_of_type(Dwarf_Die *type)
{
    static const char *const gcc_spellings[][2] = {
        { "short int", "short" },         { "short unsigned int", "unsigned short" },
        { "long int", "long" },           { "long unsigned int", "unsigned long" },
        { "long long int", "long long" }, { "long long unsigned int", "unsigned long long" },
    };
    const char *name = dwarf_diename(type);
    for (size_t i = 0; name && i < G_N_ELEMENTS(gcc_spellings); i++)
        if (strcmp(name, gcc_spellings[i][0]) == 0)
            return gcc_spellings[i][1];
    return name ? debug_info_name(type) : NULL;
}

/* What an entry adds after the type that it refers to; NULL if it is no such entry. */
static const char *suffix_of(Dwarf_Die *type, bool is_outermost)
{
    switch (dwarf_tag(type)) {
    case DW_TAG_pointer_type:
        return "*";
    case DW_TAG_reference_type:
        return "&";
    case DW_TAG_rvalue_reference_type:
        return "&&";
    case DW_TAG_const_type:
        return is_outermost ? "" : " const";
    case DW_TAG_volatile_type:
        return is_outermost ? "" : " volatile";
    case DW_TAG_typedef:
    case DW_TAG_restrict_type:
        return "";
    default:
        return NULL;
    }
}

static char *type_of(Dwarf_Die die)
{
    g_autoptr(GString) suffixes = g_string_new("");
    for (int hop = 0; hop < MAX_TYPE_HOPS; hop++) {
        Dwarf_Attribute link;
        if (!dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &link), &die))
            return g_strconcat("void", suffixes->str, NULL);
        const char *suffix = suffix_of(&die, !suffixes->len);
        if (!suffix) {
            const char *name = name_of_type(&die);
            return name ? g_strconcat(name, suffixes->str, NULL) : NULL;
        }
        g_string_prepend(suffixes, suffix);
    }
    return NULL;
}

/* gcc gives a function that other files cannot see no mangled name. */
static char *describe(Dwarf_Die *function)
{
    g_autoptr(GString) list = g_string_new("");
    bool is_const = false;
    Dwarf_Die declaration = debug_info_declaration(*function);
    Dwarf_Die die;
    for (int end = dwarf_child(&declaration, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_unspecified_parameters || tag == DW_TAG_GNU_formal_parameter_pack)
            return NULL;
        if (tag != DW_TAG_formal_parameter)
            continue;
        g_autofree char *type = type_of(die);
        if (!type)
            return NULL;
        if (dwarf_hasattr(&die, DW_AT_artificial))
            is_const |= g_str_has_suffix(type, " const*");
        else
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", type);
    }
    return g_strdup_printf("%s(%s)%s", debug_info_name(function), list->str,
                           is_const ? " const" : "");
}

char *signature_of(Dwarf_Die *function)
{
    const char *symbol = debug_info_mangled_name(function);
    return symbol ? demangle(symbol, true) : describe(function);
}
