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
    /* It may have been overwritten all the same, under no name or by no store. */
    bool is_in_doubt;
    /* An iteration reads what another wrote, and that is no update of a reduction's kind. */
    bool carries;
    /* The iterations overwrite some of the frame that has no name. */
    bool has_nameless;
};

/* `facts` are of struct loop_fact. */
void loop_clauses_init(struct loop_clauses *found, const struct loop_text *text,
                       const GArray *facts, bool is_optimised);
void loop_clauses_clear(struct loop_clauses *found);
