#include "shell/query/source_changes.h"

#include "shell/base/arrays.h"
#include "shell/query/source_assignments.h"

enum {
    /* Past so many calls in a row, anything may happen. */
    MAX_CALLS = 32
};

static const char changing_functions[] = "swap exchange tie advance ref from_chars";
static const char reading_methods[] =
    "size length empty at data front back begin end cbegin cend rbegin rend get value real imag "
    "c_str count find contains compare substr rows cols capacity test";

static bool is_to_element(const struct source_tokens *tokens, const struct assignment *assignment)
{
    for (int at = assignment->target.first; at < assignment->target.end; at++)
        if (token_is(tokens, at, "[ ("))
            return true;
    return false;
}

static bool assigns_to_member(const struct source_callee *callee)
{
    g_autoptr(GArray) assignments = source_assignments(callee->tokens, callee->whole);
    FOR_EACH_ITEM (const struct assignment, each, assignments)
        if (!each->is_declaration && !is_to_element(callee->tokens, each) &&
            source_callee_shares(callee, token_text(callee->tokens, each->root)))
            return true;
    return false;
}

/* Whether a function of that name, or one that it calls, assigns to what it does not declare. */
static bool changes_members(const GPtrArray *files, const char *function)
{
    g_autoptr(GArray) callees = source_callees_named(files, function);
    for (guint i = callees->len; i--;) {
        const struct source_callee callee = g_array_index(callees, struct source_callee, i);
        source_callees_add(callees, files, callee.tokens, callee.whole);
    }
    FOR_EACH_ITEM (const struct source_callee, callee, callees)
        if (assigns_to_member(callee))
            return true;
    return false;
}

static bool is_defined(const GPtrArray *files, const char *function)
{
    g_autoptr(GArray) callees = source_callees_named(files, function);
    return callees->len != 0;
}

struct parameter {
    /* NULL unless the callee can change the argument through it. */
    const char *name;
    /* An assignment to its bare name does. */
    bool is_reference;
};

static struct parameter parameter_of(const struct source_callee *callee, int number)
{
    const struct source_tokens *tokens = callee->tokens;
    int first = callee->whole.first + tokens->is_fortran;
    for (; number > 0 && token_is(tokens, first, "( ,"); number--)
        first = tokens_seek(tokens, first + 1, ",");
    int end = token_is(tokens, first, "( ,") ? tokens_seek(tokens, first + 1, ", = [") : first;
    bool is_reference =
        tokens->is_fortran || source_callee_is_macro(callee) || token_is(tokens, end - 2, "& &&");
    bool is_pointer = tokens_seek(tokens, first + 1, "* ,") < end;
    bool is_writable =
        (is_reference || is_pointer) && end > first + 1 && !token_is(tokens, first + 1, "const");
    return (struct parameter){ is_writable ? token_text(tokens, end - 1) : NULL, is_reference };
}

struct search {
    const GPtrArray *files;
    /* Parameters, by the address of their token's text. Each is followed once, however many ways
     * lead to it. */
    GHashTable *followed;
};

/* NOLINTBEGIN(misc-no-recursion): MAX_CALLS bounds it. */
static enum change find_change(const struct search *search, const struct source_tokens *tokens,
                               int at, int n_calls);

static enum change change_within(const struct search *search, const struct source_callee *callee,
                                 int number, int n_calls)
{
    const struct source_tokens *tokens = callee->tokens;
    struct parameter parameter = parameter_of(callee, number);
    if (!parameter.name || !g_hash_table_add(search->followed, (void *)parameter.name))
        return CHANGE_NONE;
    struct token_range body = { tokens_partner(tokens, callee->whole.first + tokens->is_fortran),
                                callee->whole.end };
    g_autoptr(GArray) assignments = source_assignments(tokens, body);
    FOR_EACH_ITEM (const struct assignment, each, assignments)
        if (assignment_is_to(tokens, each, parameter.name) && !is_to_element(tokens, each) &&
            (parameter.is_reference || !assignment_is_plain(each)))
            return CHANGE_LIKELY;
    enum change worst = CHANGE_NONE;
    for (int at = 0; (at = tokens_find_variable(tokens, body, parameter.name)) >= 0;
         body.first = at + 1) {
        enum change change =
            n_calls < MAX_CALLS ? find_change(search, tokens, at, n_calls + 1) : CHANGE_UNKNOWN;
        worst = MAX(worst, change);
    }
    return worst;
}

static enum change change_in_any(const struct search *search, const char *function, int number,
                                 int n_calls)
{
    g_autoptr(GArray) callees = source_callees_named(search->files, function);
    enum change worst = CHANGE_NONE;
    FOR_EACH_ITEM (const struct source_callee, callee, callees) {
        enum change change = change_within(search, callee, number, n_calls);
        worst = MAX(worst, change);
    }
    return worst;
}

/* `first` is where the argument begins. */
static enum change change_of_argument(const struct search *search,
                                      const struct source_tokens *tokens, int first, int n_calls)
{
    int open = tokens_partner(tokens, tokens_seek(tokens, first, ""));
    int number = 0;
    for (int at = open; (at = tokens_seek(tokens, at + 1, ",")) < first;)
        number++;
    if (!token_is(tokens, open, "(") || !token_is_name(tokens, open - 1))
        return CHANGE_NONE;
    const char *function = token_text(tokens, open - 1);
    if (is_defined(search->files, function))
        return change_in_any(search, function,
                             number + (tokens->is_fortran && token_is(tokens, open - 2, "%")),
                             n_calls);
    return token_is(tokens, first, "&") || token_is(tokens, open - 1, changing_functions)
               ? CHANGE_UNKNOWN
               : CHANGE_NONE;
}

/* For `object.name(`, or for `name(` alone. */
static enum change change_of_object(const struct search *search, const struct source_tokens *tokens,
                                    int name, int n_calls)
{
    const char *method = token_text(tokens, name);
    bool is_alone = !token_is(tokens, name - 1, tokens_connectors(tokens));
    /* There, most such names are of arrays. */
    if (tokens->is_fortran)
        return is_alone ? CHANGE_NONE : change_in_any(search, method, 0, n_calls);
    if (!is_alone && !is_defined(search->files, method))
        return token_is(tokens, name, reading_methods) ? CHANGE_NONE : CHANGE_UNKNOWN;
    return changes_members(search->files, is_defined(search->files, method) ? method : "operator")
               ? CHANGE_LIKELY
               : CHANGE_NONE;
}

static enum change find_change(const struct search *search, const struct source_tokens *tokens,
                               int at, int n_calls)
{
    int last = at;
    while (token_is(tokens, last + 1, tokens_connectors(tokens)))
        last += 2;
    if (token_is(tokens, last + 1, "("))
        return change_of_object(search, tokens, last, n_calls);
    int first = at - token_is(tokens, at - 1, "& *");
    if (token_is(tokens, first - 1, "( ,") && token_is(tokens, last + 1, ", )"))
        return change_of_argument(search, tokens, first, n_calls);
    bool is_kept = token_is(tokens, first, "&") && token_is(tokens, first - 1, "=") &&
                   token_is(tokens, last + 1, "; ,");
    return is_kept ? CHANGE_UNKNOWN : CHANGE_NONE;
}
/* NOLINTEND(misc-no-recursion) */

enum change source_changes_at(const GPtrArray *files, const struct source_tokens *tokens, int at)
{
    g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
    return find_change(&(struct search){ files, followed }, tokens, at, 0);
}
