/* The words of a report command, sorted into range, options and arguments. */
#pragma once

#include "shell/render/render.h"

enum option {
    OPTION_UNDER,
    OPTION_EVENT,
    OPTION_OCCURRENCE,
    OPTION_THREAD,
    OPTION_PROCESS,
    OPTION_LAST,
    OPTION_SORT,
    OPTION_LIMIT,
    OPTION_FORMAT,
    OPTION_AT,
    OPTION_DEPTH,
    OPTION_DIRECTORY,
    OPTION_TYPE,
    OPTION_METRIC,
    OPTION_DEPS,
    OPTION_SHOW,
    OPTION_BY,
    OPTION_SPLIT,
    OPTION_UP,
    OPTION_SUPPRESSIONS,
    OPTION_ERRORS,
    OPTION_INLINED,
    OPTION_REGIONS,
    OPTION_NAMES,
    OPTION_HIDE,
    OPTION_KEEP,
    OPTION_WRAPPERS,
    OPTION_SOURCE_MAP,
    N_OPTIONS
};

#define OPTION_BIT(option) (1U << (option))

enum {
    MAX_ARGUMENTS = 2
};

/* Points into the words that it was parsed from. */
struct request {
    /* The last one, of an option that can be repeated. */
    const char *options[N_OPTIONS];
    const char *ranges[MAX_ARGUMENTS];
    size_t n_ranges;
    const char *arguments[MAX_ARGUMENTS];
    size_t n_arguments;
    /* The column that `sort=` names, by that name; or NULL. */
    const char *sort;
    /* Instructions, unless `has_metric`: that of `sort=`, or else of `metric=`. */
    const struct metric *metric;
    bool has_metric;
    /* `sort=` names none of the command's own columns, and there is a metric to go by. */
    bool sorts_by_metric;
    /* Those that `show=` names. */
    struct metric_list shown;
    bool shows_all;
    enum format format;
    struct view_options view;
};

/* What a command takes. */
struct syntax {
    unsigned options;
    size_t min_arguments;
    size_t max_arguments;
    size_t max_ranges;
    /* Those of its main table, for `sort=`. */
    const struct column *columns;
    /* What `by=` takes, with `|`, if not the usual. */
    const char *groupings;
    /* Whether the view has the defaults for people, if that is not a matter of `format=`. */
    bool (*is_for_people)(const struct request *request);
    /* What `format=` takes, with `|`, if not the usual. */
    const char *formats;
};

/* What the parser checks of an option's value. */
enum value_kind {
    /* Whoever uses it does. */
    VALUE_ANY,
    VALUE_COUNT,
    VALUE_DIRECTORY_PAIR,
    /* One of its `values`. */
    VALUE_CHOICE,
};

extern const struct request_option {
    const char *name;
    const char *values;
    const char *meaning;
    enum value_kind kind;
} request_options[N_OPTIONS];

/* What the option takes in that command, with `|`. Capitals stand for any word of that kind. */
const char *syntax_values(const struct syntax *syntax, enum option option);

static inline bool request_is(const struct request *request, enum option option, const char *value)
{
    return g_strcmp0(request->options[option], value) == 0;
}

/* Scripts get every row and every metric by default, and people what is worth reading. */
static inline bool request_is_for_people(const struct request *request)
{
    return request->format != FORMAT_JSON;
}

/* Its answer must hold no secret of a command line. */
static inline bool request_is_passed_on(const struct request *request)
{
    return request->format == FORMAT_MARKDOWN;
}

static inline const char *request_sort(const struct request *request, const char *if_absent)
{
    return request->sort ? request->sort : if_absent;
}

/* `../file` is no range, and nor are `log(char const*, ...)` and `.omp_outlined..2`. */
bool request_is_range(const char *word);
/* As a range, an end of one, or in `at=`. */
bool request_has_last_call(const struct request *request);

/* `words` starts with the command's name and ends with NULL. `usage` is for the error message. */
bool request_parse(struct request *request, char *const *words, const struct syntax *syntax,
                   const char *usage, GError **error);

/* The view that the options give, with the defaults for people or for scripts. */
struct view_options request_view(const struct request *request, bool is_for_people);

/* The filter with the request's range number `range`, if it has one. */
struct filter request_filter(const struct request *request, size_t range);

/* The value of an option that takes a number or `all`, which gives G_MAXUINT. */
guint request_count(const struct request *request, enum option option, guint if_absent);

/* Whether the profile has every metric that the request names. */
bool request_check_metrics(const struct request *request, const struct profile *profile,
                           GError **error);

/* A file that the user named, from `directory=` or else the current one; for the caller to free. */
char *request_path(const struct request *request, const char *name);
