/* The loops and assignments of C, C++ and Fortran, as far as tokens show them. Macros are not
 * expanded, so what one hides is missed. */
#pragma once

#include "shell/query/source_tokens.h"

#include <stdint.h>

struct assignment {
    /* What is assigned to: `x`, `*p`, `s->state.pos`, `grid(i,j)`. */
    struct token_range target;
    /* Its first name, and the last that is no subscript. */
    int root;
    int member;
    /* The `=`, `+=` or `++`. */
    int sign;
    /* It gives a new variable its first value. */
    bool is_declaration;
};

static inline bool assignment_is_plain(const struct assignment *assignment)
{
    return assignment->target.end - assignment->target.first == 1;
}

/* Also to a part of it, or through it. */
static inline bool assignment_is_to(const struct source_tokens *tokens,
                                    const struct assignment *assignment, const char *name)
{
    return g_strcmp0(token_text(tokens, assignment->root), name) == 0;
}

static inline struct token_range assignment_value(const struct source_tokens *tokens,
                                                  const struct assignment *assignment)
{
    return (struct token_range){ assignment->sign + 1,
                                 tokens_seek(tokens, assignment->sign, "; ,") };
}

/* Of struct assignment, in order. */
GArray *source_assignments(const struct source_tokens *tokens, struct token_range range);
/* The constant that it adds to a plain variable, and that alone; else 0. */
int64_t assignment_step(const struct source_tokens *tokens, const struct assignment *assignment);
/* Whether the new value comes from the old one. */
bool assignment_updates(const struct source_tokens *tokens, const struct assignment *assignment);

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
