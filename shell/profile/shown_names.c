#include "shell/profile/shown_names.h"

#include "shell/profile/function_names.h"

#include <string.h>

#define MARK_START "\uFDD0"
#define MARK_SYMBOL "\uFDD1"
#define MARK_END "\uFDD2"

enum {
    MARK_BYTES = sizeof MARK_START - 1
};

const char *shown_symbol(const char *name, const char *symbol)
{
    if (!name || !*name)
        return name;
    g_autofree char *marked =
        g_strconcat(MARK_START, name, MARK_SYMBOL, symbol ? symbol : "", MARK_END, NULL);
    return g_intern_string(marked);
}

const char *shown_function(const struct profile *profile, uint32_t function)
{
    return shown_symbol(names_function(profile, function),
                        profile_function(profile, function)->symbol);
}

const char *shown_frame(const struct source_frame *frame)
{
    return shown_symbol(frame->function, frame->symbol);
}

/* To name the others could take their debug information, and their symbols will do. */
static GHashTable *list_names(const void *context)
{
    const struct profile *profile = context;
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t function = 0; function < profile->functions->len; function++) {
        const struct function *each = profile_function(profile, function);
        bool is_mangled =
            g_str_has_prefix(each->symbol, "_Z") || g_str_has_prefix(each->symbol, "_R");
        g_hash_table_add(
            names,
            (void *)(each->name || is_mangled ? names_function(profile, function) : each->symbol));
    }
    return names;
}

struct short_names *shown_names_new(const struct profile *profile, bool shortens)
{
    struct short_names *names = short_names_new(shortens);
    if (profile)
        short_names_avoid(names, list_names, profile);
    return names;
}

bool shown_names_are_in(const char *text)
{
    return text && strstr(text, MARK_START);
}

/* Cuts the next name out of `*rest`, which then starts after it; the text before it ends there.
 * False if there is none. */
static bool cut_name(char **rest, const char **name, const char **symbol)
{
    char *start = strstr(*rest, MARK_START);
    char *middle = start ? strstr(start, MARK_SYMBOL) : NULL;
    char *end = middle ? strstr(middle, MARK_END) : NULL;
    if (!end)
        return false;
    *start = *middle = *end = '\0';
    *name = start + MARK_BYTES;
    *symbol = middle + MARK_BYTES;
    *rest = end + MARK_BYTES;
    return true;
}

void shown_names_collect(struct short_names *names, const char *text)
{
    g_autofree char *copy = shown_names_are_in(text) ? g_strdup(text) : NULL;
    const char *name = NULL;
    const char *symbol = NULL;
    for (char *rest = copy; rest && cut_name(&rest, &name, &symbol);)
        short_names_add(names, name, symbol);
}

char *shown_names_expand(struct short_names *names, const char *text, unsigned flags)
{
    g_autofree char *copy = g_strdup(text);
    GString *expanded = g_string_new("");
    char *rest = copy;
    const char *name = NULL;
    const char *symbol = NULL;
    for (const char *before = rest; cut_name(&rest, &name, &symbol); before = rest) {
        if (names)
            name = (flags & SHOWN_TIGHT ? short_names_get_tight : short_names_get)(names, name,
                                                                                   symbol);
        g_string_append(expanded, before);
        for (const char *space = NULL; flags & SHOWN_GLUED && (space = strchr(name, ' '));
             name = space + 1)
            g_string_append(g_string_append_len(expanded, name, space - name), SHOWN_GLUE);
        g_string_append(expanded, name);
    }
    return g_string_free(g_string_append(expanded, rest), FALSE);
}

const char *shown_event(const char *name)
{
    const char *label = name ? names_event_label(name) : NULL;
    g_autofree char *function =
        label ? g_strndup(name, (size_t)(label - 1 - name)) : g_strdup(name);
    if (!name || !strstr(function, "::") || !strchr(function, '<'))
        return name;
    g_autofree char *shown = g_strconcat(shown_name(function), name + strlen(function), NULL);
    return g_intern_string(shown);
}

const char *shown_names_next(const char *text, char **name, char **symbol)
{
    g_autofree char *copy = shown_names_are_in(text) ? g_strdup(text) : NULL;
    char *rest = copy;
    const char *cut[2] = { NULL };
    if (!rest || !cut_name(&rest, &cut[0], &cut[1]))
        return NULL;
    *name = g_strdup(cut[0]);
    *symbol = g_strdup(cut[1]);
    return text + (rest - copy);
}
