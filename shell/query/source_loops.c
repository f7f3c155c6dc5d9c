#include "shell/query/source_loops.h"

#include "shell/base/arrays.h"

enum {
    MAX_NESTING = 200
};

/* The token after the statement of C that begins at `at`. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it. */
static int skip_statement(const struct source_tokens *tokens, int at, int depth)
{
    if (token_is(tokens, at, "{"))
        return MAX(at, tokens_partner(tokens, at)) + 1;
    if (depth == MAX_NESTING || !token_is(tokens, at, "for while if switch do"))
        return tokens_seek(tokens, at, ";") + 1;
    if (token_is(tokens, at, "do"))
        return tokens_seek(tokens, skip_statement(tokens, at + 1, depth + 1), ";") + 1;
    int head = at + 1 + token_is(tokens, at + 1, "constexpr");
    int body = token_is(tokens, head, "(") ? MAX(head, tokens_partner(tokens, head)) + 1
                                           : tokens_seek(tokens, head, "{");
    int end = skip_statement(tokens, body, depth + 1);
    return token_is(tokens, at, "if") && token_is(tokens, end, "else")
               ? skip_statement(tokens, end + 1, depth + 1)
               : end;
}

static bool is_alone(const struct source_tokens *tokens, struct token_range range, const char *name)
{
    return range.end - range.first == 1 && g_str_equal(token_text(tokens, range.first), name);
}

/* `i < n` or `n > i`. With `!=`, OpenMP wants steps of one. */
static bool is_bound(const struct source_tokens *tokens, struct token_range test, const char *name,
                     bool steps_by_one)
{
    int sign = tokens_seek(tokens, test.first, steps_by_one ? "; < <= > >= !=" : "; < <= > >=");
    struct token_range left = { test.first, sign };
    struct token_range right = { sign + 1, test.end };
    if (sign >= test.end || tokens_seek(tokens, test.first, "; && || , ? & | ^ ==") != test.end)
        return false;
    return is_alone(tokens, left, name)
               ? tokens_find_variable(tokens, right, name) < 0
               : is_alone(tokens, right, name) && tokens_find_variable(tokens, left, name) < 0;
}

/* `i++`, `i -= n` or `i = i + n` */
static bool is_increment(const struct source_tokens *tokens, const struct assignment *step, int end)
{
    const char *name = token_text(tokens, step->root);
    int sign = step->sign;
    if (token_is(tokens, sign, "=") && g_str_equal(token_text(tokens, sign + 1), name))
        sign += 2;
    return assignment_is_plain(step) &&
           (token_is(tokens, sign, "++ --") ||
            (token_is(tokens, sign, "+= -= + -") &&
             tokens_find_variable(tokens, (struct token_range){ sign, end }, name) < 0));
}

static const char *counter_of_for(const struct source_tokens *tokens, int open, int close)
{
    int first = tokens_seek(tokens, open + 1, ";");
    int colon = tokens_seek(tokens, open + 1, ":");
    if (first == close)
        return colon < close ? token_text(tokens, colon - 1) : NULL;
    int second = tokens_seek(tokens, first + 1, ";");
    g_autoptr(GArray) starts = source_assignments(tokens, (struct token_range){ open, first });
    g_autoptr(GArray) steps = source_assignments(tokens, (struct token_range){ second, close });
    if (starts->len != 1 || steps->len != 1 || tokens_seek(tokens, second + 1, ",") != close)
        return NULL;
    const struct assignment *start = &g_array_index(starts, struct assignment, 0);
    const struct assignment *step = &g_array_index(steps, struct assignment, 0);
    const char *name = token_text(tokens, start->root);
    bool is_counted = is_alone(tokens, start->target, name) &&
                      is_alone(tokens, step->target, name) && is_increment(tokens, step, close) &&
                      is_bound(tokens, (struct token_range){ first + 1, second }, name,
                               ABS(assignment_step(tokens, step)) == 1);
    return is_counted ? name : NULL;
}

/* `for x in xs { … }`. The brackets of C's have a `;` or a `:`. */
static bool parse_rust_loop(const struct source_tokens *tokens, int at, struct source_loop *loop)
{
    int in = token_is(tokens, at, "for") ? tokens_seek(tokens, at + 1, "in ; {") : at;
    if (!token_is(tokens, in, "in") || (token_is(tokens, at + 1, "(") &&
                                        !token_is(tokens, tokens_seek(tokens, at + 2, "; :"), ")")))
        return false;
    int body = tokens_seek(tokens, in, "{");
    *loop = (struct source_loop){ { at, MAX(body, tokens_partner(tokens, body)) + 1 },
                                  body,
                                  in == at + 2 && !token_is(tokens, at + 1, "_")
                                      ? token_text(tokens, at + 1)
                                      : NULL };
    return true;
}

static bool parse_c_loop(const struct source_tokens *tokens, int at, struct source_loop *loop)
{
    if (!token_is(tokens, at, "for while do"))
        return false;
    *loop = (struct source_loop){ { at, skip_statement(tokens, at, 0) }, at + 1 };
    if (token_is(tokens, at, "do") || !token_is(tokens, at + 1, "("))
        return true;
    loop->body = MAX(at, tokens_partner(tokens, at + 1)) + 1;
    if (token_is(tokens, at, "for"))
        loop->counter = counter_of_for(tokens, at + 1, loop->body - 1);
    /* The `while` that ends a `do` is no loop of its own. */
    return !token_is(tokens, at, "while") || !token_is(tokens, at - 1, "}") ||
           !token_is(tokens, tokens_partner(tokens, at - 1) - 1, "do");
}

static bool is_label(const struct source_tokens *tokens, int at)
{
    return g_ascii_isdigit(*token_text(tokens, at));
}

static bool begins_do(const struct source_tokens *tokens, int at)
{
    return token_is(tokens, at, "do") && !token_is(tokens, at + 1, "= (") &&
           (token_is(tokens, at - 1, "; :") || is_label(tokens, at - 1));
}

/* `do 10 i = 1, n` ends with the statement of that label, which it may share with others. */
static int end_of_do(const struct source_tokens *tokens, int first)
{
    int depth = 0;
    int at = first;
    for (; token_line(tokens, at); at++) {
        bool is_first = token_is(tokens, at - 1, ";");
        if (is_label(tokens, first + 1)) {
            if (is_first && g_str_equal(token_text(tokens, at), token_text(tokens, first + 1)))
                break;
            continue;
        }
        depth += begins_do(tokens, at) && !is_label(tokens, at + 1);
        depth -= is_first && (token_is(tokens, at, "enddo") ||
                              (token_is(tokens, at, "end") && token_is(tokens, at + 1, "do")));
        if (!depth)
            break;
    }
    return tokens_seek(tokens, at, ";") + 1;
}

static bool parse_fortran_loop(const struct source_tokens *tokens, int at, struct source_loop *loop)
{
    if (!begins_do(tokens, at))
        return false;
    int name = at + 1 + is_label(tokens, at + 1);
    name += token_is(tokens, name, ",");
    *loop =
        (struct source_loop){ { at, end_of_do(tokens, at) },
                              tokens_seek(tokens, at, ";") + 1,
                              token_is(tokens, name + 1, "=") ? token_text(tokens, name) : NULL };
    return true;
}

static bool parse_loop(const struct source_tokens *tokens, int at, struct source_loop *loop)
{
    return tokens->is_fortran ? parse_fortran_loop(tokens, at, loop)
                              : parse_rust_loop(tokens, at, loop) || parse_c_loop(tokens, at, loop);
}

GArray *source_loops_on_line(const struct source_tokens *tokens, int line)
{
    GArray *loops = g_array_new(FALSE, FALSE, sizeof(struct source_loop));
    struct token_range range = tokens_on_line(tokens, line);
    for (int at = range.first; at < range.end; at++) {
        struct source_loop loop;
        if (parse_loop(tokens, at, &loop))
            g_array_append_val(loops, loop);
    }
    return loops;
}

/* `at` is the label after a `goto`, or the name after an `exit` or a `cycle`. */
static bool has_label(const struct source_tokens *tokens, struct token_range range, int at)
{
    for (int next = range.first; next < range.end; next++)
        if (g_str_equal(token_text(tokens, next), token_text(tokens, at)) &&
            token_is(tokens, next - 1, "; { }") &&
            (is_label(tokens, next) || token_is(tokens, next + 1, ":")))
            return true;
    return false;
}

static bool leaves_fortran_loop(const struct source_tokens *tokens, const struct source_loop *loop,
                                int at, bool is_nested)
{
    if (!token_is(tokens, at - 1, "; ) go") || token_is(tokens, at + 1, "= ( %"))
        return false;
    if (token_is(tokens, at, "exit cycle") && token_is(tokens, at + 1, ";"))
        return !is_nested && token_is(tokens, at, "exit");
    if (token_is(tokens, at, "cycle") && token_is(tokens, loop->whole.first - 1, ":") &&
        g_str_equal(token_text(tokens, loop->whole.first - 2), token_text(tokens, at + 1)))
        return false;
    return token_is(tokens, at, "return") ||
           (token_is(tokens, at, "exit cycle goto to") && !has_label(tokens, loop->whole, at + 1));
}

/* The body of a lambda, whose `return` leaves only that. */
static bool begins_lambda(const struct source_tokens *tokens, int at)
{
    return token_is(tokens, at, "[") && token_is(tokens, at - 1, "( , =");
}

int source_loop_find_exit(const struct source_tokens *tokens, const struct source_loop *loop)
{
    /* Up to here, a plain `break` or `exit` is another statement's. */
    int nested_end = 0;
    for (int at = loop->body; at < loop->whole.end; at++) {
        struct source_loop inner;
        if (at >= nested_end && parse_loop(tokens, at, &inner))
            nested_end = inner.whole.end;
        if (tokens->is_fortran) {
            if (leaves_fortran_loop(tokens, loop, at, at < nested_end))
                return at;
        } else if (at >= nested_end && token_is(tokens, at, "switch")) {
            nested_end = skip_statement(tokens, at, 0);
        } else if (begins_lambda(tokens, at)) {
            at = MAX(at, tokens_partner(tokens, tokens_seek(tokens, at, "{ ;")));
        } else if (token_is(tokens, at, "return co_return throw") ||
                   (token_is(tokens, at, "break") && at >= nested_end) ||
                   (token_is(tokens, at, "goto") && !has_label(tokens, loop->whole, at + 1))) {
            return at;
        }
    }
    return -1;
}

/* Where the statement at `at` ends, if it holds others or a choice. Else `at`. */
static int skip_compound(const struct source_tokens *tokens, int at)
{
    struct source_loop inner;
    if (parse_loop(tokens, at, &inner))
        return inner.whole.end;
    if (!tokens->is_fortran)
        return token_is(tokens, at, "if switch") ? skip_statement(tokens, at, 0)
               : token_is(tokens, at, "? && ||") ? tokens_seek(tokens, at, ";")
                                                 : at;
    int end = at;
    bool is_choice = token_is(tokens, at, "if select") && !token_is(tokens, at - 1, "end else");
    for (int depth = 0; is_choice && token_line(tokens, end);) {
        int first = end;
        end = tokens_seek(tokens, first, ";") + 1;
        depth += token_is(tokens, first, "select") ||
                 (token_is(tokens, end - 2, "then") && !token_is(tokens, first, "else elseif"));
        depth -= token_is(tokens, first, "endif endselect") ||
                 (token_is(tokens, first, "end") && token_is(tokens, first + 1, "if select"));
        if (depth <= 0)
            break;
    }
    return end;
}

/* The start of a loop's counter comes before its first test. */
static bool starts_counter(const struct source_tokens *tokens, int keyword, int at)
{
    return token_is(tokens, keyword, tokens->is_fortran ? "do" : "for") &&
           tokens_seek(tokens, keyword + 2, ";") > at;
}

bool source_loop_always_reaches(const struct source_tokens *tokens, const struct source_loop *loop,
                                int at)
{
    for (int next = loop->body; next < at; next++)
        if (token_is(tokens, next, tokens->is_fortran ? "cycle goto go" : "continue goto"))
            return false;
    int next = loop->body;
    while (next < at) {
        int end = skip_compound(tokens, next);
        if (end > at && starts_counter(tokens, next, at))
            return true;
        next = MAX(end, next + 1);
    }
    return next == at;
}

int source_loop_end_of_branch(const struct source_tokens *tokens, const struct source_loop *loop,
                              int at)
{
    int end = loop->whole.end;
    for (int next = loop->body; next < at; next++) {
        int inner_end = skip_compound(tokens, next);
        if (inner_end <= at)
            next = MAX(next, inner_end - 1);
        else if (!starts_counter(tokens, next, at))
            end = MIN(end, inner_end);
    }
    int first = at + 1;
    struct source_loop own;
    /* The rest of a loop that it starts is part of the branch. */
    if (parse_loop(tokens, at - (tokens->is_fortran ? 1 + is_label(tokens, at - 1) : 2), &own) &&
        starts_counter(tokens, own.whole.first, at))
        first = own.whole.end;
    for (int next = first; next < end; next = MAX(skip_compound(tokens, next), next + 1)) {
        if (token_is(tokens, next, "else elseif case default }") ||
            (token_is(tokens, next - 1, ";") && tokens->is_fortran &&
             token_is(tokens, next, "end endif enddo")))
            return next;
        if (token_is(tokens, next, "{"))
            next = MAX(next, tokens_partner(tokens, next));
    }
    return MAX(end, at + 1);
}

bool source_loop_sets_both_ways(const struct source_tokens *tokens, const struct source_loop *loop,
                                int at, int *choice)
{
    int middle = source_loop_end_of_branch(tokens, loop, at);
    middle += token_is(tokens, middle, "}");
    if (!token_is(tokens, middle, "else") || token_is(tokens, middle + 1, "if"))
        return false;
    for (*choice = at; *choice >= loop->body; --*choice)
        if (skip_compound(tokens, *choice) > at)
            break;
    struct source_loop other = { { middle + 1, skip_compound(tokens, *choice) }, middle + 1 };
    int use = tokens_find_variable(tokens, other.whole, token_text(tokens, at));
    struct assignment assignment;
    /* After `else if`, an earlier branch may have been taken. */
    return token_is(tokens, *choice, "if") && !token_is(tokens, *choice - 1, "else") &&
           tokens_seek(tokens, *choice, "else elseif") > at && use >= 0 &&
           token_is(tokens, use + 1, "=") && assignment_parse(tokens, use + 1, &assignment) &&
           assignment_is_plain(&assignment) && !assignment_updates(tokens, &assignment) &&
           source_loop_always_reaches(tokens, &other, use);
}
