#include "shell/request/loop_text.h"

#include "shell/profile/locals.h"
#include "shell/query/merged_verdicts.h"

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
    bool needs_headers = is_optimised && !verdicts_are_guesses(sources->survey->profile);
    text->files = needs_headers ? dep_sources_unit(sources, home) : g_ptr_array_new();
    if (!needs_headers)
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

bool loop_text_assigns(const struct loop_text *text, const char *name)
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
    if (token_is(text->tokens, tokens_find_variable(text->tokens, text->loop.whole, counter) + 1,
                 ":"))
        return false;
    FOR_EACH_ITEM (const struct assignment, assignment, text->assignments)
        if (assignment_is_plain(assignment) && assignment_is_to(text->tokens, assignment, counter))
            return !assignment->is_declaration;
    return false;
}

bool loop_text_declares_name(const struct loop_text *text, const char *name)
{
    int first = tokens_find_variable(text->tokens, text->loop.whole, name);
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
    if (tokens_follow_word(tokens, tokens_find_variable(text->tokens, text->loop.whole, name),
                           "static"))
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

bool loop_text_is_fixed(const struct loop_text *text, const struct assignment *assignment)
{
    for (int at = assignment->target.first; at < assignment->target.end; at++) {
        const char *name = token_text(text->tokens, at);
        if (token_is_name(text->tokens, at) && !token_is(text->tokens, at - 1, ". -> %") &&
            (g_strcmp0(name, text->loop.counter) == 0 || loop_text_assigns(text, name) ||
             loop_text_declares_name(text, name)))
            return false;
    }
    return true;
}
