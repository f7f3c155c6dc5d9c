#include "shell/profile/function_names.h"

#include "core/base/name_shape.h"
#include "core/base/symbol_name.h"
#include "shell/profile/binaries.h"
#include "shell/profile/demangle.h"

#include <inttypes.h>
#include <string.h>

const char *names_file_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *names_object(const struct profile *profile, uint32_t function)
{
    uint32_t object = profile_function(profile, function)->entry.object;
    return names_file_part(profile_object(profile, object)->path);
}

static char *make_name(const struct profile *profile, const struct function *function)
{
    if (!*function->symbol) {
        const char *object = names_object(profile, function->entry.function);
        return g_strdup_printf("%s%s0x%" PRIx64, object, *object ? "+" : "",
                               function->entry.offset);
    }
    char *name = demangle(function->symbol, false);
    if (!symbol_name_may_be_fortran(name))
        return name;
    Dwarf_Addr address = 0;
    struct debug_info *info = binaries_debug_info(profile, &function->entry, &address);
    const char *declared = info ? debug_info_fortran_name(info, address) : NULL;
    if (!declared)
        return name;
    g_free(name);
    return g_strdup(declared);
}

const char *names_function(const struct profile *profile, uint32_t function)
{
    if (profile->regrouped && function < profile->recorded->functions->len &&
        profile->regrouped->names[function])
        return profile->regrouped->names[function];
    struct function *named = profile_function(profile, function);
    if (!named->name)
        named->name = make_name(profile, named);
    return named->name;
}

char *names_signature(const struct profile *profile, uint32_t function)
{
    /* A region's name has a line, which must not keep two builds' from being paired. */
    if (profile->regrouped && function < profile->recorded->functions->len)
        profile = profile->recorded;
    const char *symbol = profile_function(profile, function)->symbol;
    if (g_str_has_prefix(symbol, "_Z"))
        return demangle(symbol, true);
    /* An inlined function with no mangled name has its signature there. */
    const char *name = names_function(profile, function);
    return g_strdup(g_str_has_prefix(symbol, name) && symbol[strlen(name)] == '(' ? symbol : name);
}

bool names_fits(const char *name, const char *wanted, enum name_fit fit)
{
    if (fit == FIT_EXACT)
        return strcmp(name, wanted) == 0;
    if (fit == FIT_SHORT) {
        size_t n_scope = strlen(name) - strlen(wanted);
        return (g_str_has_suffix(name, wanted) && n_scope >= 2 &&
                strncmp(name + n_scope - 2, "::", 2) == 0) ||
               name_shape_fits(name, wanted);
    }
    if (fit == FIT_SHORT_GLOB)
        return name_shape_fits_glob(name, wanted);
    if (!strpbrk(wanted, "*?"))
        return false;
    g_autofree char *valid_name = g_utf8_make_valid(name, -1);
    g_autofree char *glob = g_utf8_make_valid(wanted, -1);
    return g_pattern_match_simple(glob, valid_name);
}

bool names_fits_any_way(const char *name, const char *wanted)
{
    for (enum name_fit fit = 0; fit < N_NAME_FITS; fit++)
        if (names_fits(name, wanted, fit))
            return true;
    return false;
}

static bool arguments_fit(const char *arguments, const char *wanted)
{
    g_autofree char *text = g_utf8_make_valid(arguments, -1);
    g_autofree char *glob = g_utf8_make_valid(wanted, -1);
    symbol_name_respell_arguments(text);
    symbol_name_respell_arguments(glob);
    return g_pattern_match_simple(glob, text);
}

char *names_without_signature(const char *text)
{
    char *name = g_strdup(text);
    symbol_name_drop_signature(name);
    return name;
}

bool names_signature_fits(const char *signature, const char *wanted, enum name_fit fit)
{
    const char *wanted_arguments = symbol_name_arguments(wanted);
    const char *arguments = symbol_name_arguments(signature);
    if (!wanted_arguments || !arguments)
        return false;
    if (fit == FIT_SHORT && name_shape_fits(signature, wanted))
        return true;
    g_autofree char *name = g_strndup(signature, (size_t)(arguments - signature));
    g_autofree char *wanted_name = names_without_signature(wanted);
    return names_fits(name, wanted_name, fit) && arguments_fit(arguments, wanted_arguments);
}

bool names_signature_fits_any_way(const char *signature, const char *wanted)
{
    for (enum name_fit fit = 0; fit < N_NAME_FITS; fit++)
        if (names_signature_fits(signature, wanted, fit))
            return true;
    return false;
}

const char *names_event_label(const char *event)
{
    const char *colon = strchr(event, ':');
    /* C++ has scopes, and tags such as [abi:cxx11]. */
    while (colon && (colon[1] == ':' || (colon - event >= 4 && strncmp(colon - 4, "[abi", 4) == 0)))
        colon = strchr(colon + 2 - (colon[1] != ':'), ':');
    return colon ? colon + 1 : NULL;
}

bool names_event_fits(const char *event, const char *wanted, enum name_fit fit)
{
    const char *arguments = symbol_name_arguments(event);
    g_autofree char *name = arguments ? g_strndup(event, (size_t)(arguments - event)) : NULL;
    if (name && symbol_name_arguments(wanted))
        return names_fits(event, wanted, FIT_EXACT) || names_signature_fits(event, wanted, fit);
    return names_fits(event, wanted, fit) ||
           (name && fit != FIT_EXACT &&
            (names_fits(name, wanted, FIT_EXACT) || names_fits(name, wanted, fit)));
}
