#include "shell/request/loop_aliases.h"

static bool is_shared_with(const struct loop_text *text, const struct source_callee *callee,
                           const char *name)
{
    struct variable variable;
    bool is_known = loop_text_look_up(text, name, &variable);
    bool is_in_sight = is_known && variable.is_automatic ? callee->sees_locals
                                                         : is_known || !text->tokens->is_fortran;
    return is_in_sight && source_callee_shares(text->tokens, callee, name);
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

static bool uses_pointer_to(const struct loop_text *text, const char *name)
{
    const struct source_tokens *tokens = text->tokens;
    const struct source_scope *function = text->home.frame.scope;
    struct variable variable;
    if (tokens->is_fortran || !function || !loop_text_look_up(text, name, &variable))
        return false;
    g_autoptr(GArray) assignments = source_assignments(
        tokens, (struct token_range){ tokens_on_line(tokens, function->line).first,
                                      text->loop.whole.first });
    FOR_EACH_ITEM (const struct assignment, assignment, assignments)
        if (makes_alias(tokens, assignment, name, variable_is_array(&variable)) &&
            loop_text_mentions(text, token_text(tokens, assignment->root)))
            return true;
    return false;
}

bool loop_has_alias_of(const struct loop_text *text, const char *name)
{
    if (!text->is_found || loop_text_declares_name(text, name))
        return false;
    FOR_EACH_ITEM (const struct source_callee, callee, text->callees)
        if (is_shared_with(text, callee, name))
            return true;
    return uses_pointer_to(text, name);
}

GPtrArray *loop_callees_assign(const struct loop_text *text)
{
    GPtrArray *names = g_ptr_array_new();
    FOR_EACH_ITEM (const struct source_callee, callee, text->callees) {
        g_autoptr(GArray) assignments = source_assignments(text->tokens, callee->whole);
        FOR_EACH_ITEM (const struct assignment, assignment, assignments) {
            const char *name = token_text(text->tokens, assignment->root);
            /* A method's members are those of whichever object it is called for. */
            if (assignment_is_plain(assignment) && !assignment->is_declaration &&
                loop_text_look_up(text, name, &(struct variable){ 0 }) &&
                is_shared_with(text, callee, name))
                g_ptr_array_add(names, (void *)g_intern_string(name));
        }
    }
    return names;
}
