#include "shell/profile/type_names.h"

#include <glib.h>
#include <string.h>

static bool is_word_part(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_';
}

static void replace_words(GString *text, const char *words, const char *replacement)
{
    size_t length = strlen(words);
    for (const char *at = text->str; (at = strstr(at, words));) {
        gssize start = at - text->str;
        bool is_cut = (start && is_word_part(at[-1]) && is_word_part(*words)) ||
                      (is_word_part(at[length]) && is_word_part(words[length - 1]));
        if (!is_cut)
            g_string_insert(g_string_erase(text, start, (gssize)length), start, replacement);
        at = text->str + start + (is_cut ? 1 : strlen(replacement));
    }
}

/* Where the template argument that goes on at `at` ends. */
static const char *end_of_argument(const char *at)
{
    for (int depth = 0; *at && (depth || (*at != ',' && *at != '>')); at++)
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    return at;
}

/* Only a last argument can be left out. Returns whether any was. */
static bool drop_argument(GString *text, const char *start)
{
    bool has_dropped = false;
    for (const char *at = text->str; (at = strstr(at, start));) {
        const char *end = end_of_argument(at + 1);
        gssize position = at - text->str;
        if (*end == '>') {
            g_string_erase(text, position, end - at);
            has_dropped = true;
        }
        at = text->str + MIN((gsize)position + 1, text->len);
    }
    return has_dropped;
}

/* gcc writes both `int const` and `const int`. */
static void put_const_first(GString *text)
{
    static const char word[] = " const";
    for (const char *at = text->str; (at = strstr(at, word)); at += strlen(word)) {
        const char *start = at;
        while (start > text->str && (is_word_part(start[-1]) || start[-1] == ' '))
            start--;
        if (start == at || start == text->str || !strchr("<,", start[-1]) ||
            is_word_part(at[strlen(word)]))
            continue;
        gssize first = start - text->str + (*start == ' ');
        gssize position = at - text->str;
        g_string_insert(g_string_erase(text, position, sizeof word - 1), first, "const ");
        at = text->str + position;
    }
}

const char *type_names_tidy(const char *name)
{
    static const char *const spellings[][2] = {
        { "std::__cxx11::", "std::" },
        { "std::__1::", "std::" },
        { " >", ">" },
        { "long long unsigned int", "unsigned long long" },
        { "long unsigned int", "unsigned long" },
        { "short unsigned int", "unsigned short" },
        { "long int", "long" },
        { "short int", "short" },
    };
    static const char *const defaults[] = {
        ", std::allocator<",      ", std::char_traits<",
        ", std::default_delete<", ", std::equal_to<",
        ", std::hash<",           ", std::less<",
        ", alloc::alloc::Global", ", std::hash::random::RandomState",
    };
    g_autoptr(GString) text = g_string_new(name);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        replace_words(text, spellings[i][0], spellings[i][1]);
    put_const_first(text);
    for (bool goes_on = strchr(text->str, ','); goes_on;) {
        goes_on = false;
        for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
            goes_on |= drop_argument(text, defaults[i]);
    }
    replace_words(text, "std::basic_string<char>", "std::string");
    replace_words(text, "std::basic_string<wchar_t>", "std::wstring");
    return g_intern_string(text->str);
}

bool type_names_is_library(const char *name)
{
    static const char *const scopes[] = { "std::", "__gnu_cxx::", "core::", "alloc::",
                                          "hashbrown::" };
    name += *name == '<';
    for (size_t i = 0; i < G_N_ELEMENTS(scopes); i++)
        if (g_str_has_prefix(name, scopes[i]))
            return true;
    return false;
}
