#include "shell/request/loop_uses.h"

#include <inttypes.h>

static int next_use(const struct loop_text *text, int from, const char *name)
{
    return tokens_find_variable(text->tokens, (struct token_range){ from, text->loop.whole.end },
                                name);
}

/* The one that assigns to the plain variable at that token, or NULL. */
static const struct assignment *assignment_at(const GArray *assignments, int at)
{
    FOR_EACH_ITEM (const struct assignment, assignment, assignments)
        if (assignment->root == at && assignment_is_plain(assignment))
            return assignment;
    return NULL;
}

const char *loop_step_of(const struct loop_text *text, const char *name)
{
    const struct source_tokens *tokens = text->tokens;
    int64_t sum = 0;
    const char *stride = NULL;
    FOR_EACH_ITEM (const struct assignment, assignment, text->assignments) {
        if (!assignment_is_plain(assignment) || !assignment_is_to(tokens, assignment, name))
            continue;
        if (stride || !source_loop_always_reaches(tokens, &text->loop, assignment->root))
            return NULL;
        int64_t step = assignment_step(tokens, assignment);
        sum += step;
        if (step)
            continue;
        int sign = assignment->sign;
        if (token_is(tokens, sign, "=") && g_str_equal(token_text(tokens, sign + 1), name))
            sign += 2;
        stride = token_text(tokens, sign + 1);
        if (!token_is(tokens, sign, "+ +=") || !token_is_name(tokens, sign + 1) ||
            !token_is(tokens, sign + 2, ";") || loop_text_assigns(text, stride) ||
            loop_text_declares_name(text, stride) || g_strcmp0(stride, text->loop.counter) == 0)
            return NULL;
    }
    g_autofree char *number = g_strdup_printf("%" PRId64, sum);
    return !sum == !stride ? NULL : g_intern_string(stride ?: number);
}

static bool is_only_summed(const struct loop_text *text, const char *name)
{
    const struct source_tokens *tokens = text->tokens;
    for (int at = next_use(text, text->loop.whole.first, name); at >= 0;
         at = next_use(text, at + 1, name)) {
        const struct assignment *assignment = assignment_at(text->assignments, at);
        if (!assignment || !token_is(tokens, MIN(at, assignment->sign) - 1, "; { } ) else"))
            return false;
        if (token_is(tokens, at + 1, "=") && g_str_equal(token_text(tokens, at + 2), name) &&
            token_is(tokens, at + 3, "+ -") && tokens->is_fortran)
            at += 2;
        else if (!token_is(tokens, assignment->sign, "+= -= ++ --"))
            return false;
    }
    return true;
}

static bool is_written(const struct loop_text *text, const char *name)
{
    FOR_EACH_ITEM (const struct assignment, assignment, text->assignments)
        if (assignment_is_to(text->tokens, assignment, name))
            return !assignment->is_declaration;
    return false;
}

/* The run has not seen all that a test does which was cut short, so it may not call, assign, or
 * read what another iteration could have written. */
static bool is_only_joined_by(const struct loop_text *text, const char *name, const char *sign)
{
    const struct source_tokens *tokens = text->tokens;
    for (int at = next_use(text, text->loop.whole.first, name); at >= 0;
         at = next_use(text, at + 3, name)) {
        int end =
            tokens_seek(tokens, at + 3, token_is(tokens, at + 3, "&&") ? "; , ? ||" : "; , ?");
        g_autoptr(GArray) inner = source_assignments(tokens, (struct token_range){ at + 3, end });
        if (!assignment_at(text->assignments, at) || !token_is(tokens, at - 1, "; { } ) else") ||
            !token_is(tokens, at + 1, "=") || !token_is(tokens, at + 2, name) ||
            !token_is(tokens, at + 3, sign) || !token_is(tokens, end, ";") || inner->len)
            return false;
        for (int each = at + 3; each < end; each++)
            if (token_is_name(tokens, each) &&
                (token_is(tokens, each + 1, "(") || is_written(text, token_text(tokens, each))))
                return false;
    }
    return true;
}

/* 1 or 0 if the assignment is of that constant, or its like among the logicals; else -1. */
static int truth_of(const struct source_tokens *tokens, const struct assignment *assignment)
{
    const char *value = tokens_join(tokens, assignment_value(tokens, assignment));
    bool is_true = g_strv_contains(
        (const char *[]){ "true", ".true.", tokens->is_fortran ? NULL : "1", NULL }, value);
    bool is_false = g_strv_contains(
        (const char *[]){ "false", ".false.", tokens->is_fortran ? NULL : "0", NULL }, value);
    return token_is(tokens, assignment->sign, "=") && is_true != is_false ? is_true : -1;
}

/* Whether it is set to the opposite just before the loop, which only sets it to `truth`. */
static bool is_flag(const struct loop_text *text, const char *name, int truth)
{
    const struct source_tokens *tokens = text->tokens;
    const struct assignment *last = NULL;
    FOR_EACH_ITEM (const struct assignment, each, text->earlier_assignments)
        last = assignment_is_to(tokens, each, name) ? each : last;
    if (!last || !assignment_is_plain(last) || truth_of(tokens, last) != !truth)
        return false;
    for (int at = next_use(text, last->sign, name); at >= 0; at = next_use(text, at + 1, name)) {
        const struct assignment *each = assignment_at(text->assignments, at);
        if (!each || truth_of(tokens, each) != truth ||
            source_loop_always_reaches(tokens, &text->loop, at))
            return false;
    }
    return true;
}

enum use loop_use_of(const struct loop_text *text, const char *name)
{
    if (!loop_text_assigns(text, name) || loop_text_declares_name(text, name))
        return USE_NONE;
    if (is_flag(text, name, true) || is_only_joined_by(text, name, "||"))
        return USE_ANY;
    if (is_flag(text, name, false) || is_only_joined_by(text, name, "&&"))
        return USE_ALL;
    int first = next_use(text, text->loop.whole.first, name);
    const struct assignment *assignment = assignment_at(text->assignments, first);
    if (!assignment || assignment_updates(text->tokens, assignment))
        return loop_step_of(text, name)     ? USE_STEPPED
               : is_only_summed(text, name) ? USE_SUMMED
                                            : USE_OTHER;
    if (source_loop_always_reaches(text->tokens, &text->loop, first))
        return USE_ALWAYS_SET;
    /* Each later use must follow an assignment in its own branch, or in one around that. */
    for (int at = first; at >= 0;
         at = next_use(text, source_loop_end_of_branch(text->tokens, &text->loop, at), name)) {
        assignment = assignment_at(text->assignments, at);
        if (!assignment || assignment_updates(text->tokens, assignment))
            return USE_MAYBE_SET;
        int choice = 0;
        if (source_loop_sets_both_ways(text->tokens, &text->loop, at, &choice) &&
            source_loop_always_reaches(text->tokens, &text->loop, choice))
            return at == first ? USE_ALWAYS_SET : USE_SET;
    }
    return USE_SET;
}

/* Where the variable's block or procedure ends. */
static int end_of_scope(const struct loop_text *text, const struct variable *variable)
{
    const struct source_tokens *tokens = text->tokens;
    int at = text->loop.whole.end;
    for (; token_line(tokens, at); at++) {
        bool is_end = tokens->is_fortran
                          ? token_is(tokens, at - 1, ";") && token_is(tokens, at, "end") &&
                                token_is(tokens, at + 1, "; subroutine function program")
                          : token_is(tokens, at, "}") &&
                                token_line(tokens, tokens_partner(tokens, at)) < variable->line;
        if (is_end)
            break;
    }
    return at;
}

/* Whether some use in the range does not follow a fresh assignment in its own branch. */
static bool reads_before_setting(const struct loop_text *text, struct token_range range,
                                 const char *name)
{
    const struct source_tokens *tokens = text->tokens;
    const struct source_loop stretch = { range, range.first };
    g_autoptr(GArray) assignments = source_assignments(tokens, range);
    for (int at = 0; (at = tokens_find_variable(tokens, range, name)) >= 0;) {
        const struct assignment *assignment = assignment_at(assignments, at);
        if (!assignment || assignment_updates(tokens, assignment))
            return true;
        range.first = source_loop_end_of_branch(tokens, &stretch, at);
    }
    return false;
}

bool loop_is_read_later(const struct loop_text *text, const char *name)
{
    struct variable variable;
    if (!loop_text_look_up(text, name, &variable) || !variable.is_automatic || variable.is_alias)
        return true;
    const struct token_range *whole = &text->loop.whole;
    /* A loop around this one comes back to what stands before it. */
    for (int line = MAX(variable.line, 1); line <= text->home.frame.line; line++) {
        g_autoptr(GArray) loops = source_loops_on_line(text->tokens, line);
        FOR_EACH_ITEM (const struct source_loop, outer, loops)
            if (outer->whole.first < whole->first && outer->whole.end >= whole->end &&
                reads_before_setting(text, (struct token_range){ outer->whole.first, whole->first },
                                     name))
                return true;
    }
    return reads_before_setting(
        text, (struct token_range){ whole->end, end_of_scope(text, &variable) }, name);
}
