#include "core/code/function_name.h"

#include "core/base/array.h"
#include "core/base/symbol_name.h"

static char *source_name_new(const char *symbol)
{
    char *name = VG_(strdup)("code.name", symbol);
    symbol_name_undecorate(name);
    if (symbol_name_from_fortran(name))
        return name;
    const HChar *demangled = NULL;
    VG_(demangle)(True, False, name, &demangled);
    if (demangled == name)
        return name;
    platform_free(name);
    name = VG_(strdup)("code.name", demangled);
    symbol_name_drop_abi_tags(name);
    symbol_name_drop_signature(name);
    return name;
}

char *function_name_new(const struct function *function)
{
    if (function->names[0])
        return source_name_new(function->names[0]);
    const char *object = *function->object->path ? VG_(basename)(function->object->path) : "";
    char *name = platform_alloc("code.name", VG_(strlen)(object) + 32);
    VG_(sprintf)(name, "%s%s0x%lx", object, *object ? "+" : "", function->offset);
    return name;
}

/* Frees the name. */
static bool fits(char *name, const char *glob)
{
    bool is_match = VG_(string_match)(glob, name);
    for (const char *scope = name; !is_match && (scope = VG_(strstr)(scope, "::")); scope += 2)
        is_match = VG_(strcmp)(glob, scope + 2) == 0;
    if (!is_match && symbol_name_may_be_fortran(name)) {
        name[VG_(strlen)(name) - 1] = '\0';
        is_match = VG_(strcmp)(glob, name) == 0;
    }
    platform_free(name);
    return is_match;
}

bool function_name_matches(const struct function *function, const char *glob)
{
    if (function->id < N_PSEUDO_FUNCTIONS)
        return false;
    if (fits(function_name_new(function), glob))
        return true;
    /* A glob would catch functions through aliases that the user has never seen. */
    for (const char *const *symbol = function->names; *symbol; symbol++)
        if (VG_(strcmp)(*symbol, glob) == 0)
            return true;
    return false;
}

const char *function_globs_add(struct function_globs *globs, const char *value)
{
    globs->items = array_reserve("code.globs", globs->items, sizeof *globs->items, &globs->capacity,
                                 globs->n_items + 1);
    globs->items[globs->n_items++] = value;
    return *value ? NULL : "a function's name, or a glob";
}

bool function_globs_match(const struct function_globs *globs, const struct function *function)
{
    for (size_t i = 0; i < globs->n_items; i++)
        if (function_name_matches(function, globs->items[i]))
            return true;
    return false;
}
