#include "shell/request/loop_blind_spots.h"

#include "shell/query/source_changes.h"
#include "shell/request/loop_aliases.h"
#include "shell/request/loop_overlaps.h"

#include <dwarf.h>

struct search {
    const struct loop_text *text;
    GHashTable *seen;
    struct blind_spot found;
};

static void suspect(struct search *search, const char *name, int at)
{
    name = g_intern_string(name);
    if (!search->found.name && !g_hash_table_contains(search->seen, name))
        search->found = (struct blind_spot){ name, at };
}

static bool is_in_memory(const struct loop_text *text, const struct variable *variable)
{
    return variable_is_in_memory(text->sources->survey->profile, variable, &text->home.code);
}

static void search_calls(struct search *search)
{
    const struct loop_text *text = search->text;
    const struct source_tokens *tokens = text->tokens;
    bool is_method = variables_named(text->around, "this", text->home.inlining) != NULL;
    for (int at = text->loop.body; at < text->loop.whole.end; at++) {
        const char *name = token_text(tokens, at);
        if (!token_is_name(tokens, at) || token_is(tokens, at - 1, tokens_connectors(tokens)) ||
            g_strcmp0(name, text->loop.counter) == 0)
            continue;
        enum change change = source_changes_at(text->files, tokens, at);
        struct variable variable;
        /* An array that is handed on may be filled. */
        if (!change && token_is(tokens, at - 1, "( , =") && token_is(tokens, at + 1, ", ) ; +") &&
            loop_text_look_up(text, name, &variable) && variable_is_array(&variable))
            change = CHANGE_UNKNOWN;
        if (!change || loop_text_declares_name(text, name))
            continue;
        /* Else it is a member, or a function. */
        if (loop_text_look_up(text, name, &variable)
                ? change == CHANGE_LIKELY || !is_in_memory(text, &variable)
                : change == CHANGE_LIKELY && is_method)
            suspect(search, name, at);
    }
}

static bool is_static_in(const struct source_callee *callee, const char *name)
{
    const struct source_tokens *tokens = callee->tokens;
    int at = tokens_find_variable(tokens, callee->whole, name);
    if (!tokens->is_fortran)
        return tokens_follow_word(tokens, at, "static");
    /* A first value saves it too. */
    return tokens_follow_word(tokens, at, "save") ||
           (tokens_follow_word(tokens, at, "::") && token_is(tokens, at + 1, "="));
}

static void search_callees(struct search *search)
{
    const struct loop_text *text = search->text;
    FOR_EACH_ITEM (const struct source_callee, callee, text->callees) {
        const struct source_tokens *tokens = callee->tokens;
        g_autoptr(GArray) assignments = source_assignments(tokens, callee->whole);
        FOR_EACH_ITEM (const struct assignment, assignment, assignments) {
            const char *name = token_text(tokens, assignment->root);
            if (!assignment_is_plain(assignment) || assignment->is_declaration)
                continue;
            /* A method's members are those of whichever object it is called for. */
            if (is_static_in(callee, name) ||
                (loop_text_look_up(text, name, &(struct variable){ 0 }) &&
                 loop_shares_with(text, callee, name)))
                suspect(search, name, text->loop.whole.first);
        }
    }
}

/* The first statement of the loop that is a name in capitals with arguments; or -1. */
static int find_macro_statement(const struct loop_text *text)
{
    const struct source_tokens *tokens = text->tokens;
    for (int at = text->loop.body; at < text->loop.whole.end; at++)
        if (token_is_name(tokens, at) && token_is(tokens, at - 1, "; { } ) else") &&
            token_is(tokens, at + 1, "(") && !strpbrk(token_text(tokens, at), G_CSET_a_2_z))
            return at;
    return -1;
}

static bool is_set_before_loop(const struct loop_text *text, const struct variable *variable)
{
    FOR_EACH_ITEM (const struct assignment, assignment, text->earlier_assignments)
        if (assignment_is_to(text->tokens, assignment, variable->name))
            return true;
    return dwarf_tag((Dwarf_Die *)&variable->die) == DW_TAG_formal_parameter ||
           g_strcmp0(variable->name, text->loop.counter) == 0;
}

/* A variable that has no value yet may be the scratch of a macro that cannot be read. */
static void search_unset(struct search *search)
{
    const struct loop_text *text = search->text;
    int at = find_macro_statement(text);
    FOR_EACH_ITEM (const struct variable, variable, text->around)
        if (at >= 0 && variable->is_automatic && variable->is_in_scope &&
            variable->inlining == text->home.inlining && variable->line <= text->home.frame.line &&
            !loop_text_declares(text, variable) && !is_set_before_loop(text, variable) &&
            !variable_has_known_place(text->sources->survey->profile, variable, &text->home.code))
            suspect(search, variable->name, at);
}

static bool is_assigned_later(const struct loop_text *text, const struct assignment *declaration)
{
    FOR_EACH_ITEM (const struct assignment, each, text->assignments)
        if (each > declaration &&
            assignment_is_to(text->tokens, each, token_text(text->tokens, declaration->root)))
            return true;
    return false;
}

static void suspect_element(struct search *search, struct token_range element)
{
    const struct source_tokens *tokens = search->text->tokens;
    element.first += token_is(tokens, element.first, "&");
    const char *name = token_text(tokens, element.first);
    if (token_is_name(tokens, element.first) && !loop_text_declares_name(search->text, name) &&
        loop_may_overlap(search->text, &(struct assignment){ element, element.first }))
        suspect(search, name, element.first);
}

/* Those that are written by a copy of memory, or through a reference. */
static void search_elements(struct search *search)
{
    const struct loop_text *text = search->text;
    const struct source_tokens *tokens = text->tokens;
    for (int at = text->loop.body; at < text->loop.whole.end; at++)
        if (token_is(tokens, at, "memcpy memmove") && token_is(tokens, at + 1, "("))
            suspect_element(search,
                            (struct token_range){ at + 2, tokens_seek(tokens, at + 2, ",") });
    FOR_EACH_ITEM (const struct assignment, each, text->assignments)
        if (each->is_declaration && token_is(tokens, each->root - 1, "&") &&
            is_assigned_later(text, each))
            suspect_element(search, assignment_value(tokens, each));
}

struct blind_spot loop_find_blind_spot(const struct loop_text *text, GHashTable *seen)
{
    struct search search = { text, seen };
    search_callees(&search);
    search_calls(&search);
    if (!text->tokens->is_fortran) {
        search_unset(&search);
        search_elements(&search);
    }
    return search.found;
}
