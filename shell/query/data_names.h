/* What a datum is called in the program's own words. All texts are interned. */
#pragma once

#include "shell/profile/data_type.h"
#include "shell/query/selection.h"

struct data_name {
    /* That of a global or a local variable; else NULL. */
    const char *variable;
    /* Of the variable, or of a block's elements; NULL if unknown. */
    const struct data_type *type;
    /* As in a `struct field_path`; empty if there is none. */
    const char *path;
    /* From the start of the variable or block; or if the variable is unknown, of the frame. */
    int64_t offset;
    /* For people: `queue.head`, `node.next in the blocks of s17`. It may have marked names. */
    const char *whole;
    /* The same with no field; and with no word of where it lives. */
    const char *home;
    const char *brief;
    /* The same as `home`, but equal in other runs and builds. */
    const char *lasting;
};

struct data_name data_name_of(const struct selection *selection, const struct datum *datum);

/* Equal for the data of one variable, and of the sites that have one stack. */
const char *data_home_key(const struct selection *selection, const struct datum *datum);

/* The path without its first dot; NULL if it is empty. */
const char *data_field(const struct data_name *name);

/* `f at FILE:LINE`, with a marked name; for the caller to free. */
char *data_describe_frame(const struct source_frame *frame);
