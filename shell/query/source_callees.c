#include "shell/query/source_callees.h"

#include "shell/base/arrays.h"

static void define(const struct source_tokens *tokens, int name, struct source_callee callee)
{
    GArray *namesakes = g_hash_table_lookup(tokens->definitions, token_text(tokens, name));
    if (!namesakes) {
        namesakes = g_array_new(FALSE, FALSE, sizeof callee);
        g_hash_table_insert(tokens->definitions, (void *)token_text(tokens, name), namesakes);
    }
    g_array_append_val(namesakes, callee);
}

/* Past the body that follows the parameters at `at`, and their qualifiers; else 0. */
static int end_of_body(const struct source_tokens *tokens, int at)
{
    if (token_is(tokens, at, "("))
        at = tokens_partner(tokens, at) + 1;
    while (at && (token_is_name(tokens, at) || token_is(tokens, at, "-> :: : < > * &")))
        at++;
    return at && token_is(tokens, at, "{") ? tokens_partner(tokens, at) + 1 : 0;
}

static void define_in_c(const struct source_tokens *tokens)
{
    for (int at = 0; token_line(tokens, at); at++) {
        if (!token_is_name(tokens, at))
            continue;
        bool is_lambda = token_is(tokens, at + 1, "=") && token_is(tokens, at + 2, "[");
        int first = is_lambda ? tokens_partner(tokens, at + 2) + 1 : at + 1;
        if (token_is(tokens, at, "operator") && token_is(tokens, first + 1, ")"))
            first += 2;
        int end = is_lambda || token_is(tokens, first, "(") ? end_of_body(tokens, first) : 0;
        struct source_callee callee = { tokens, { first, end }, !tokens->macros };
        for (int capture = at + 3; is_lambda && capture < first; capture++)
            callee.sees_locals |= token_is(tokens, capture, "&");
        if (end)
            define(tokens, at, callee);
    }
}

static void define_in_fortran(const struct source_tokens *tokens)
{
    enum {
        MAX_DEPTH = 8
    };
    int open[MAX_DEPTH];
    int depth = 0;
    bool is_in_program = false;
    for (int at = 0; token_line(tokens, at); at++) {
        bool is_first = !at || token_is(tokens, at - 1, ";");
        bool is_end = is_first && (token_is(tokens, at, "endsubroutine endfunction endprogram") ||
                                   (token_is(tokens, at, "end") &&
                                    token_is(tokens, at + 1, "; subroutine function program")));
        if (is_first && !depth && (is_end || token_is(tokens, at, "module submodule program")))
            is_in_program = token_is(tokens, at, "program");
        if (is_end && depth) {
            depth--;
            define(tokens, open[depth],
                   (struct source_callee){ tokens, { open[depth], at }, depth || is_in_program });
        } else if (token_is(tokens, at, "subroutine function") && depth < MAX_DEPTH &&
                   !token_is(tokens, at - 1, "end") && token_is_name(tokens, at + 1)) {
            open[depth++] = at + 1;
        }
    }
}

static const GArray *namesakes_in(const struct source_tokens *tokens, const char *name)
{
    if (!tokens->definitions) {
        ((struct source_tokens *)tokens)->definitions =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
        (tokens->is_fortran ? define_in_fortran : define_in_c)(tokens);
    }
    return g_hash_table_lookup(tokens->definitions, name);
}

static void add_named(GArray *callees, const GPtrArray *files, const char *name)
{
    for (guint i = 0; i < files->len; i++) {
        const GArray *namesakes = namesakes_in(files->pdata[i], name);
        if (namesakes)
            g_array_append_vals(callees, namesakes->data, namesakes->len);
    }
}

GArray *source_callees_named(const GPtrArray *files, const char *name)
{
    GArray *callees = g_array_new(FALSE, FALSE, sizeof(struct source_callee));
    add_named(callees, files, name);
    return callees;
}

void source_callees_add(GArray *callees, const GPtrArray *files, const struct source_tokens *tokens,
                        struct token_range range)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint next = callees->len;; next++) {
        for (int at = range.first; at < range.end; at++)
            if (token_is_name(tokens, at) &&
                g_hash_table_add(named, (void *)token_text(tokens, at)))
                add_named(callees, files, token_text(tokens, at));
        if (next == callees->len)
            return;
        tokens = g_array_index(callees, struct source_callee, next).tokens;
        range = g_array_index(callees, struct source_callee, next).whole;
    }
}

static bool is_declared_in_fortran(const struct source_tokens *tokens, int at, int head)
{
    while (at > head && !token_is(tokens, at - 1, ";"))
        at--;
    return at == head ||
           token_is(tokens, at, "integer real double complex logical character type class");
}

/* As in `long *a = f(x), b`: the statement begins with two names, or with a type and a star. */
static bool is_declared_in_c(const struct source_tokens *tokens, int at, int head)
{
    if (token_is(tokens, head, "(") && at < tokens_partner(tokens, head))
        return true;
    while (token_is(tokens, at - 1, "* &"))
        at--;
    bool is_in_list = token_is(tokens, at - 1, ",");
    if (!is_in_list && !token_is_name(tokens, at - 1) && !token_is(tokens, at - 1, ">"))
        return false;
    for (at--; at > head && !token_is(tokens, at - 1, "; { } (") &&
               (is_in_list || !token_is(tokens, at - 1, ") else"));
         at--)
        if (token_is(tokens, at - 1, ") ]"))
            at = tokens_partner(tokens, at - 1) + 1;
        else if (!is_in_list && token_is(tokens, at - 1, "= += -= *= return ? ["))
            return false;
    if (token_is(tokens, at - 1, "(") && !token_is(tokens, at - 2, "for"))
        return false;
    return token_is_name(tokens, at) &&
           (token_is_name(tokens, at + 1) || token_is(tokens, at + 1, "* & :: : <"));
}

bool source_callee_shares(const struct source_callee *callee, const char *name)
{
    const struct source_tokens *tokens = callee->tokens;
    int first = tokens_find_variable(tokens, callee->whole, name);
    return first >= 0 && !(tokens->is_fortran ? is_declared_in_fortran : is_declared_in_c)(
                             tokens, first, callee->whole.first);
}
