/* One OpenMP clause: whether it can reach its variable, and how it is spelt. */
#pragma once

#include "shell/request/dep_names.h"
#include "shell/request/loop_text.h"

/* What one variable needs. */
struct clause {
    struct dep_name name;
    struct loop_fact fact;
    /* Interned: how the clause names it, and the step of a linear one. */
    const char *item;
    const char *step;
    /* Its copies begin with the value from before the loop. */
    bool needs_first;
    /* It is a reduction into something that OpenMP cannot name. */
    bool is_informal;
};

/* Fills in the item and the step, given the name and the fact; false if no clause can say it. */
bool clause_find_item(struct clause *clause, const struct loop_text *text, bool is_optimised);
/* Interned; NULL if unknown. */
const char *clause_find_step(const struct clause *clause, const struct loop_text *text,
                             bool is_optimised);
/* Whether the name is of another element in each iteration. */
bool clause_name_moves(const struct loop_text *text, const struct dep_name *name);

/* Appends the interned texts: one, or two if it needs the first value and leaves the last. */
void clause_spell(const struct clause *clause, enum language language, GPtrArray *texts);
/* Each thread's maximum starts as the lowest of its type, which such a comparison takes as huge. */
bool clause_loses_sign(const struct clause *clause);
