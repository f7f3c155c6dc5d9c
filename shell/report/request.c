#include "shell/report/request.h"

#include "shell/base/text.h"

#include <string.h>

const char *const option_names[N_OPTIONS] = {
    [OPTION_UNDER] = "under", [OPTION_EVENT] = "event", [OPTION_THREAD] = "thread",
    [OPTION_SORT] = "sort",   [OPTION_LIMIT] = "limit", [OPTION_FORMAT] = "format",
    [OPTION_AT] = "at",       [OPTION_DEPTH] = "depth",
};

static bool parse_count(const char *text, guint *count)
{
    guint64 number = G_MAXUINT;
    bool is_good = strcmp(text, "all") == 0 ||
                   g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT, &number, NULL);
    *count = (guint)number;
    return is_good;
}

static bool check_value(enum option option, const char *value, GError **error)
{
    if (!*value)
        return fail(error, "%s= needs a value", option_names[option]);
    if ((option == OPTION_LIMIT || option == OPTION_DEPTH) && !parse_count(value, &(guint){ 0 }))
        return fail(error, "%s= takes a number or all, not '%s'", option_names[option], value);
    if (option == OPTION_FORMAT && strcmp(value, "text") != 0 && strcmp(value, "json") != 0)
        return fail(error, "format= takes text or json, not '%s'", value);
    return true;
}

static bool take_option(struct request *request, const char *command, const char *word,
                        unsigned allowed, GError **error)
{
    g_autofree char *key = g_strndup(word, strcspn(word, "="));
    g_autoptr(GString) list = g_string_new("");
    for (enum option option = 0; option < N_OPTIONS; option++) {
        if (!(allowed & OPTION_BIT(option)))
            continue;
        g_string_append_printf(list, " %s=", option_names[option]);
        if (strcmp(key, option_names[option]) != 0)
            continue;
        if (request->options[option])
            return fail(error, "%s= is given twice", key);
        const char *rest = word + strlen(key);
        request->options[option] = *rest ? rest + 1 : rest;
        return check_value(option, request->options[option], error);
    }
    return fail(error, "%s has no option '%s'; it takes%s", command, key,
                list->len ? list->str : " none");
}

/* `operator=` is a function, and `../a=b` a file. */
static bool is_option(const char *word)
{
    size_t n_letters = strspn(word, "abcdefghijklmnopqrstuvwxyz-");
    return g_str_has_prefix(word, "--") ||
           (n_letters && word[n_letters] == '=' && !g_str_has_prefix(word, "operator"));
}

/* `../file` is a file, and `log(char const*, ...)` a function. */
static bool is_range(const char *word)
{
    return strstr(word, "..") && !strstr(word, "../") && !strstr(word, "...");
}

bool request_parse(struct request *request, char *const *words, const struct syntax *syntax,
                   const char *usage, GError **error)
{
    *request = (struct request){ 0 };
    for (char *const *word = words + 1; *word; word++) {
        if (is_option(*word)) {
            const char *option = *word + (g_str_has_prefix(*word, "--") ? 2 : 0);
            if (!take_option(request, words[0], option, syntax->options, error))
                return false;
        } else if (is_range(*word) && request->n_ranges < syntax->max_ranges) {
            request->ranges[request->n_ranges++] = *word;
        } else if (request->n_arguments < syntax->max_arguments) {
            request->arguments[request->n_arguments++] = *word;
        } else {
            return fail(error, "unexpected '%s'; usage: %s %s", *word, words[0], usage);
        }
    }
    if (request->n_arguments < syntax->min_arguments)
        return fail(error, "usage: %s %s", words[0], usage);
    request->wants_json = g_strcmp0(request->options[OPTION_FORMAT], "json") == 0;
    return true;
}

struct filter request_filter(const struct request *request, size_t range)
{
    return (struct filter){ request->ranges[range], request->options[OPTION_UNDER],
                            request->options[OPTION_THREAD], request->options[OPTION_EVENT] };
}

guint request_count(const struct request *request, enum option option, guint if_absent)
{
    guint count = if_absent;
    if (request->options[option])
        parse_count(request->options[option], &count);
    return count;
}
