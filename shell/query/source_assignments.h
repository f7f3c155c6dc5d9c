/* Assignments, as far as tokens show them. Macros are not expanded, so what one hides is missed. */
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

/* False if the sign at that token makes none. */
bool assignment_parse(const struct source_tokens *tokens, int sign, struct assignment *assignment);
/* Of struct assignment, in order. */
GArray *source_assignments(const struct source_tokens *tokens, struct token_range range);
/* The constant that it adds to a plain variable, and that alone; else 0. */
int64_t assignment_step(const struct source_tokens *tokens, const struct assignment *assignment);
/* Whether the new value comes from the old one. */
bool assignment_updates(const struct source_tokens *tokens, const struct assignment *assignment);
