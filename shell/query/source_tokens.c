#include "shell/query/source_tokens.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    /* In fixed form, a mark in this column continues the line before. */
    CONTINUATION_COLUMN = 5,
    /* '\U0001F600'. Any longer stretch after a quote begins with a lifetime of Rust's. */
    MAX_CHARACTER_BYTES = 12,
};

struct scanner {
    struct source_tokens *tokens;
    int line;
    bool is_in_comment;
    bool is_in_directive;
    bool is_in_macro;
};

static void add(struct scanner *scanner, const char *text, size_t length)
{
    struct source_tokens *tokens = scanner->is_in_macro ? scanner->tokens->macros : scanner->tokens;
    char *copy = g_string_chunk_insert_len(tokens->texts, text, (gssize)length);
    for (char *next = copy; tokens->is_fortran && *next; next++)
        *next = g_ascii_tolower(*next);
    g_array_append_vals(tokens->all, &(struct token){ copy, scanner->line }, 1);
}

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || byte & 0x80;
}

static size_t measure_token(const char *text, bool is_fortran)
{
    static const char *const signs[] = { "<<=", ">>=", "->", "++", "--", "+=", "-=", "*=",
                                         "/=",  "%=",  "&=", "|=", "^=", "==", "!=", "<=",
                                         ">=",  "&&",  "||", "<<", ">>", "::", "=>" };
    size_t length = 0;
    bool is_number = g_ascii_isdigit(*text);
    while (is_word_byte(text[length]) ||
           (is_number && !is_fortran && (text[length] == '.' || text[length] == '\'')))
        length++;
    for (size_t i = 0; !length && i < G_N_ELEMENTS(signs); i++)
        if (*text == *signs[i] && g_str_has_prefix(text, signs[i]))
            length = strlen(signs[i]);
    return MAX(length, 1);
}

static const char *skip_quoted(const char *text, bool is_fortran)
{
    const char *next = text + 1;
    for (; *next && *next != *text; next++)
        next += !is_fortran && *next == '\\' && next[1];
    if (!is_fortran && *text == '\'' && (!*next || next - text > MAX_CHARACTER_BYTES))
        return text + 1;
    return next + (*next != 0);
}

static void scan_code(struct scanner *scanner, const char *text)
{
    bool is_fortran = scanner->tokens->is_fortran;
    while (*text) {
        if (scanner->is_in_comment) {
            scanner->is_in_comment = !g_str_has_prefix(text, "*/");
            text += scanner->is_in_comment ? 1 : 2;
        } else if (is_fortran ? *text == '!' : g_str_has_prefix(text, "//")) {
            return;
        } else if (!is_fortran && g_str_has_prefix(text, "/*")) {
            scanner->is_in_comment = true;
            text += 2;
        } else {
            size_t length = measure_token(text, is_fortran);
            if (!g_ascii_isspace(*text) &&
                (scanner->is_in_macro ? *text != '\\' : !scanner->is_in_directive))
                add(scanner, text, length);
            text = *text == '"' || *text == '\'' ? skip_quoted(text, is_fortran) : text + length;
        }
    }
}

static void drop_last(struct source_tokens *tokens, const char *text)
{
    if (token_is(tokens, (int)tokens->all->len - 1, text))
        g_array_set_size(tokens->all, tokens->all->len - 1);
}

static void scan_fortran(struct scanner *scanner, const char *text)
{
    struct source_tokens *tokens = scanner->tokens;
    size_t indent = strspn(text, " \t");
    if (tokens->is_fixed_form && *text && strchr("cC*", *text))
        return;
    if (tokens->is_fixed_form && strspn(text, " ") == CONTINUATION_COLUMN && text[indent] &&
        text[indent] != '0') {
        drop_last(tokens, ";");
        text += indent + 1;
    } else if (text[indent] == '&') {
        text += indent + 1;
    }
    guint n_before = tokens->all->len;
    scan_code(scanner, text);
    if (tokens->all->len > n_before && !token_is(tokens, (int)tokens->all->len - 1, "& ;"))
        add(scanner, ";", 1);
    drop_last(tokens, "&");
}

/* Returns the rest of the line. */
static const char *begin_directive(struct scanner *scanner, const char *text)
{
    const char *word = text + strspn(text, "# \t");
    scanner->is_in_directive = true;
    if (scanner->tokens->is_fortran || !g_str_has_prefix(word, "define"))
        return text;
    text = word + strlen("define");
    text += strspn(text, " \t");
    if (!is_word_byte(*text))
        return text;
    scanner->is_in_macro = true;
    size_t length = measure_token(text, false);
    bool has_parameters = text[length] == '(' && strchr(text, ')');
    length = has_parameters ? strcspn(text, ")") + 1 : length;
    g_autofree char *head =
        g_strdup_printf("%.*s%s{", (int)length, text, has_parameters ? "" : "()");
    scan_code(scanner, head);
    return text + length;
}

static void end_directive(struct scanner *scanner)
{
    if (scanner->is_in_macro) {
        add(scanner, ";", 1);
        add(scanner, "}", 1);
    }
    scanner->is_in_directive = scanner->is_in_macro = false;
}

static struct source_tokens *new_stream(void)
{
    struct source_tokens *tokens = g_new0(struct source_tokens, 1);
    tokens->all = g_array_new(FALSE, FALSE, sizeof(struct token));
    tokens->texts = g_string_chunk_new(BUFSIZ);
    return tokens;
}

struct source_tokens *source_tokens_new(const char *path, const GPtrArray *lines, bool is_fortran)
{
    struct source_tokens *tokens = new_stream();
    tokens->macros = new_stream();
    tokens->is_fortran = is_fortran;
    tokens->is_fixed_form =
        is_fortran && path &&
        g_regex_match_simple("\\.(f|for|ftn|f77|fpp)$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    struct scanner scanner = { tokens };
    for (guint i = 0; i < lines->len; i++) {
        const char *text = lines->pdata[i];
        scanner.line++;
        if (!scanner.is_in_comment && !scanner.is_in_directive && text[strspn(text, " \t")] == '#')
            text = begin_directive(&scanner, text);
        if (is_fortran)
            scan_fortran(&scanner, text);
        else
            scan_code(&scanner, text);
        if (!g_str_has_suffix(text, "\\"))
            end_directive(&scanner);
    }
    return tokens;
}

static void free_stream(struct source_tokens *tokens)
{
    g_array_unref(tokens->all);
    g_clear_pointer(&tokens->definitions, g_hash_table_unref);
    g_string_chunk_free(tokens->texts);
    g_free(tokens);
}

void source_tokens_free(struct source_tokens *tokens)
{
    free_stream(tokens->macros);
    free_stream(tokens);
}

const char *token_text(const struct source_tokens *tokens, int at)
{
    return (guint)at < tokens->all->len ? g_array_index(tokens->all, struct token, at).text : "";
}

int token_line(const struct source_tokens *tokens, int at)
{
    return (guint)at < tokens->all->len ? g_array_index(tokens->all, struct token, at).line : 0;
}

bool token_is(const struct source_tokens *tokens, int at, const char *choices)
{
    const char *text = token_text(tokens, at);
    size_t length = strlen(text);
    for (const char *found = choices; length && (found = strstr(found, text)); found++)
        if ((found == choices || found[-1] == ' ') && (!found[length] || found[length] == ' '))
            return true;
    return false;
}

bool token_is_name(const struct source_tokens *tokens, int at)
{
    char first = *token_text(tokens, at);
    return is_word_byte(first) && !g_ascii_isdigit(first) &&
           !token_is(tokens, at,
                     tokens->is_fortran ? "if do call where forall"
                                        : "if else do for while switch case return");
}

int tokens_partner(const struct source_tokens *tokens, int at)
{
    int way = token_is(tokens, at, "( [ {") ? 1 : -1;
    for (int depth = 0; token_line(tokens, at); at += way) {
        depth += token_is(tokens, at, "( [ {") - token_is(tokens, at, ") ] }");
        if (!depth)
            return at;
    }
    return -1;
}

int tokens_seek(const struct source_tokens *tokens, int at, const char *stops)
{
    for (; token_line(tokens, at) && !token_is(tokens, at, stops) && !token_is(tokens, at, ") ] }");
         at++)
        if (token_is(tokens, at, "( [ {"))
            at = MAX(at, tokens_partner(tokens, at));
    return at;
}

bool tokens_follow_word(const struct source_tokens *tokens, int at, const char *words)
{
    while (token_line(tokens, --at) && !token_is(tokens, at, "; { } ("))
        if (token_is(tokens, at, words))
            return true;
    return false;
}

static int first_from_line(const struct source_tokens *tokens, int64_t line)
{
    int low = 0;
    for (int high = (int)tokens->all->len; low < high;) {
        int middle = low + (high - low) / 2;
        if (token_line(tokens, middle) < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct token_range tokens_on_line(const struct source_tokens *tokens, int line)
{
    return (struct token_range){ first_from_line(tokens, line),
                                 first_from_line(tokens, (int64_t)line + 1) };
}

/* Whether no statement goes on past this token. */
static bool ends_statement(const struct source_tokens *tokens, int at)
{
    if (!token_line(tokens, at) || token_is(tokens, at, "; { }"))
        return true;
    return !tokens->is_fortran && token_is(tokens, at, ")") &&
           token_is(tokens, tokens_partner(tokens, at) - 1, "if for while");
}

struct token_range tokens_around_line(const struct source_tokens *tokens, int line)
{
    struct token_range range = tokens_on_line(tokens, line);
    if (range.first == range.end)
        return range;
    while (!ends_statement(tokens, range.first - 1))
        range.first--;
    while (!ends_statement(tokens, range.end - 1))
        range.end++;
    return range;
}

int tokens_find_variable(const struct source_tokens *tokens, struct token_range range,
                         const char *name)
{
    for (int at = range.first; at < range.end; at++)
        if (g_str_equal(token_text(tokens, at), name) &&
            !token_is(tokens, at - 1, tokens_connectors(tokens)))
            return at;
    return -1;
}

const char *tokens_join(const struct source_tokens *tokens, struct token_range range)
{
    g_autoptr(GString) text = g_string_new("");
    for (int at = range.first; at < range.end; at++) {
        if (at > range.first && token_is_name(tokens, at) && token_is_name(tokens, at - 1))
            g_string_append_c(text, ' ');
        g_string_append(text, token_text(tokens, at));
        if (token_is(tokens, at, "\" '"))
            g_string_append_printf(text, "...%s", token_text(tokens, at));
    }
    g_autofree char *valid = g_utf8_make_valid(text->str, -1);
    return g_intern_string(valid);
}
