#include "shell/screen/function_words.h"

#include "shell/query/view.h"

enum detail {
    DETAIL_NAME,
    DETAIL_SIGNATURE,
    DETAIL_LINE,
    DETAIL_ADDRESS,
};

struct function_words {
    const struct profile *profile;
    /* By name, the last function that has it; and for each, the one before. Both count from 1. */
    GHashTable *last;
    uint32_t *earlier;
};

/* All copies of a function are selected together. */
static bool stands_for_itself(const struct profile *profile, uint32_t function)
{
    const struct profile_view *view = view_around(profile);
    return !view || !view->is_expanded || function >= view->hidden_function ||
           expansion_function(&view->expansion, function) == function;
}

struct function_words *function_words_new(const struct profile *profile)
{
    struct function_words *words = g_new0(struct function_words, 1);
    words->profile = profile;
    return words;
}

void function_words_free(struct function_words *words)
{
    g_clear_pointer(&words->last, g_hash_table_unref);
    g_free(words->earlier);
    g_free(words);
}

/* Counts from 1. */
static uint32_t last_called(struct function_words *words, const char *name)
{
    const struct profile *profile = words->profile;
    if (!words->last) {
        words->last = g_hash_table_new(g_str_hash, g_str_equal);
        words->earlier = g_new0(uint32_t, profile->functions->len + 1);
        for (uint32_t id = 0; id < profile->functions->len; id++) {
            if (!stands_for_itself(profile, id))
                continue;
            const char *each = names_function(profile, id);
            words->earlier[id + 1] = GPOINTER_TO_UINT(g_hash_table_lookup(words->last, each));
            g_hash_table_insert(words->last, (void *)each, GUINT_TO_POINTER(id + 1));
        }
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(words->last, name));
}

static char *spell(const struct profile *profile, uint32_t function, enum detail detail)
{
    const char *name = names_function(profile, function);
    if (detail <= DETAIL_SIGNATURE)
        return detail ? names_signature(profile, function) : g_strdup(name);
    g_autofree char *place = names_place(profile, function, detail == DETAIL_ADDRESS);
    return *place ? g_strdup_printf("%s (%s)", name, place) : g_strdup(name);
}

static bool is_shared(struct function_words *words, uint32_t function, enum detail detail,
                      const char *word)
{
    const char *name = names_function(words->profile, function);
    for (uint32_t other = last_called(words, name); other; other = words->earlier[other]) {
        if (other - 1 == function)
            continue;
        g_autofree char *its = spell(words->profile, other - 1, detail);
        if (g_str_equal(word, name) || g_str_equal(word, its))
            return true;
    }
    return false;
}

char *function_words_of(struct function_words *words, uint32_t function)
{
    if (function >= words->profile->functions->len)
        return NULL;
    for (enum detail detail = DETAIL_NAME;; detail++) {
        g_autofree char *word = spell(words->profile, function, detail);
        if (detail == DETAIL_ADDRESS || !is_shared(words, function, detail, word))
            return g_steal_pointer(&word);
    }
}

char *function_words_of_name(struct function_words *words, const char *name, const char *symbol)
{
    uint32_t found = 0;
    guint n_found = 0;
    for (uint32_t each = last_called(words, name); each; each = words->earlier[each]) {
        if (g_str_equal(profile_function(words->profile, each - 1)->symbol, symbol)) {
            found = each - 1;
            n_found++;
        }
    }
    return n_found == 1                  ? function_words_of(words, found)
           : g_str_equal(name, GAP_NAME) ? NULL
                                         : g_strdup(name);
}

char *function_words_shorten(const struct report *report, const char *word)
{
    g_autofree char *shown = short_name(word);
    /* With dots that any keyboard has. */
    g_auto(GStrv) parts = g_strsplit(shown, "…", -1);
    g_autofree char *brief = g_strjoinv("...", parts);
    if (g_str_equal(brief, word))
        return g_strdup(word);
    g_autofree bool *meant = selection_match(&report->selection, word, NULL);
    g_autofree bool *selected = selection_match(&report->selection, brief, NULL);
    bool is_same =
        meant && selected && memcmp(meant, selected, report->profile->functions->len) == 0;
    return g_strdup(is_same ? brief : word);
}
