/* The functions that a stretch of source calls, as far as its own file defines them. Once they are
 * inlined, only their text tells which variables they use. */
#pragma once

#include "shell/query/source_tokens.h"

struct source_callee {
    /* With its parameters. */
    struct token_range whole;
    /* A lambda that captures by reference, or a procedure that another contains. */
    bool sees_locals;
};

/* Of struct source_callee, with those that they call in turn. All of one name count. */
GArray *source_callees(const struct source_tokens *tokens, struct token_range range);
/* Whether it has a variable of that name which it does not declare. */
bool source_callee_shares(const struct source_tokens *tokens, const struct source_callee *callee,
                          const char *name);
