/* The label of a call, which tells it from the function's other calls: the value of an argument,
 * or the text that a global variable points to. */
#pragma once

#include "core/arch/call_values.h"
#include "core/code/code_map.h"

enum {
    MAX_LABEL_BYTES = 200
};

enum label_kind {
    LABEL_NONE,
    LABEL_TEXT,
    LABEL_NUMBER,
};

struct label_source {
    enum label_kind kind;
    /* From 1; or else the variable's name, which is never freed. */
    unsigned argument;
    const char *variable;
};

/* Of FUNCTION, FUNCTION:text=N, FUNCTION:text=VARIABLE or FUNCTION:number=N. Gives the FUNCTION for
 * the caller to free, or NULL if the rest is malformed. */
char *call_labels_parse(const char *text, struct label_source *source);

/* Valid until the next call. `?` if the argument, or the text that it points to, is not to be had.
 */
const char *call_labels_read(const struct function *function, struct label_source source,
                             const struct call_values *values);
