/* The OpenMP clauses that a loop needs, and the variables that none can help. */
#pragma once

#include "shell/request/blockers.h"
#include "shell/request/clause.h"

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
