/* What a dependence flows through, in the program's words: `sum`, `s->state.pos`, `grid(i,j)`.
 * The debug information tells the variable and the field. The line that writes it tells how the
 * program spells them. */
#pragma once

#include "shell/query/loop_facts.h"
#include "shell/request/dep_sources.h"

struct dep_name {
    /* Interned. It describes the place if nothing names that. */
    const char *text;
    /* Interned: the variable that the text begins with. NULL if it is a description. */
    const char *root;
    /* Its name is NULL unless the debug information has the root. */
    struct variable variable;
    /* The debug information puts the place in that variable, and not merely behind it. */
    bool is_certain;
    /* With the text, it tells two variables of one name apart. */
    uintptr_t identity;
    /* Where it is written. */
    struct source_spot spot;
};

/* `home` is in the function whose lines the fact joins: for a loop, its first line. */
struct dep_name dep_name_of(struct dep_sources *sources, const struct loop_fact *fact,
                            const struct source_spot *home);

static inline bool dep_name_is_plain(const struct dep_name *name)
{
    return name->text == name->root;
}
