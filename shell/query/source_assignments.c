#include "shell/query/source_assignments.h"

static const char *connectors(const struct source_tokens *tokens)
{
    return tokens->is_fortran ? "%" : ". -> ::";
}

static bool ends_operand(const struct source_tokens *tokens, int at)
{
    if (token_is(tokens, at, ")"))
        return !token_is(tokens, tokens_partner(tokens, at) - 1, "if for while where forall");
    return token_is_name(tokens, at) || token_is(tokens, at, "]");
}

/* The first token of the operand that ends before `end`, which is `end` if there is none. */
static int start_of_operand(const struct source_tokens *tokens, int end)
{
    int first = end;
    while (ends_operand(tokens, first - 1)) {
        if (!token_is_name(tokens, first - 1)) {
            first = tokens_partner(tokens, first - 1);
            continue;
        }
        if (!token_is(tokens, --first - 1, connectors(tokens)))
            break;
        first--;
    }
    return first < 0 ? end : first;
}

static int end_of_operand(const struct source_tokens *tokens, int first)
{
    int end = first;
    while (token_is(tokens, end, "*"))
        end++;
    end += token_is_name(tokens, end);
    while (true) {
        if (token_is(tokens, end, "( [") && tokens_partner(tokens, end) > 0)
            end = tokens_partner(tokens, end) + 1;
        else if (token_is(tokens, end, connectors(tokens)))
            end += 2;
        else
            return end;
    }
}

/* The range holds no `*` in front yet. */
static void take_prefix(const struct source_tokens *tokens, struct assignment *assignment)
{
    int first = assignment->target.first;
    while (token_is(tokens, first - 1, "* &"))
        first--;
    assignment->is_declaration =
        token_is_name(tokens, first - 1) || token_is(tokens, first - 1, ">");
    if (!assignment->is_declaration)
        assignment->target.first = first;
}

bool assignment_parse(const struct source_tokens *tokens, int sign, struct assignment *assignment)
{
    *assignment = (struct assignment){ .sign = sign, .root = -1 };
    bool is_step = token_is(tokens, sign, "++ --");
    if (is_step && !ends_operand(tokens, sign - 1)) {
        assignment->target = (struct token_range){ sign + 1, end_of_operand(tokens, sign + 1) };
    } else {
        int end = sign - token_is(tokens, sign - 1, "++ --");
        assignment->target = (struct token_range){ start_of_operand(tokens, end), end };
        if (!is_step && !tokens->is_fortran)
            take_prefix(tokens, assignment);
    }
    if (token_is(tokens, assignment->target.first, "(") &&
        tokens_partner(tokens, assignment->target.first) == assignment->target.end - 1)
        assignment->target =
            (struct token_range){ assignment->target.first + 1, assignment->target.end - 1 };
    for (int at = assignment->target.first; at < assignment->target.end; at++) {
        if (token_is_name(tokens, at)) {
            assignment->root = assignment->root < 0 ? at : assignment->root;
            assignment->member = at;
        } else if (assignment->root >= 0 && token_is(tokens, at, "( [")) {
            at = MAX(at, tokens_partner(tokens, at));
        }
    }
    /* Not `.field = 1` in an initialiser, nor Fortran's `integer :: n = 1`. */
    return assignment->root >= 0 && !token_is(tokens, assignment->target.first, ".") &&
           !token_is(tokens, assignment->target.first - 1, "::");
}

GArray *source_assignments(const struct source_tokens *tokens, struct token_range range)
{
    GArray *assignments = g_array_new(FALSE, FALSE, sizeof(struct assignment));
    const char *signs = tokens->is_fortran ? "= =>" : "= += -= *= /= %= &= |= ^= <<= >>= ++ --";
    for (int at = range.first; at < range.end; at++) {
        struct assignment assignment;
        /* There, `=` gives an argument by its keyword. */
        if (tokens->is_fortran && token_is(tokens, at, "("))
            at = MAX(at, tokens_partner(tokens, at));
        else if (token_is(tokens, at, signs) && assignment_parse(tokens, at, &assignment))
            g_array_append_val(assignments, assignment);
    }
    return assignments;
}

int64_t assignment_step(const struct source_tokens *tokens, const struct assignment *assignment)
{
    int sign = assignment->sign;
    if (!assignment_is_plain(assignment))
        return 0;
    if (token_is(tokens, sign, "++ --"))
        return token_is(tokens, sign, "++") ? 1 : -1;
    if (token_is(tokens, sign, "=") &&
        g_str_equal(token_text(tokens, sign + 1), token_text(tokens, assignment->root)))
        sign += 2;
    gint64 amount = 0;
    if (!token_is(tokens, sign, "+ - += -=") || !token_is(tokens, sign + 2, "; , )") ||
        !g_ascii_string_to_signed(token_text(tokens, sign + 1), 10, 1, G_MAXINT, &amount, NULL))
        return 0;
    return token_is(tokens, sign, "+ +=") ? amount : -amount;
}

bool assignment_updates(const struct source_tokens *tokens, const struct assignment *assignment)
{
    return !token_is(tokens, assignment->sign, "= =>") ||
           tokens_find_variable(tokens, assignment_value(tokens, assignment),
                                token_text(tokens, assignment->root)) >= 0;
}
