#include "shell/request/loop_aliases.h"

bool loop_shares_with(const struct loop_text *text, const struct source_callee *callee,
                      const char *name)
{
    struct variable variable;
    bool is_known = loop_text_look_up(text, name, &variable);
    bool is_in_sight = is_known && variable.is_automatic ? callee->sees_locals
                                                         : is_known || !text->tokens->is_fortran;
    return is_in_sight && source_callee_shares(callee, name);
}

/* `p = &x`, `p = array` or `T &r = x`. */
static bool makes_alias(const struct source_tokens *tokens, const struct assignment *assignment,
                        const char *name, bool is_array)
{
    int value = assignment->sign + 1;
    bool takes_address = token_is(tokens, value, "&");
    bool binds = assignment->is_declaration && token_is(tokens, assignment->root - 1, "&");
    return token_is(tokens, assignment->sign, "=") &&
           g_str_equal(token_text(tokens, value + takes_address), name) &&
           (takes_address || binds || (is_array && !token_is(tokens, value + 1, "[")));
}

static bool has_alias_in_c(const struct loop_text *text, const struct variable *variable)
{
    const struct source_tokens *tokens = text->tokens;
    FOR_EACH_ITEM (const struct assignment, assignment, text->earlier_assignments) {
        if (makes_alias(tokens, assignment, variable->name, variable_is_array(variable)) &&
            loop_text_mentions(text, token_text(tokens, assignment->root)))
            return true;
        if (variable->is_alias && assignment->is_declaration &&
            assignment_is_to(tokens, assignment, variable->name) &&
            loop_text_mentions(text, token_text(tokens, assignment->sign + 1)))
            return true;
    }
    return false;
}

/* By a pointer, an `associate` or an `equivalence`. */
static bool has_alias_in_fortran(const struct loop_text *text, const char *name)
{
    const struct source_tokens *tokens = text->tokens;
    struct token_range before = text->before;
    for (int at = 0; (at = tokens_find_variable(tokens, before, name)) >= 0; before.first = at + 1)
        if ((token_is(tokens, at - 1, "=>") &&
             loop_text_mentions(text, token_text(tokens, at - 2))) ||
            token_is(tokens, tokens_around_line(tokens, token_line(tokens, at)).first,
                     "equivalence"))
            return true;
    return false;
}

static bool uses_earlier_alias(const struct loop_text *text, const char *name)
{
    struct variable variable;
    return loop_text_look_up(text, name, &variable) &&
           (text->tokens->is_fortran ? has_alias_in_fortran(text, name)
                                     : has_alias_in_c(text, &variable));
}

bool loop_has_alias_of(const struct loop_text *text, const char *name)
{
    if (!text->is_found || loop_text_declares_name(text, name))
        return false;
    FOR_EACH_ITEM (const struct source_callee, callee, text->callees)
        if (!source_callee_is_macro(callee) && loop_shares_with(text, callee, name))
            return true;
    return uses_earlier_alias(text, name);
}
