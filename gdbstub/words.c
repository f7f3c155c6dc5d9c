#include "gdbstub/words.h"

#include <stdbool.h>

static bool is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

static bool is_quote(char character)
{
    return character == '"' || character == '\'';
}

/* Unquotes the word at `*next` in place, and moves past it. False if a quote stays open. */
static bool take_word(char **next)
{
    char *in = *next;
    char *out = in;
    char quote = '\0';
    for (; *in && (quote || !is_space(*in)); in++) {
        if (*in == '\\' && quote != '\'' && (is_quote(in[1]) || in[1] == ' ' || in[1] == '\\'))
            *out++ = *++in;
        else if (*in == quote)
            quote = '\0';
        else if (!quote && is_quote(*in))
            quote = *in;
        else
            *out++ = *in;
    }
    *next = *in ? in + 1 : in;
    *out = '\0';
    return !quote;
}

const char *words_split(char *line, struct words *words)
{
    words->n_items = 0;
    for (;;) {
        while (is_space(*line))
            line++;
        bool is_at_end = !*line || *line == '#';
        words->items[words->n_items] = is_at_end ? NULL : line;
        if (is_at_end)
            return NULL;
        if (words->n_items++ == MAX_WORDS)
            return "a command has at most 64 words";
        if (!take_word(&line))
            return "a quote is not closed";
    }
}
