/* A source file as tokens, without comments and preprocessor lines. Fortran is in lower case, and
 * has a `;` after each statement. Any other language is read as if it were C. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct token {
    /* A string or a character is only its opening quote. */
    const char *text;
    int line;
};

struct source_tokens {
    bool is_fortran;
    /* Fortran in which columns count. */
    bool is_fixed_form;
    GArray *all;
    GStringChunk *texts;
    /* Its macros, each as if it were a function: `NAME(a){ body; }`. NULL in those themselves. */
    struct source_tokens *macros;
    /* By name, for source_callees.c; NULL until that needs them. */
    GHashTable *definitions;
};

/* `lines` are the file's, and may be none. The path tells the form of Fortran. */
struct source_tokens *source_tokens_new(const char *path, const GPtrArray *lines, bool is_fortran);
void source_tokens_free(struct source_tokens *tokens);

/* Empty for a place before the first or after the last. */
const char *token_text(const struct source_tokens *tokens, int at);
/* 0 for such a place. */
int token_line(const struct source_tokens *tokens, int at);
/* `choices` are parted by spaces. */
bool token_is(const struct source_tokens *tokens, int at, const char *choices);
/* An identifier, and none of the keywords that can stand before an expression. */
bool token_is_name(const struct source_tokens *tokens, int at);

/* The signs between a variable and its member, as token_is takes them. */
static inline const char *tokens_connectors(const struct source_tokens *tokens)
{
    return tokens->is_fortran ? "%" : ". ->";
}

/* A stretch of tokens: [first, end). */
struct token_range {
    int first;
    int end;
};

/* The next of `stops` outside brackets, or else the bracket that closes around `at`. */
int tokens_seek(const struct source_tokens *tokens, int at, const char *stops);
/* Whether one of the words stands before the token in its statement, as `static` may. */
bool tokens_follow_word(const struct source_tokens *tokens, int at, const char *words);
/* The bracket that closes or opens the one at `at`; -1 if there is none. */
int tokens_partner(const struct source_tokens *tokens, int at);
struct token_range tokens_on_line(const struct source_tokens *tokens, int line);
/* Those of the line, with the rest of the statements that reach into it. */
struct token_range tokens_around_line(const struct source_tokens *tokens, int line);
/* The first use of the variable, not counting members of that name; -1 if there is none. */
int tokens_find_variable(const struct source_tokens *tokens, struct token_range range,
                         const char *name);
/* Interned, with no spaces. */
const char *tokens_join(const struct source_tokens *tokens, struct token_range range);
