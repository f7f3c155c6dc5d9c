/* The words of a report command, sorted into range, options and arguments. */
#pragma once

#include "shell/query/selection.h"

enum option {
    OPTION_UNDER,
    OPTION_EVENT,
    OPTION_THREAD,
    OPTION_SORT,
    OPTION_LIMIT,
    OPTION_FORMAT,
    OPTION_AT,
    OPTION_DEPTH,
    N_OPTIONS
};

#define OPTION_BIT(option) (1U << (option))

enum {
    MAX_ARGUMENTS = 2
};

/* Points into the words that it was parsed from. */
struct request {
    const char *options[N_OPTIONS];
    const char *ranges[MAX_ARGUMENTS];
    size_t n_ranges;
    const char *arguments[MAX_ARGUMENTS];
    size_t n_arguments;
    bool wants_json;
};

/* What a command takes. */
struct syntax {
    unsigned options;
    size_t min_arguments;
    size_t max_arguments;
    size_t max_ranges;
};

extern const char *const option_names[N_OPTIONS];

/* `words` starts with the command's name and ends with NULL. `usage` is for the error message. */
bool request_parse(struct request *request, char *const *words, const struct syntax *syntax,
                   const char *usage, GError **error);

/* The filter with the request's range number `range`, if it has one. */
struct filter request_filter(const struct request *request, size_t range);

/* The value of an option that takes a number or `all`, which gives G_MAXUINT. */
guint request_count(const struct request *request, enum option option, guint if_absent);
