#include "shell/request/loop_overlaps.h"

/* Of struct token_range: those of `[i][j]` or `(i,j)`, from its first bracket on. */
static GArray *subscripts_at(const struct source_tokens *tokens, int open)
{
    GArray *subscripts = g_array_new(FALSE, FALSE, sizeof(struct token_range));
    for (int close = 0; token_is(tokens, open, "[ (") && (close = tokens_partner(tokens, open)) > 0;
         open = close + 1) {
        int first = open + 1;
        for (int at = first; at <= close; at++) {
            if (token_is(tokens, at, "[ ("))
                at = MAX(at, tokens_partner(tokens, at));
            else if (at == close || token_is(tokens, at, ",")) {
                g_array_append_vals(subscripts, &(struct token_range){ first, at }, 1);
                first = at + 1;
            }
        }
    }
    return subscripts;
}

/* Takes a closing `+ 1` or `- 1` off the range, or all of it if it is a number, and returns that.
 */
static int64_t take_constant(const struct source_tokens *tokens, struct token_range *range)
{
    gint64 number = 0;
    bool is_alone = range->end - range->first == 1;
    if ((!is_alone && !token_is(tokens, range->end - 2, "+ -")) ||
        !g_ascii_string_to_signed(token_text(tokens, range->end - 1), 10, 0, G_MAXINT, &number,
                                  NULL))
        return 0;
    range->end -= is_alone ? 1 : 2;
    return !is_alone && token_is(tokens, range->end, "-") ? -number : number;
}

/* Whether these two subscripts alone keep the iterations apart. */
static bool separate(const struct loop_text *text, struct token_range first,
                     struct token_range second)
{
    const struct source_tokens *tokens = text->tokens;
    bool has_same_constant = take_constant(tokens, &first) == take_constant(tokens, &second);
    bool is_fixed = loop_text_is_fixed(text, &(struct assignment){ .target = first });
    if (tokens_join(tokens, first) != tokens_join(tokens, second))
        return false;
    return has_same_constant
               ? text->loop.counter && tokens_find_variable(tokens, first, text->loop.counter) >= 0
               : is_fixed;
}

static bool may_meet(const struct loop_text *text, const GArray *written, const GArray *used)
{
    bool is_same = true;
    for (guint i = 0; i < MIN(written->len, used->len); i++) {
        struct token_range first = g_array_index(written, struct token_range, i);
        struct token_range second = g_array_index(used, struct token_range, i);
        if (separate(text, first, second))
            return false;
        is_same &= tokens_join(text->tokens, first) == tokens_join(text->tokens, second);
    }
    return !is_same;
}

bool loop_may_overlap(const struct loop_text *text, const struct assignment *assignment)
{
    const struct source_tokens *tokens = text->tokens;
    struct token_range array = { assignment->root, assignment->root };
    while (array.end < assignment->target.end && !token_is(tokens, array.end, "[ ("))
        array.end++;
    const char *root = token_text(tokens, assignment->root);
    const struct variable *variable = variables_named(text->around, root, text->home.inlining);
    if (array.end == assignment->target.end ||
        (variable && variable_is_array(variable) && loop_text_declares(text, variable)))
        return false;
    const char *name = tokens_join(tokens, array);
    g_autoptr(GArray) written = subscripts_at(tokens, array.end);
    struct token_range rest = text->loop.whole;
    for (int at = 0; (at = tokens_find_variable(tokens, rest, root)) >= 0; rest.first = at + 1) {
        int open = at + array.end - array.first;
        g_autoptr(GArray) used = subscripts_at(tokens, open);
        if (tokens_join(tokens, (struct token_range){ at, open }) == name &&
            may_meet(text, written, used))
            return true;
    }
    return false;
}
