#include "shell/profile/variables.h"

#include "shell/base/arrays.h"
#include "shell/profile/binaries.h"
#include "shell/profile/entries.h"

#include <dwarf.h>

enum {
    /* clang's frame base on x86-64 is the frame pointer, which lies this deep. */
    FRAME_POINTER_DEPTH_BYTES = 16,
    MAX_SCOPES = 100000,
};

struct open_scope {
    Dwarf_Die die;
    int inlining;
    bool has_code;
};

static Dwarf_Die *unit_of(const struct profile *profile, const struct code *code,
                          struct debug_info **info)
{
    Dwarf_Addr address = 0;
    *info = binaries_debug_info(profile, code, &address);
    return *info ? (Dwarf_Die *)debug_info_unit(*info, address) : NULL;
}

enum language variables_language(const struct profile *profile, const struct code *code)
{
    struct debug_info *info = NULL;
    Dwarf_Die *unit = unit_of(profile, code, &info);
    if (!unit)
        return LANGUAGE_OTHER;
    /* DW_LANG_C17, which older headers lack. */
    const int c17 = 0x2c;
    int language = dwarf_srclang(unit);
    bool is_c = language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
                language == DW_LANG_C11 || language == c17;
    return entry_is_fortran(unit)             ? LANGUAGE_FORTRAN
           : is_c || entry_is_cplusplus(unit) ? LANGUAGE_C
                                              : LANGUAGE_OTHER;
}

/* The number of operations that the attribute has for the address. */
static size_t expression_at(Dwarf_Die *die, unsigned name, Dwarf_Addr address, Dwarf_Op **first)
{
    Dwarf_Attribute attribute;
    size_t length = 0;
    if (!dwarf_attr(die, name, &attribute) ||
        dwarf_getlocation_addr(&attribute, address, first, &length, 1) != 1)
        return 0;
    return length;
}

static bool is_static(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *first = NULL;
    size_t length = 0;
    if (dwarf_getlocation(dwarf_attr_integrate(die, DW_AT_location, &attribute), &first, &length) ||
        !length)
        return dwarf_hasattr_integrate(die, DW_AT_external);
    uint8_t last = first[length - 1].atom;
    return last == DW_OP_addr || last == DW_OP_addrx || last == DW_OP_GNU_addr_index ||
           last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address;
}

static bool is_reference(Dwarf_Die *die)
{
    Dwarf_Attribute link;
    Dwarf_Die type;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &link), &type) &&
           !dwarf_peel_type(&type, &type) &&
           (dwarf_tag(&type) == DW_TAG_reference_type ||
            dwarf_tag(&type) == DW_TAG_rvalue_reference_type);
}

static bool describe(struct debug_info *info, Dwarf_Die *die, struct variable *variable)
{
    int tag = dwarf_tag(die);
    const char *name = entry_string(die, DW_AT_name);
    if ((tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) || !name ||
        (dwarf_hasattr_integrate(die, DW_AT_artificial) && !g_str_equal(name, "this")))
        return false;
    *variable = (struct variable){ g_intern_string(name), *die, data_type_of(info, die) };
    dwarf_decl_line(die, &variable->line);
    variable->is_automatic = !is_static(die);
    variable->is_alias = tag == DW_TAG_formal_parameter && entry_is_fortran(die);
    if (variable->type && is_reference(die)) {
        variable->type = data_type_target(variable->type);
        variable->is_alias = true;
    }
    return true;
}

static bool find_function(const struct profile *profile, const struct code *code,
                          struct debug_info **info, Dwarf_Addr *address, Dwarf_Die *function)
{
    *info = binaries_debug_info(profile, code, address);
    return *info && debug_info_function(*info, *address, function);
}

static int compare_scopes(const void *first, const void *second)
{
    return ((const struct variable *)second)->is_in_scope -
           ((const struct variable *)first)->is_in_scope;
}

GArray *variables_around(const struct profile *profile, const struct code *code)
{
    GArray *variables = g_array_new(FALSE, FALSE, sizeof(struct variable));
    struct debug_info *info = NULL;
    Dwarf_Addr address = 0;
    struct open_scope scope = { .has_code = true };
    if (!find_function(profile, code, &info, &address, &scope.die))
        return variables;
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(struct open_scope));
    g_array_append_val(scopes, scope);
    for (guint i = 0; i < MIN(scopes->len, MAX_SCOPES); i++) {
        scope = g_array_index(scopes, struct open_scope, i);
        FOR_EACH_CHILD (die, &scope.die) {
            int tag = dwarf_tag(&die);
            struct variable variable;
            struct open_scope inner = { die, scope.inlining, scope.has_code };
            if (describe(info, &die, &variable)) {
                variable.inlining = scope.inlining;
                variable.is_in_scope = scope.has_code;
                g_array_prepend_val(variables, variable);
            } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_common_block) {
                inner.has_code &= tag == DW_TAG_common_block || dwarf_haspc(&die, address) > 0;
                g_array_append_val(scopes, inner);
            } else if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) {
                inner.inlining++;
                g_array_append_val(scopes, inner);
            }
        }
    }
    g_array_sort(variables, compare_scopes);
    return variables;
}

const struct variable *variables_named(const GArray *variables, const char *name, int inlining)
{
    FOR_EACH_ITEM (const struct variable, variable, variables)
        if (variable->inlining == inlining && g_str_equal(variable->name, name))
            return variable;
    return NULL;
}

bool variables_find_static(const struct profile *profile, const struct code *code, const char *name,
                           struct variable *variable)
{
    struct debug_info *info = NULL;
    Dwarf_Die *unit = unit_of(profile, code, &info);
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    g_array_append_vals(scopes, unit, unit != NULL);
    for (guint i = 0; i < MIN(scopes->len, MAX_SCOPES); i++) {
        Dwarf_Die scope = g_array_index(scopes, Dwarf_Die, i);
        FOR_EACH_CHILD (die, &scope) {
            int tag = dwarf_tag(&die);
            if (tag == DW_TAG_module ||
                (tag == DW_TAG_namespace && g_strcmp0(dwarf_diename(&die), "std") != 0))
                g_array_append_val(scopes, die);
            if (tag == DW_TAG_variable && g_strcmp0(dwarf_diename(&die), name) == 0 &&
                describe(info, &die, variable)) {
                variable->is_automatic = false;
                return true;
            }
        }
    }
    return false;
}

/* How far below the start of the frame it begins. */
static bool find_depth(const struct profile *profile, const struct variable *variable,
                       const struct code *code, uint64_t *depth_bytes)
{
    struct debug_info *info = NULL;
    Dwarf_Addr address = 0;
    Dwarf_Die die = variable->die;
    Dwarf_Op *place = NULL;
    Dwarf_Op *base = NULL;
    if (!find_function(profile, code, &info, &address, &die) ||
        expression_at(&die, DW_AT_frame_base, address, &base) != 1)
        return false;
    die = variable->die;
    if (expression_at(&die, DW_AT_location, address, &place) != 1 || place->atom != DW_OP_fbreg)
        return false;
    bool has_pointer = base->atom == DW_OP_reg6 && g_strcmp0(profile->cpu, "amd64") == 0;
    *depth_bytes = (has_pointer ? FRAME_POINTER_DEPTH_BYTES : 0) - place->number;
    return has_pointer || base->atom == DW_OP_call_frame_cfa;
}

bool variable_has_known_place(const struct profile *profile, const struct variable *variable,
                              const struct code *code)
{
    return find_depth(profile, variable, code, &(uint64_t){ 0 });
}

bool variable_is_in_frame(const struct profile *profile, const struct variable *variable,
                          const struct code *code, uint64_t depth_bytes, uint64_t *offset)
{
    uint64_t start = 0;
    if (!find_depth(profile, variable, code, &start))
        return false;
    *offset = start - depth_bytes;
    return *offset <
           (variable->type && !variable->is_alias ? MAX(variable->type->size_bytes, 1) : 1);
}

static size_t place_at(const struct profile *profile, const struct variable *variable,
                       const struct code *code, Dwarf_Op **first)
{
    Dwarf_Addr address = 0;
    Dwarf_Die die = variable->die;
    return binaries_debug_info(profile, code, &address)
               ? expression_at(&die, DW_AT_location, address, first)
               : 0;
}

bool variable_is_in_memory(const struct profile *profile, const struct variable *variable,
                           const struct code *code)
{
    Dwarf_Op *operations = NULL;
    size_t length = place_at(profile, variable, code, &operations);
    uint8_t last = length ? operations[length - 1].atom : 0;
    return !variable->is_automatic || last == DW_OP_fbreg || last == DW_OP_deref ||
           (last >= DW_OP_breg0 && last <= DW_OP_breg31);
}

bool variable_is_in_register(const struct profile *profile, const struct variable *variable,
                             const struct code *code, uint32_t number)
{
    Dwarf_Op *operations = NULL;
    size_t length = place_at(profile, variable, code, &operations);
    for (size_t i = 0; i < length; i++) {
        uint8_t atom = operations[i].atom;
        /* Between a counter's step and its test, it is told as the register less that step. */
        bool is_value = length == 2 && operations[1].atom == DW_OP_stack_value;
        if ((atom >= DW_OP_reg0 && atom <= DW_OP_reg31 && atom == DW_OP_reg0 + number) ||
            (atom == DW_OP_regx && operations[i].number == number) ||
            (is_value && atom >= DW_OP_breg0 && atom <= DW_OP_breg31 &&
             atom == DW_OP_breg0 + number))
            return true;
    }
    return false;
}
