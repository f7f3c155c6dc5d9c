#include "shell/command/candidates.h"

#include "gdbstub/words.h"
#include "shell/profile/demangle.h"
#include "shell/profile/short_names.h"
#include "shell/query/inlining.h"
#include "shell/request/report.h"

#include <string.h>

/* Empty if it has none. */
static const char *opening_quote(const char *typed)
{
    return *typed == '"' ? "\"" : *typed == '\'' ? "'" : "";
}

/* Returns whether it starts as was typed. */
static bool offer(struct candidates *candidates, const char *before, const char *name,
                  const char *after)
{
    if (!*before && *candidates->typed != *name && g_ascii_isalnum(*candidates->typed))
        return false;
    g_autofree char *printable = text_printable(name);
    const char *quote = opening_quote(candidates->typed);
    const char *special = *quote                     ? (*quote == '"' ? "\"\\" : "")
                          : candidates->is_for_shell ? " '\"\\$&()*;<>?[]|`#"
                                                     : " '\"\\";
    g_autoptr(GString) word = g_string_append(g_string_new(quote), before);
    for (const char *next = printable; *next; next++) {
        if (strchr(special, *next))
            g_string_append_c(word, '\\');
        g_string_append_c(word, *next);
    }
    /* A word that is not finished keeps its quote open. */
    g_string_append(word, *after ? after : quote);
    if (!g_str_has_prefix(word->str, candidates->typed))
        return false;
    if (!g_hash_table_contains(candidates->found, word->str))
        g_hash_table_add(candidates->found, g_strdup(word->str));
    return true;
}

void candidates_offer(struct candidates *candidates, const char *before, const char *name,
                      const char *after)
{
    offer(candidates, before, name, after);
}

/* Without the scopes of `air::step`, `main.(*Air).step` and `JS:*step a.js:1:2`, or a runtime's
 * place. */
static void offer_own_name(struct candidates *candidates, const char *name)
{
    const char *own = g_str_has_prefix(name, "JS:") ? name + strspn(name + 3, "*~^+") + 3 : name;
    const char *next = own;
    for (int depth = 0; *next && !g_str_has_prefix(own, "operator"); next++) {
        depth += (*next == '<' || *next == '(') - (*next == '>' || *next == ')');
        bool is_scope = !depth && g_str_has_prefix(next, "::");
        next += is_scope;
        if ((is_scope && next[1] != '<') || (!depth && *next == '.' && g_ascii_isalpha(next[1])))
            own = next + 1;
        else if (!depth && !is_scope && (*next == ':' || *next == ' '))
            break;
    }
    g_autofree char *bare =
        g_strndup(own, g_str_has_prefix(own, "operator") ? strlen(own) : (size_t)(next - own));
    if (*candidates->typed)
        offer(candidates, "", bare, "");
}

/* Commands take the short name too, which is easier to choose from a list. It gets dots
 * that any keyboard has. */
static void offer_function(struct candidates *candidates, const char *name)
{
    g_autofree char *shown = short_name(name);
    g_auto(GStrv) parts = g_strsplit(shown, "…", -1);
    g_autofree char *brief = g_strjoinv("...", parts);
    if (!offer(candidates, "", brief, "") && !offer(candidates, "", name, ""))
        offer_own_name(candidates, brief);
}

static void offer_functions(struct candidates *candidates, const struct profile *profile)
{
    for (guint id = N_PSEUDO_FUNCTIONS; id < profile->functions->len; id++)
        offer_function(candidates, names_function(profile, id));
    const struct inlining *inlining = inlining_of(profile);
    for (uint32_t number = 1; number < inlining->declared->len; number++) {
        const struct declared *declared = inlining_declared(inlining, number);
        if (declared->copy && !declared->compiled)
            offer_function(candidates, declared->scope->function);
    }
}

static void offer_symbol(void *candidates, const char *symbol)
{
    g_autofree char *name = demangle(symbol, false);
    offer_function(candidates, name);
}

static void walk_symbols(struct candidates *candidates, const struct profile *profile,
                         bool of_system)
{
    /* The tool lends the program a page of its own file. */
    for (uint32_t object = NO_OBJECT + 1; object < profile->objects->len; object++)
        if (binaries_is_system(profile, object) == of_system &&
            !g_pattern_match_simple("*/livegrind-*-linux", profile_object(profile, object)->path))
            binaries_walk_functions(profile, object, offer_symbol, candidates);
}

static void offer_symbols(struct candidates *candidates, const struct profile *profile)
{
    for (guint id = N_PSEUDO_FUNCTIONS; id < profile->functions->len; id++)
        if (profile_function(profile, id)->entry.object == NO_OBJECT)
            offer_function(candidates, names_function(profile, id));
    /* The system's libraries are a last resort, or they would spoil most short beginnings. */
    guint n_before = g_hash_table_size(candidates->found);
    walk_symbols(candidates, profile, false);
    if (g_hash_table_size(candidates->found) == n_before)
        walk_symbols(candidates, profile, true);
}

static void offer_files(struct candidates *candidates, const struct profile *profile,
                        const char *before)
{
    for (uint32_t id = 0; id < profile->functions->len; id++) {
        const char *file = source_entry(profile, id).file;
        if (file && (*before || g_file_test(file, G_FILE_TEST_EXISTS)))
            offer(candidates, before, names_file_part(file), "");
    }
}

static void offer_sources(struct candidates *candidates, const struct profile *profile)
{
    offer_files(candidates, profile, "");
}

static void offer_patterns(struct candidates *candidates, const struct profile *profile)
{
    const char *typed = candidates->typed + strlen(opening_quote(candidates->typed));
    if (g_str_has_prefix(typed, "object:")) {
        for (uint32_t id = NO_OBJECT + 1; id < profile->objects->len; id++)
            offer(candidates, "object:", names_file_part(profile_object(profile, id)->path), "");
    } else if (g_str_has_prefix(typed, "file:")) {
        offer_files(candidates, profile, "file:");
    } else {
        offer(candidates, "", "object", ":");
        offer(candidates, "", "file", ":");
        offer_functions(candidates, profile);
    }
}

/* The ids are those of a report in text. */
static void offer_sites(struct candidates *candidates, const struct profile *profile)
{
    static const struct request plain;
    struct filter filter = { .view = request_view(&plain, true) };
    struct selection selection;
    if (*candidates->typed != 's' || !selection_init(&selection, profile, &filter, NULL))
        return;
    FOR_EACH_ITEM (const struct heap_site, site, profile->heap_sites)
        offer(candidates, "", stack_site_id(selection.stacks, site->node), "");
    selection_clear(&selection);
}

static void offer_events(struct candidates *candidates, const struct profile *profile)
{
    for (guint id = 0; id < profile->event_names->len; id++)
        offer(candidates, "", profile->event_names->pdata[id], "");
}

static void offer_moments(struct candidates *candidates, const struct profile *profile,
                          const char *before, const char *after)
{
    for (guint i = 0; i <= profile_now(profile); i++)
        if (selection_moment_name(profile, i) && !profile_moment(profile, i)->is_cut)
            offer(candidates, before, selection_moment_name(profile, i), after);
    offer(candidates, before, "now", after);
}

static void offer_marks(struct candidates *candidates, const struct profile *profile)
{
    offer_moments(candidates, profile, "", "");
}

static void offer_ranges(struct candidates *candidates, const struct profile *profile)
{
    const char *dots = strstr(candidates->typed, "..");
    g_autofree char *from =
        g_strndup(candidates->typed, dots ? (size_t)(dots + 2 - candidates->typed) : 0);
    offer_moments(candidates, profile, from, dots ? "" : "..");
}

/* As a command would take it, once its quote is closed. */
static char *unquoted(const char *typed)
{
    g_autofree char *closed = g_strconcat("x", typed, opening_quote(typed), NULL);
    struct words words;
    return words_split(closed, &words) ? NULL : g_strdup(words.items[0] + 1);
}

void candidates_offer_files(struct candidates *candidates)
{
    g_autofree char *path = unquoted(candidates->typed);
    if (!path)
        return;
    const char *start = names_file_part(path);
    g_autofree char *folder = g_strndup(path, (size_t)(start - path));
    g_autofree char *place = g_str_has_prefix(folder, "~/")
                                 ? g_strconcat(g_get_home_dir(), folder + 1, NULL)
                                 : g_strdup(*folder ? folder : "./");
    g_autoptr(GDir) directory = g_dir_open(place, 0, NULL);
    for (const char *name = NULL; directory && (name = g_dir_read_name(directory));) {
        if (!g_str_has_prefix(name, start) || (*name == '.' && !*start))
            continue;
        g_autofree char *real = g_strconcat(place, name, NULL);
        g_autofree char *whole = g_strconcat(folder, name, NULL);
        offer(candidates, "", whole, g_file_test(real, G_FILE_TEST_IS_DIR) ? "/" : "");
    }
}

static const struct kind {
    const char *name;
    void (*offer)(struct candidates *candidates, const struct profile *profile);
} kinds[] = {
    { "FUNCTION", offer_functions }, { "SYMBOL", offer_symbols }, { "PATTERN", offer_patterns },
    { "SOURCE", offer_sources },     { "SITE", offer_sites },     { "EVENT", offer_events },
    { "MARK", offer_marks },         { "RANGE", offer_ranges },
};

static const struct kind *find_kind(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(kinds[i].name, name))
            return &kinds[i];
    return NULL;
}

bool candidates_has_kind(const char *kind)
{
    return find_kind(kind) != NULL;
}

void candidates_offer_kind(struct candidates *candidates, const char *kind,
                           const struct profile *profile)
{
    find_kind(kind)->offer(candidates, profile);
}
