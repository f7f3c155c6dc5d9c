#include "core/base/name_shape.h"

#include "core/base/array.h"

#define TAG "name.shape"

uint32_t name_shape_add(struct name_shape *shape, enum name_part_kind kind, uint32_t start,
                        uint32_t end)
{
    if (start >= end)
        return 0;
    uint32_t number = (uint32_t)++shape->n_parts;
    shape->parts =
        array_reserve(TAG, shape->parts, sizeof *shape->parts, &shape->capacity, number + 1);
    shape->parts[number] = (struct name_part){ kind, start, end, 0, shape->firsts[start] };
    return shape->firsts[start] = number;
}

uint32_t name_shape_find(const struct name_shape *shape, const char *word, uint32_t start,
                         uint32_t end)
{
    while (start < end && !name_starts(shape->text + start, word))
        start = name_shape_step(shape, start);
    return start < end ? start : end;
}

void name_shape_add_list(struct name_shape *shape, enum name_part_kind kind, uint32_t opening)
{
    uint32_t closing = shape->partners[opening];
    for (uint32_t start = opening + 1, end = 0; start < closing; start = end + 1) {
        end = name_shape_find(shape, ",", start, closing);
        name_shape_add(shape, kind, start + (shape->text[start] == ' '), end);
    }
}

uint32_t name_shape_skip_operator(const struct name_shape *shape, uint32_t at)
{
    /* The longer of two with one start comes first. */
    static const char *const signs[] = { "()", "[]", "<=>", "<<=", ">>=", "->*", "<<",
                                         ">>", "<=", ">=",  "->",  "<",   ">" };
    uint32_t end = at + name_starts(shape->text + at, "operator");
    if (end == at || (at && name_is_word(shape->text[at - 1])) || name_is_word(shape->text[end]))
        return at;
    for (size_t i = 0; i < N_ITEMS(signs); i++)
        if (name_starts(shape->text + end, signs[i]))
            return end + name_starts(shape->text + end, signs[i]);
    /* A comma may also part two arguments, but is then followed by a space. */
    while (name_is_among(shape->text[end], "+-*/%^&|~!=") ||
           (shape->text[end] == ',' && shape->text[end + 1] != ' '))
        end++;
    return end;
}

static char opening_of(char closing)
{
    return (char)(closing == ')' ? '(' : closing == ']' ? '[' : closing == '}' ? '{' : '<');
}

/* As in `fn() -> u8`, `(N)<(3)` and `(N)>=(3)`. */
static bool is_sign(const char *text, uint32_t at)
{
    if (text[at] == '>')
        return (at && text[at - 1] == '-') || text[at + 1] == '=';
    if (text[at] != '<')
        return false;
    uint32_t first = at - (at && text[at - 1] == '<');
    return text[at + 1] == '=' ||
           (first && text[first - 1] == ')' && !(first > 1 && text[first - 2] == '('));
}

static void pair_brackets(struct name_shape *shape)
{
    const char *text = shape->text;
    uint32_t *open = platform_alloc(TAG, (shape->length + 1) * sizeof *open);
    size_t n_open = 0;
    for (uint32_t at = 0; at <= shape->length; at++)
        shape->partners[at] = at;
    for (uint32_t at = 0; at < shape->length; at++) {
        if (text[at] == 'o' && name_shape_skip_operator(shape, at) > at) {
            at = name_shape_skip_operator(shape, at) - 1;
        } else if (name_is_among(text[at], "<([{") && !is_sign(text, at)) {
            open[n_open++] = at;
        } else if (name_is_among(text[at], ">)]}") && !is_sign(text, at)) {
            /* A `<` that is still open inside other brackets was a sign after all. */
            while (text[at] != '>' && n_open && text[open[n_open - 1]] == '<')
                n_open--;
            if (n_open && text[open[n_open - 1]] == opening_of(text[at])) {
                shape->partners[at] = open[--n_open];
                shape->partners[open[n_open]] = at;
            }
        }
    }
    platform_free(open);
}

/* The length of clang's `$_3`, if the text starts with one; else 0. */
static uint32_t clang_lambda_length(const char *text)
{
    uint32_t length = name_starts(text, "$_");
    while (length && name_is_digit(text[length]))
        length++;
    return length > 2 && !name_is_word(text[length]) ? length : 0;
}

/* With `$_3` as `{lambda#3}`. */
static char *respelt_copy(const char *name, uint32_t *length)
{
    static const char start[] = "{lambda#";
    size_t size_bytes = 1;
    for (const char *next = name; *next; next++)
        size_bytes += *next == '$' ? sizeof start : 1;
    char *text = platform_alloc(TAG, size_bytes);
    char *out = text;
    for (const char *next = name; *next;) {
        const char *end = next + clang_lambda_length(next);
        if (end == next || (next > name && name_is_word(next[-1]))) {
            *out++ = *next++;
            continue;
        }
        for (const char *letter = start; *letter;)
            *out++ = *letter++;
        for (next += 2; next < end;)
            *out++ = *next++;
        *out++ = '}';
    }
    *length = (uint32_t)(out - text);
    return text;
}

/* The length of `solve` in `solve (parallel region at solve.c:41)`, whose end is never left out. */
static uint32_t without_region(const struct name_shape *shape)
{
    uint32_t opening = shape->length ? shape->partners[shape->length - 1] : 0;
    const char *end = shape->text + opening - (opening != 0);
    bool has_region = name_starts(end, " (parallel region at ") || name_starts(end, " (task at ") ||
                      name_starts(end, " (body of ");
    return has_region ? opening - 1 : shape->length;
}

void name_shape_init(struct name_shape *shape, const char *name)
{
    *shape = (struct name_shape){ 0 };
    shape->text = respelt_copy(name, &shape->length);
    shape->partners = platform_alloc(TAG, (shape->length + 1) * sizeof *shape->partners);
    shape->firsts = platform_alloc(TAG, (shape->length + 1) * sizeof *shape->firsts);
    pair_brackets(shape);
    /* gcc's debug information has `<lambda(int)>`. */
    for (uint32_t at = 0; at < shape->length; at++)
        if (name_shape_opens(shape, at, '<') && name_starts(shape->text + at, "<lambda(")) {
            shape->text[at] = '{';
            shape->text[shape->partners[at]] = '}';
        }
    uint32_t whole = shape->length;
    shape->length = without_region(shape);
    if (!name_runtimes_parse(shape))
        name_scopes_parse(shape);
    shape->length = whole;
}

void name_shape_clear(struct name_shape *shape)
{
    platform_free(shape->text);
    platform_free(shape->partners);
    platform_free(shape->firsts);
    platform_free(shape->parts);
}
