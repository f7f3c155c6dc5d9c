/* How a user wants to see functions and stacks: "the view". It changes no total. */
#pragma once

#include <stdbool.h>

enum {
    /* Of each option that can be repeated. */
    MAX_REPEATS = 64,
};

enum {
    GIVEN_INLINED = 1,
    GIVEN_NAMES = 2,
    GIVEN_WRAPPERS = 4,
};

/* All zero is the code as it was compiled. The strings are the request's. */
struct view_options {
    bool expands_inlined;
    bool shortens_names;
    bool hides_wrappers;
    /* Which of those three the user chose. */
    unsigned given;
    bool regroups_regions;
    /* Each ends with NULL. Patterns, among which `kept` may have `mine`; and OLD=NEW. */
    const char *hidden[MAX_REPEATS + 1];
    const char *kept[MAX_REPEATS + 1];
    const char *source_maps[MAX_REPEATS + 1];
};
