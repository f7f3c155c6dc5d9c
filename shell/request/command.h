/* What a command of the language is. A report declares its own, beside its code. */
#pragma once

#include "shell/request/report.h"

enum command_kind {
    /* Needs nothing. */
    COMMAND_HELP,
    /* Reads a profile. */
    COMMAND_REPORT,
    /* The tool carries it out, so it needs a running program. */
    COMMAND_CONTROL,
    /* The session carries it out. */
    COMMAND_PROMPT,
};

struct command {
    const char *name;
    enum command_kind kind;
    const char *usage;
    const char *summary;
    /* Lines of explanation, and of examples; either may be NULL. */
    const char *details;
    const char *examples;
    struct syntax syntax;
    /* A control has one if it also makes sense on a saved profile. */
    bool (*report)(struct report *report, GError **error);
    /* For each argument: words, and FUNCTION, EVENT, SOURCE, FILE, FORMAT or COMMAND; with `|`. */
    const char *completions[MAX_ARGUMENTS];
    /* The tool must look at a running program before this report. */
    bool reads_memory;
    /* Its functions and calls are those of the view: inlined=, hide= and keep=. */
    bool shows_functions;
    /* It is given the recorded functions all the same, and makes the view if it needs one. */
    bool selects_view;
};

/* Common sets of options. */
enum {
    TAKES_FORMAT = OPTION_BIT(OPTION_FORMAT),
    TAKES_LANES = TAKES_FORMAT | OPTION_BIT(OPTION_EVENT) | OPTION_BIT(OPTION_THREAD) |
                  OPTION_BIT(OPTION_PROCESS) | OPTION_BIT(OPTION_LAST) |
                  OPTION_BIT(OPTION_OCCURRENCE),
    TAKES_VIEW = OPTION_BIT(OPTION_INLINED) | OPTION_BIT(OPTION_NAMES) | OPTION_BIT(OPTION_HIDE) |
                 OPTION_BIT(OPTION_KEEP) | OPTION_BIT(OPTION_WRAPPERS) |
                 OPTION_BIT(OPTION_SOURCE_MAP) | OPTION_BIT(OPTION_REGIONS),
    TAKES_FILTERS = TAKES_LANES | OPTION_BIT(OPTION_UNDER) | TAKES_VIEW,
    TAKES_LIMIT = OPTION_BIT(OPTION_LIMIT),
    TAKES_DEPTH = OPTION_BIT(OPTION_DEPTH),
    TAKES_PATHS = OPTION_BIT(OPTION_DIRECTORY),
    TAKES_METRICS = OPTION_BIT(OPTION_METRIC) | OPTION_BIT(OPTION_SHOW),
    TAKES_ORDER = OPTION_BIT(OPTION_SORT) | TAKES_LIMIT,
    TAKES_COSTS = TAKES_FILTERS | TAKES_ORDER | TAKES_METRICS,
};
