#include "shell/request/request.h"

#include "shell/base/text.h"

#include <string.h>
#include <unistd.h>

const struct request_option request_options[N_OPTIONS] = {
    [OPTION_UNDER] = { "under", "FUNCTION", "only what runs below that function" },
    [OPTION_EVENT] = { "event", "EVENT", "only what runs during that event" },
    [OPTION_OCCURRENCE] = { "occurrence", "slowest|mean", "with event=, only that one of them",
                            VALUE_CHOICE },
    [OPTION_THREAD] = { "thread", "N", "only that thread" },
    [OPTION_PROCESS] = { "process", "PID", "only that process of a tree or a merge" },
    [OPTION_LAST] = { "last", "DURATION", "only the latest stretch of time, such as 2s" },
    [OPTION_SORT] = { "sort", "COLUMN", "the order of the rows" },
    [OPTION_LIMIT] = { "limit", "N|all", "how many rows", VALUE_COUNT },
    [OPTION_FORMAT] = { "format", "text|json|markdown",
                        "for people, for scripts, or for a pull request", VALUE_CHOICE },
    [OPTION_AT] = { "at", "MARK|N%|peak", "the moment to show" },
    [OPTION_DEPTH] = { "depth", "N|all", "how many frames", VALUE_COUNT },
    [OPTION_DIRECTORY] = { "directory", "FILE", "where a relative file name starts" },
    [OPTION_TYPE] = { "type", "TYPE", "lay the counts over the fields of this type" },
    [OPTION_METRIC] = { "metric", "METRIC", "the kind of cost; instructions by default" },
    [OPTION_DEPS] = { "deps", "FUNCTION", "in dot, its dependences; or with 'events', theirs" },
    [OPTION_SHOW] = { "show", "METRIC|all|none", "further costs as columns; several with commas" },
    [OPTION_BY] = { "by", "line|instruction", "how fine the costs are", VALUE_CHOICE },
    [OPTION_SPLIT] = { "split", "marks", "in callgrind, a file for each range between marks",
                       VALUE_CHOICE },
    [OPTION_UP] = { "up", "FUNCTION", "from that function out to its callers" },
    [OPTION_SUPPRESSIONS] = { "suppressions", "FILE", "leave out the leaks that it accepts" },
    [OPTION_ERRORS] = { "errors", "KINDS", "only those kinds of leak, and fail if there are any" },
    [OPTION_INLINED] = { "inlined", "on|off", "inlined functions as functions of their own",
                         VALUE_CHOICE },
    [OPTION_REGIONS] = { "regions", "on|off", "OpenMP's workers under the code that started them",
                         VALUE_CHOICE },
    [OPTION_NAMES] = { "names", "short|full", "how names are shown", VALUE_CHOICE },
    [OPTION_HIDE] = { "hide", "PATTERN", "give those frames' cost to their callers" },
    [OPTION_KEEP] = { "keep", "PATTERN|mine", "hide all other frames" },
    [OPTION_WRAPPERS] = { "wrappers", "hide|show", "the standard library's allocation wrappers",
                          VALUE_CHOICE },
    [OPTION_SOURCE_MAP] = { "source-map", "OLD=NEW", "seek the sources of OLD under NEW",
                            VALUE_DIRECTORY_PAIR },
};

const char *syntax_values(const struct syntax *syntax, enum option option)
{
    if (option == OPTION_FORMAT && syntax->formats)
        return syntax->formats;
    return option == OPTION_BY && syntax->groupings ? syntax->groupings
                                                    : request_options[option].values;
}

static bool parse_count(const char *text, guint *count)
{
    guint64 number = G_MAXUINT;
    bool is_good = strcmp(text, "all") == 0 ||
                   g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT, &number, NULL);
    *count = (guint)number;
    return is_good;
}

static bool check_choice(const char *name, const char *values, const char *value, GError **error)
{
    g_auto(GStrv) choices = g_strsplit(values, "|", -1);
    if (g_strv_contains((const char **)choices, value))
        return true;
    g_autofree char *last = g_steal_pointer(&choices[g_strv_length(choices) - 1]);
    g_autofree char *others = g_strjoinv(", ", choices);
    return fail(error, "%s= takes %s%s%s, not '%s'", name, others, *others ? " or " : "", last,
                value);
}

static bool check_value(const struct syntax *syntax, enum option option, const char *value,
                        GError **error)
{
    const char *name = request_options[option].name;
    if (!*value)
        return fail(error, "%s= needs a value", name);
    const char *equals = strchr(value, '=');
    switch (request_options[option].kind) {
    case VALUE_COUNT:
        return parse_count(value, &(guint){ 0 }) ||
               fail(error, "%s= takes a number or all, not '%s'", name, value);
    case VALUE_DIRECTORY_PAIR:
        return (equals && equals != value && equals[1]) ||
               fail(error, "%s= takes OLD=NEW, two directories, not '%s'", name, value);
    case VALUE_CHOICE:
        return check_choice(name, syntax_values(syntax, option), value, error);
    default:
        return true;
    }
}

/* NULL for an option that cannot be repeated. */
static const char **repeats_of(struct view_options *view, enum option option)
{
    return option == OPTION_HIDE         ? view->hidden
           : option == OPTION_KEEP       ? view->kept
           : option == OPTION_SOURCE_MAP ? view->source_maps
                                         : NULL;
}

static bool take_value(struct request *request, enum option option, const char *value,
                       GError **error)
{
    const char *name = request_options[option].name;
    const char **repeats = repeats_of(&request->view, option);
    if (!repeats && request->options[option])
        return fail(error, "%s= is given twice", name);
    guint n_repeats = repeats ? g_strv_length((char **)repeats) : 0;
    if (n_repeats == MAX_REPEATS)
        return fail(error, "%s= can be given at most %d times", name, MAX_REPEATS);
    if (repeats)
        repeats[n_repeats] = value;
    request->options[option] = value;
    return true;
}

static bool take_option(struct request *request, const char *command, const char *word,
                        const struct syntax *syntax, GError **error)
{
    g_autofree char *key = g_strndup(word, strcspn(word, "="));
    g_autoptr(GString) list = g_string_new("");
    for (enum option option = 0; option < N_OPTIONS; option++) {
        if (!(syntax->options & OPTION_BIT(option)))
            continue;
        g_string_append_printf(list, " %s=", request_options[option].name);
        if (strcmp(key, request_options[option].name) != 0)
            continue;
        const char *value = word + strlen(key) + (word[strlen(key)] == '=');
        return take_value(request, option, value, error) &&
               check_value(syntax, option, value, error);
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

bool request_is_range(const char *word)
{
    return (strstr(word, "..") && !strstr(word, "../") && !strstr(word, "...") &&
            !strstr(word, ".omp_")) ||
           g_str_equal(word, LAST_CALL);
}

bool request_has_last_call(const struct request *request)
{
    bool has_it = request_is(request, OPTION_AT, LAST_CALL);
    for (size_t i = 0; i < request->n_ranges; i++) {
        g_auto(GStrv) ends = g_strsplit(request->ranges[i], "..", 2);
        has_it |= g_strv_contains((const char **)ends, LAST_CALL);
    }
    return has_it;
}

static bool find_shown(struct request *request, GError **error)
{
    const char *list = request->options[OPTION_SHOW];
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    for (char **name = names; *name; name++) {
        request->shows_all |= strcmp(*name, "all") == 0;
        if (strcmp(*name, "all") == 0 || strcmp(*name, "none") == 0)
            continue;
        const struct metric *metric = metric_find(*name, error);
        if (!metric)
            return false;
        metric_list_add(&request->shown, metric);
    }
    return true;
}

/* A metric to sort by becomes the main one, and that of `metric=` stands beside it. */
static bool find_column(struct request *request, const struct syntax *syntax, GError **error)
{
    const char *wanted = request->options[OPTION_SORT];
    if (!wanted)
        return true;
    if (columns_find_sort(syntax->columns, wanted)) {
        request->sort = wanted;
        request->sorts_by_metric = false;
        return true;
    }
    bool takes_metric = syntax->options & OPTION_BIT(OPTION_METRIC);
    const struct metric *metric =
        metric_find(wanted, takes_metric && !syntax->columns ? error : NULL);
    if (takes_metric && metric) {
        if (request->has_metric)
            metric_list_add(&request->shown, request->metric);
        request->metric = metric;
        request->has_metric = request->sorts_by_metric = true;
        return true;
    }
    if (!syntax->columns)
        return false;
    g_auto(GStrv) names = columns_sort_names(syntax->columns);
    g_autofree char *list = g_strjoinv(", ", names);
    return fail(error, "cannot sort by '%s'; the columns are %s%s", wanted, list,
                takes_metric ? ", and the metrics that 'help metrics' lists" : "");
}

bool request_parse(struct request *request, char *const *words, const struct syntax *syntax,
                   const char *usage, GError **error)
{
    *request = (struct request){ 0 };
    for (char *const *word = words + 1; *word; word++) {
        if (is_option(*word)) {
            const char *option = *word + (g_str_has_prefix(*word, "--") ? 2 : 0);
            if (!take_option(request, words[0], option, syntax, error))
                return false;
        } else if (request_is_range(*word) && request->n_ranges < syntax->max_ranges) {
            request->ranges[request->n_ranges++] = *word;
        } else if (request->n_arguments < syntax->max_arguments) {
            request->arguments[request->n_arguments++] = *word;
        } else {
            return fail(error, "unexpected '%s'; usage: %s %s", *word, words[0], usage);
        }
    }
    if (request->n_arguments < syntax->min_arguments)
        return fail(error, "usage: %s %s", words[0], usage);
    request->format = request_is(request, OPTION_FORMAT, "json")       ? FORMAT_JSON
                      : request_is(request, OPTION_FORMAT, "markdown") ? FORMAT_MARKDOWN
                                                                       : FORMAT_TEXT;
    request->view = request_view(request, syntax->is_for_people ? syntax->is_for_people(request)
                                                                : request_is_for_people(request));
    request->metric = metric_find(request->options[OPTION_METRIC], error);
    request->has_metric = request->sorts_by_metric = request->options[OPTION_METRIC] != NULL;
    return request->metric && find_shown(request, error) && find_column(request, syntax, error);
}

struct view_options request_view(const struct request *request, bool is_for_people)
{
    const char *const *given = request->options;
    struct view_options view = request->view;
    view.given = (given[OPTION_INLINED] ? GIVEN_INLINED : 0) |
                 (given[OPTION_NAMES] ? GIVEN_NAMES : 0) |
                 (given[OPTION_WRAPPERS] ? GIVEN_WRAPPERS : 0);
    view.expands_inlined =
        given[OPTION_INLINED] ? request_is(request, OPTION_INLINED, "on") : is_for_people;
    view.regroups_regions =
        given[OPTION_REGIONS] ? request_is(request, OPTION_REGIONS, "on") : is_for_people;
    view.shortens_names =
        given[OPTION_NAMES] ? request_is(request, OPTION_NAMES, "short") : is_for_people;
    view.hides_wrappers =
        given[OPTION_WRAPPERS] ? request_is(request, OPTION_WRAPPERS, "hide") : is_for_people;
    return view;
}

struct filter request_filter(const struct request *request, size_t range)
{
    return (struct filter){ request->ranges[range],
                            request->options[OPTION_UNDER],
                            request->options[OPTION_THREAD],
                            request->options[OPTION_EVENT],
                            request->view,
                            .last = request->options[OPTION_LAST],
                            .occurrence =
                                request->options[OPTION_OCCURRENCE] ? (guint)range + 1 : 0 };
}

guint request_count(const struct request *request, enum option option, guint if_absent)
{
    guint count = if_absent;
    if (request->options[option])
        parse_count(request->options[option], &count);
    return count;
}

bool request_check_metrics(const struct request *request, const struct profile *profile,
                           GError **error)
{
    for (size_t i = 0; i < request->shown.n_items; i++)
        if (!metric_require(request->shown.items[i], profile, error))
            return false;
    return metric_require(request->metric, profile, error);
}

char *request_path(const struct request *request, const char *name)
{
    if (g_path_is_absolute(name))
        return g_strdup(name);
    const char *given = request->options[OPTION_DIRECTORY];
    /* Once the directory is deleted, g_get_current_dir gives the root, and this NULL. */
    g_autofree char *current = get_current_dir_name();
    const char *directory = given ? given : current;
    return directory ? g_build_filename(directory, name, NULL) : g_strdup(name);
}
