#include "shell/request/loop_overlaps.h"

enum {
    /* Of variables that are computed from one another. */
    MAX_DERIVATIONS = 6
};

static int64_t number_at(const struct source_tokens *tokens, int at, int64_t otherwise)
{
    gint64 number = otherwise;
    g_ascii_string_to_signed(token_text(tokens, at), 10, 0, G_MAXINT, &number, NULL);
    return number;
}

/* How the value of an expression goes from one iteration to the next. */
enum pace {
    PACE_STANDS,
    PACE_MOVES,
    /* As `i / 2`, which the compiler can tell is the same in two of them. */
    PACE_REPEATS,
};

/* NOLINTBEGIN(misc-no-recursion): MAX_DERIVATIONS bounds it. */
static enum pace pace_of(const struct loop_text *text, struct token_range range, int depth);

static enum pace pace_of_name(const struct loop_text *text, const char *name, int depth)
{
    if (g_strcmp0(name, text->loop.counter) == 0 || depth == MAX_DERIVATIONS)
        return PACE_MOVES;
    bool is_updated = false;
    FOR_EACH_ITEM (const struct assignment, each, text->assignments) {
        if (!assignment_is_plain(each) || !assignment_is_to(text->tokens, each, name))
            continue;
        if (!assignment_updates(text->tokens, each))
            return is_updated ? PACE_MOVES
                              : pace_of(text, assignment_value(text->tokens, each), depth + 1);
        is_updated = true;
    }
    /* The head of a loop that has no counter steps or binds what it likes. */
    struct token_range head = { text->loop.whole.first, text->loop.body };
    return is_updated ||
                   (!text->loop.counter && tokens_find_variable(text->tokens, head, name) >= 0)
               ? PACE_MOVES
               : PACE_STANDS;
}

static enum pace pace_of(const struct loop_text *text, struct token_range range, int depth)
{
    const struct source_tokens *tokens = text->tokens;
    enum pace worst = PACE_STANDS;
    for (int at = range.first; at < range.end; at++) {
        if (!token_is_name(tokens, at) || token_is(tokens, at - 1, tokens_connectors(tokens)))
            continue;
        enum pace pace = pace_of_name(text, token_text(tokens, at), depth);
        int sign = at + 1;
        while (token_is(tokens, sign, ")") &&
               !token_is_name(tokens, tokens_partner(tokens, sign) - 1))
            sign++;
        if (pace && sign < range.end && token_is(tokens, sign, "/ >> &") &&
            number_at(tokens, sign + 1, 0))
            pace = PACE_REPEATS;
        worst = MAX(worst, pace);
    }
    return worst;
}
/* NOLINTEND(misc-no-recursion) */

/* Of struct token_range: those of `[i][j]` or `(i,j)`, from its first bracket on; or that of `+ i`.
 */
static GArray *subscripts_at(const struct source_tokens *tokens, int open)
{
    GArray *subscripts = g_array_new(FALSE, FALSE, sizeof(struct token_range));
    if (token_is(tokens, open, "+ -") && !tokens->is_fortran) {
        struct token_range offset = { open + token_is(tokens, open, "+"),
                                      tokens_seek(tokens, open, ", ;") };
        g_array_append_val(subscripts, offset);
    }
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
    bool is_alone = range->end - range->first == 1;
    int64_t number = number_at(tokens, range->end - 1, -1);
    if ((!is_alone && !token_is(tokens, range->end - 2, "+ -")) || number < 0)
        return 0;
    range->end -= is_alone ? 1 : 2;
    return !is_alone && token_is(tokens, range->end, "-") ? -number : number;
}

/* What the counter is multiplied by: 0 if the range lacks it, and G_MAXINT if that is no number. */
static int64_t stride_in(const struct loop_text *text, struct token_range range)
{
    const struct source_tokens *tokens = text->tokens;
    int first = text->loop.counter ? tokens_find_variable(tokens, range, text->loop.counter) : -1;
    int64_t stride = first >= 0;
    for (int last = first; first >= range.first && last < range.end;) {
        int64_t factor = token_is(tokens, last + 1, "*")    ? number_at(tokens, last + 2, G_MAXINT)
                         : token_is(tokens, first - 1, "*") ? number_at(tokens, first - 2, G_MAXINT)
                                                            : 1;
        stride = MIN(stride * factor, G_MAXINT);
        last = tokens_seek(tokens, last + 1, ";");
        first = token_is(tokens, last, ")") ? tokens_partner(tokens, last) : -1;
    }
    return stride;
}

/* How far a pointer goes in each iteration; G_MAXINT if it stands, or the compiler cannot tell. */
static int64_t stride_of_pointer(const struct loop_text *text, const char *name)
{
    const struct source_tokens *tokens = text->tokens;
    g_autoptr(GArray) assignments = source_assignments(tokens, text->loop.whole);
    int64_t stride = 0;
    FOR_EACH_ITEM (const struct assignment, each, assignments) {
        if (!assignment_is_plain(each) || !assignment_is_to(tokens, each, name))
            continue;
        struct token_range value = assignment_value(tokens, each);
        if (assignment_updates(tokens, each))
            stride = ABS(assignment_step(tokens, each));
        else if (token_is(tokens, value.first, "&") || token_is(tokens, value.first + 1, "+"))
            stride = stride_in(text, value);
    }
    return stride ?: G_MAXINT;
}

/* Whether these two subscripts alone keep the iterations apart. */
static bool separate(const struct loop_text *text, struct token_range first,
                     struct token_range second, int64_t base_stride)
{
    const struct source_tokens *tokens = text->tokens;
    int64_t gap = take_constant(tokens, &first) - take_constant(tokens, &second);
    if (tokens_join(tokens, first) != tokens_join(tokens, second))
        return false;
    int64_t stride = stride_in(text, first);
    if (!stride && gap && loop_text_is_fixed(text, &(struct assignment){ .target = first }))
        stride = base_stride;
    return ABS(gap) < stride;
}

static bool may_meet(const struct loop_text *text, const GArray *written, const GArray *used,
                     int64_t base_stride)
{
    bool is_same = true;
    for (guint i = 0; i < MIN(written->len, used->len); i++) {
        struct token_range first = g_array_index(written, struct token_range, i);
        struct token_range second = g_array_index(used, struct token_range, i);
        if (separate(text, first, second, base_stride))
            return false;
        is_same &= tokens_join(text->tokens, first) == tokens_join(text->tokens, second);
    }
    return !is_same;
}

static bool is_used_otherwise(const struct loop_text *text, const struct assignment *assignment)
{
    const struct source_tokens *tokens = text->tokens;
    struct token_range array = { assignment->root, assignment->root };
    while (array.end < assignment->target.end && !token_is(tokens, array.end, "[ ( + -"))
        array.end++;
    const char *root = token_text(tokens, assignment->root);
    const char *name = tokens_join(tokens, array);
    g_autoptr(GArray) written = subscripts_at(tokens, array.end);
    if (!written->len && token_is(tokens, assignment->target.first, "*"))
        g_array_append_vals(written, &(struct token_range){ 0 }, 1);
    int64_t base_stride = stride_of_pointer(text, root);
    struct token_range rest = { text->loop.body, text->loop.whole.end };
    for (int at = 0; (at = tokens_find_variable(tokens, rest, root)) >= 0; rest.first = at + 1) {
        int open = at + array.end - array.first;
        g_autoptr(GArray) used = subscripts_at(tokens, open);
        if (!used->len && token_is(tokens, at - 1, "*") && !token_is_name(tokens, at - 2))
            g_array_append_vals(used, &(struct token_range){ 0 }, 1);
        if (tokens_join(tokens, (struct token_range){ at, open }) == name &&
            may_meet(text, written, used, base_stride))
            return true;
    }
    return false;
}

/* The `q` of `p = q + 1` or `p = &q[1]`, where the compiler can tell how far apart they are. */
static int find_base(const struct loop_text *text, const struct assignment *assignment)
{
    const struct source_tokens *tokens = text->tokens;
    struct token_range value = assignment_value(tokens, assignment);
    bool has_address = token_is(tokens, value.first, "&");
    int base = value.first + has_address;
    bool is_offset = assignment_is_plain(assignment) && token_is(tokens, assignment->sign, "=") &&
                     token_is_name(tokens, base) &&
                     token_is(tokens, base + 1, has_address ? "[" : "+ -");
    bool is_known = assignment->sign > text->loop.body ||
                    (number_at(tokens, base + 2, 0) && base + 3 + has_address == value.end);
    return is_offset && is_known ? base : -1;
}

static bool is_used_beside(const struct loop_text *text, const GArray *assignments,
                           const char *root)
{
    const struct source_tokens *tokens = text->tokens;
    FOR_EACH_ITEM (const struct assignment, each, assignments) {
        int base = find_base(text, each);
        int other = base < 0                               ? -1
                    : assignment_is_to(tokens, each, root) ? base
                    : token_is(tokens, base, root)         ? each->root
                                                           : -1;
        struct token_range rest = { text->loop.body, text->loop.whole.end };
        for (int at = 0; other >= 0 &&
                         (at = tokens_find_variable(tokens, rest, token_text(tokens, other))) >= 0;
             rest.first = at + 1)
            if (at != other && !token_is(tokens, at, root) &&
                (token_is(tokens, at - 1, "*") || token_is(tokens, at + 1, "[ ->")) &&
                !token_is(tokens, at - 1, "&"))
                return true;
    }
    return false;
}

/* By Fortran's `p => a(2:)`, also in an `associate`. */
static bool has_second_name(const struct loop_text *text, const char *root)
{
    const struct source_tokens *tokens = text->tokens;
    for (int at = text->before.first; at < text->loop.whole.end; at++)
        if (token_is(tokens, at, "=>") &&
            (token_is(tokens, at - 1, root) || token_is(tokens, at + 1, root)) &&
            loop_text_mentions(text, token_text(tokens, at - 1)) &&
            loop_text_mentions(text, token_text(tokens, at + 1)))
            return true;
    return false;
}

bool loop_may_overlap(const struct loop_text *text, const struct assignment *assignment)
{
    const char *root = token_text(text->tokens, assignment->root);
    const struct variable *variable = variables_named(text->around, root, text->home.inlining);
    if (variable && variable_has_parts(variable) && !variable->is_alias &&
        loop_text_declares(text, variable))
        return false;
    enum pace pace = pace_of(text, assignment->target, 0);
    return pace == PACE_REPEATS || (pace == PACE_STANDS && !loop_text_declares_name(text, root)) ||
           is_used_otherwise(text, assignment) || has_second_name(text, root) ||
           is_used_beside(text, text->earlier_assignments, root) ||
           is_used_beside(text, text->assignments, root);
}
