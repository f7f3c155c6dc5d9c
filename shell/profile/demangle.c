#include "shell/profile/demangle.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

static bool is_compiler_suffix(const char *dot)
{
    static const char *const words[] = { "cold", "part",       "constprop",   "isra",  "lto_priv",
                                         "llvm", "localalias", "specialized", "__uniq" };
    size_t length = strcspn(dot + 1, ".");
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (strlen(words[i]) == length && strncmp(dot + 1, words[i], length) == 0)
            return true;
    return false;
}

static void cut_suffixes(char *symbol)
{
    for (char *dot = strchr(symbol, '.'); dot; dot = strchr(dot + 1, '.')) {
        /* A nested function is `name.3`; an OpenMP body is `name._omp_fn.3`, and keeps that. */
        bool is_nested =
            dot == strchr(symbol, '.') && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")];
        if (dot != symbol && (is_nested || is_compiler_suffix(dot))) {
            *dot = '\0';
            return;
        }
    }
}

static bool is_fortran_word(const char *start, const char *end)
{
    return start < end && g_ascii_islower(*start) &&
           strspn(start, "abcdefghijklmnopqrstuvwxyz0123456789_") >= (size_t)(end - start);
}

/* gfortran's `__air_MOD_step` and Intel's `air_mp_step_`; else NULL. */
static char *demangle_fortran(const char *symbol)
{
    const char *end = symbol + strlen(symbol);
    const char *infix = strstr(symbol, "_MOD_");
    if (infix && g_str_has_prefix(symbol, "__") && infix > symbol + 2 && infix[5])
        return g_strdup_printf("%.*s::%s", (int)(infix - symbol - 2), symbol + 2, infix + 5);
    infix = strstr(symbol, "_mp_");
    if (infix && end[-1] == '_' && is_fortran_word(symbol, infix) &&
        is_fortran_word(infix + 4, end - 1))
        return g_strdup_printf("%.*s::%.*s", (int)(infix - symbol), symbol, (int)(end - infix - 5),
                               infix + 4);
    return NULL;
}

static void cut_abi_tags(char *name)
{
    for (char *tag = NULL; (tag = strstr(name, "[abi:")) && strchr(tag, ']');) {
        const char *rest = strchr(tag, ']') + 1;
        memmove(tag, rest, strlen(rest) + 1);
    }
}

char *demangle(const char *symbol, bool with_arguments)
{
    /* glibc's prefix for its own calls of a function. */
    g_autofree char *plain = g_strdup(symbol + (g_str_has_prefix(symbol, "__GI_") ? 5 : 0));
    cut_suffixes(plain);
    char *name = demangle_fortran(plain);
    if (name)
        return name;
    int options = DMGL_AUTO | DMGL_ANSI | (with_arguments ? DMGL_PARAMS | DMGL_RET_DROP : 0);
    char *demangled = plain[0] == '_' ? cplus_demangle(plain, options) : NULL;
    if (!demangled)
        return g_steal_pointer(&plain);
    cut_abi_tags(demangled);
    const char *outlined = with_arguments ? NULL : strstr(plain, "._omp_fn");
    name = g_strconcat(demangled, outlined, NULL);
    free(demangled);
    return name;
}

bool demangle_may_be_fortran(const char *symbol)
{
    size_t length = strcspn(symbol, ".");
    return strncmp(symbol, "MAIN__", length) == 0 ||
           (length > 1 && symbol[length - 1] == '_' && is_fortran_word(symbol, symbol + length));
}
