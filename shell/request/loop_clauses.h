/* The OpenMP clauses that a loop needs, and the variables that none can help. */
#pragma once

#include "shell/request/blockers.h"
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

struct loop_clauses {
    /* Of struct clause, and of struct blocker. */
    GArray *clauses;
    GArray *blockers;
    /* Interned, or NULL: something that the source assigns to, and the run shows nothing of. */
    const char *unseen;
    int unseen_line;
};

/* `facts` are of struct loop_fact. */
void loop_clauses_init(struct loop_clauses *found, const struct loop_text *text,
                       const GArray *facts, bool is_optimised);
void loop_clauses_clear(struct loop_clauses *found);

/* Appends the interned texts: one, or two if it needs the first value and leaves the last. */
void clause_spell(const struct clause *clause, enum language language, GPtrArray *texts);
