/* The loops of C, C++, Fortran and Rust, as far as tokens show them. */
#pragma once

#include "shell/query/source_assignments.h"

struct source_loop {
    /* From its keyword on. */
    struct token_range whole;
    int body;
    /* The variable of a loop that OpenMP can divide, which counts from one bound to another or runs
     * over a container. NULL for any other loop. */
    const char *counter;
};

/* Of struct source_loop: those whose keyword is on the line. */
GArray *source_loops_on_line(const struct source_tokens *tokens, int line);
/* A statement that jumps out of the loop, such as its `break`; -1 if there is none. */
int source_loop_find_exit(const struct source_tokens *tokens, const struct source_loop *loop);
/* Whether every iteration that ends comes to this token once. */
bool source_loop_always_reaches(const struct source_tokens *tokens, const struct source_loop *loop,
                                int at);
/* Whether the variable at this token is assigned to in the first branch of an `if`, and the `else`
 * begins its use of it with an assignment too. Then `choice` gets the `if`. */
bool source_loop_sets_both_ways(const struct source_tokens *tokens, const struct source_loop *loop,
                                int at, int *choice);
/* Where the innermost branch or loop in the body that has this token ends, or else the body: up to
 * there, whatever runs has come by the token. */
int source_loop_end_of_branch(const struct source_tokens *tokens, const struct source_loop *loop,
                              int at);
