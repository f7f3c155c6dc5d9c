/* Whether code changes a variable without naming it in an assignment: in a function that gets
 * it by reference or by its address, in a method, or in a macro. Elements of arrays do not count.
 */
#pragma once

#include "shell/query/source_callees.h"

enum change {
    CHANGE_NONE,
    /* That is up to a function which the files do not define. */
    CHANGE_UNKNOWN,
    CHANGE_LIKELY,
};

/* For the use of a variable at that token. `files` are as source_callees_named takes them. */
enum change source_changes_at(const GPtrArray *files, const struct source_tokens *tokens, int at);
