#include "shell/request/loop_text.h"

#include "shell/profile/locals.h"

#include <inttypes.h>

enum {
    MAX_LINES_UP = 1000
};

static void consider(struct loop_text *text, const struct source_loop *loop, bool is_certain)
{
    if (text->is_certain || (text->is_found && !is_certain))
        return;
    text->is_found = true;
    text->is_certain = is_certain;
    text->loop = *loop;
}

/* An optimised loop may have only the lines of its body. */
static void find_loop(struct loop_text *text, const char *counter, int lowest_line)
{
    const struct source_frame *frame = &text->home.frame;
    int first = frame->scope && frame->scope->line ? frame->scope->line : frame->line;
    int own = frame->line;
    for (int line = own; line >= MAX(first, own - MAX_LINES_UP); line--) {
        g_autoptr(GArray) loops = source_loops_on_line(text->tokens, line);
        FOR_EACH_ITEM (const struct source_loop, loop, loops)
            if (token_line(text->tokens, loop->whole.end - 1) >= own)
                consider(text, loop,
                         ((line == own || line == lowest_line) && loops->len == 1) ||
                             (counter && g_strcmp0(loop->counter, counter) == 0));
    }
    if (text->is_certain)
        text->home.frame.line = token_line(text->tokens, text->loop.whole.first);
}

void loop_text_init(struct loop_text *text, struct dep_sources *sources,
                    const struct source_spot *home, const char *counter, int lowest_line)
{
    *text = (struct loop_text){ sources, *home, dep_sources_tokens(sources, home) };
    find_loop(text, counter, lowest_line);
    bool is_optimised = locals_are_optimised(sources->survey->profile, home->code.function);
    /* In unoptimised code that is a loop of a macro's, or of an assignment to a whole array. */
    if (!text->is_certain && !is_optimised)
        *text = (struct loop_text){ sources, *home, text->tokens };
    struct token_range body = { text->loop.body, text->loop.whole.end };
    text->assignments = source_assignments(text->tokens, body);
    if (home->frame.scope && text->is_found)
        text->before =
            (struct token_range){ tokens_on_line(text->tokens, home->frame.scope->line).first,
                                  text->loop.whole.first };
    text->earlier_assignments = source_assignments(text->tokens, text->before);
    text->files = is_optimised ? dep_sources_unit(sources, home) : g_ptr_array_new();
    if (!is_optimised)
        g_ptr_array_add(text->files, (void *)text->tokens);
    text->callees = g_array_new(FALSE, FALSE, sizeof(struct source_callee));
    source_callees_add(text->callees, text->files, text->tokens, body);
    text->around = variables_around(sources->survey->profile, &home->code);
}

void loop_text_clear(struct loop_text *text)
{
    g_array_unref(text->assignments);
    g_array_unref(text->earlier_assignments);
    g_ptr_array_unref(text->files);
    g_array_unref(text->callees);
    g_array_unref(text->around);
}

static int first_line(const struct loop_text *text)
{
    return text->is_found ? token_line(text->tokens, text->loop.whole.first)
                          : text->home.frame.line;
}

static int last_line(const struct loop_text *text)
{
    return text->is_found ? token_line(text->tokens, text->loop.whole.end - 1) : G_MAXINT;
}

bool loop_text_has_line(const struct loop_text *text, const struct source_frame *frame)
{
    return frame->scope == text->home.frame.scope && frame->line >= first_line(text) &&
           frame->line <= last_line(text);
}

bool loop_text_mentions(const struct loop_text *text, const char *name)
{
    return tokens_find_variable(text->tokens, text->loop.whole, name) >= 0;
}

bool loop_text_declares(const struct loop_text *text, const struct variable *variable)
{
    int line = first_line(text);
    if (!variable->is_automatic || variable->inlining != text->home.inlining)
        return variable->is_automatic && variable->inlining > text->home.inlining;
    struct token_range before = { tokens_on_line(text->tokens, line).first,
                                  text->loop.whole.first };
    /* Without a declaration, Fortran has it where it is first used. */
    if (variables_language(text->sources->survey->profile, &text->home.code) == LANGUAGE_FORTRAN) {
        int block = tokens_find_variable(text->tokens, text->loop.whole, "block");
        return block >= 0 && token_is(text->tokens, block + 1, ";") && variable->line > line;
    }
    return variable->line >= line && variable->line <= last_line(text) &&
           (variable->line > line ||
            tokens_find_variable(text->tokens, before, variable->name) < 0);
}

bool loop_text_look_up(const struct loop_text *text, const char *name, struct variable *variable)
{
    FOR_EACH_ITEM (const struct variable, each, text->around)
        if (each->inlining == text->home.inlining && each->is_in_scope &&
            g_str_equal(each->name, name) && !loop_text_declares(text, each)) {
            *variable = *each;
            return true;
        }
    return variables_find_static(text->sources->survey->profile, &text->home.code, name, variable);
}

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

static bool is_assigned(const struct loop_text *text, const char *name)
{
    FOR_EACH_ITEM (const struct assignment, assignment, text->assignments)
        if (assignment_is_plain(assignment) && assignment_is_to(text->tokens, assignment, name))
            return true;
    return false;
}

bool loop_text_changes_counter(const struct loop_text *text)
{
    const char *counter = text->loop.counter;
    /* That of a loop over a container is an element. */
    if (token_is(text->tokens, next_use(text, text->loop.whole.first, counter) + 1, ":"))
        return false;
    FOR_EACH_ITEM (const struct assignment, assignment, text->assignments)
        if (assignment_is_plain(assignment) && assignment_is_to(text->tokens, assignment, counter))
            return !assignment->is_declaration;
    return false;
}

bool loop_text_declares_name(const struct loop_text *text, const char *name)
{
    int first = next_use(text, text->loop.whole.first, name);
    if (tokens_follow_word(text->tokens, first, "static"))
        return false;
    FOR_EACH_ITEM (const struct variable, each, text->around)
        if (each->inlining == text->home.inlining && g_str_equal(each->name, name) &&
            loop_text_declares(text, each) && each->line <= token_line(text->tokens, first))
            return true;
    return !text->tokens->is_fortran && token_is_name(text->tokens, first - 1);
}

bool loop_text_may_list(const struct loop_text *text, const char *name)
{
    const struct source_tokens *tokens = text->tokens;
    struct variable variable;
    if (tokens_follow_word(tokens, next_use(text, text->loop.whole.first, name), "static"))
        return false;
    if (loop_text_look_up(text, name, &variable) && variable.is_automatic)
        return true;
    for (guint i = 0; i < text->files->len; i++) {
        tokens = text->files->pdata[i];
        struct token_range rest = { 0, (int)tokens->all->len };
        for (int at = 0; (at = tokens_find_variable(tokens, rest, name)) >= 0; rest.first = at + 1)
            if (tokens_follow_word(tokens, at, "thread_local _Thread_local __thread"))
                return false;
    }
    return true;
}

const char *loop_text_step(const struct loop_text *text, const char *name)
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
            !token_is(tokens, sign + 2, ";") || is_assigned(text, stride) ||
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

enum use loop_text_use(const struct loop_text *text, const char *name)
{
    if (!is_assigned(text, name) || loop_text_declares_name(text, name))
        return USE_NONE;
    if (is_flag(text, name, true) || is_only_joined_by(text, name, "||"))
        return USE_ANY;
    if (is_flag(text, name, false) || is_only_joined_by(text, name, "&&"))
        return USE_ALL;
    int first = next_use(text, text->loop.whole.first, name);
    const struct assignment *assignment = assignment_at(text->assignments, first);
    if (!assignment || assignment_updates(text->tokens, assignment))
        return loop_text_step(text, name)   ? USE_STEPPED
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

bool loop_text_is_read_later(const struct loop_text *text, const char *name)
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

bool loop_text_is_fixed(const struct loop_text *text, const struct assignment *assignment)
{
    for (int at = assignment->target.first; at < assignment->target.end; at++) {
        const char *name = token_text(text->tokens, at);
        if (token_is_name(text->tokens, at) && !token_is(text->tokens, at - 1, ". -> %") &&
            (g_strcmp0(name, text->loop.counter) == 0 || is_assigned(text, name) ||
             loop_text_declares_name(text, name)))
            return false;
    }
    return true;
}
