/* The functions that a stretch of source calls, as far as the given files define them. Once they
 * are inlined, only their text tells which variables they use. */
#pragma once

#include "shell/query/source_tokens.h"

struct source_callee {
    const struct source_tokens *tokens;
    /* With its parameters. */
    struct token_range whole;
    /* A macro, a lambda that captures by reference, or a procedure that another contains. */
    bool sees_locals;
};

static inline bool source_callee_is_macro(const struct source_callee *callee)
{
    return !callee->tokens->macros;
}

/* Of struct source_callee: all that have the name. `files` are of struct source_tokens. A class's
 * `operator()` has the name `operator`. */
GArray *source_callees_named(const GPtrArray *files, const char *name);
/* Adds all that the range names, and those that they name in turn. */
void source_callees_add(GArray *callees, const GPtrArray *files, const struct source_tokens *tokens,
                        struct token_range range);
/* Whether it has a variable of that name which it does not declare. */
bool source_callee_shares(const struct source_callee *callee, const char *name);
