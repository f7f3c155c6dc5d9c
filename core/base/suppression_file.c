#include "core/base/suppression_file.h"

#include "core/format.h"

enum {
    ALL_KINDS = (1 << N_LEAK_KINDS) - 1,
    /* LeakSanitizer does not call the others leaks. */
    LOST_KINDS = ALL_KINDS & ~(1 << LEAK_REACHABLE),
    MAX_LINE_DIGITS = 9,
};

static bool take_prefix(struct text_span *text, const char *prefix)
{
    size_t length = 0;
    for (; prefix[length]; length++)
        if (length == text->length || text->start[length] != prefix[length])
            return false;
    *text = (struct text_span){ text->start + length, text->length - length };
    return true;
}

static bool equals(struct text_span text, const char *word)
{
    return take_prefix(&text, word) && !text.length;
}

static bool is_blank(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static struct text_span trimmed(struct text_span text)
{
    for (; text.length && is_blank(*text.start); text.length--)
        text.start++;
    while (text.length && is_blank(text.start[text.length - 1]))
        text.length--;
    return text;
}

/* What stands before the separator; `text` keeps what follows it. */
static struct text_span take_until(struct text_span *text, char separator)
{
    struct text_span head = { text->start, 0 };
    while (head.length < text->length && head.start[head.length] != separator)
        head.length++;
    size_t n_taken = head.length + (head.length < text->length);
    *text = (struct text_span){ text->start + n_taken, text->length - n_taken };
    return trimmed(head);
}

static bool refuse(struct suppression_reader *reader, const char *problem)
{
    if (!reader->problem)
        reader->problem = problem;
    return false;
}

/* The next that is neither blank nor a comment. */
static bool next_line(struct suppression_reader *reader, struct text_span *line)
{
    while (!reader->problem && reader->next < reader->end) {
        const char *stop = reader->next;
        while (stop < reader->end && *stop && *stop != '\n' && *stop != '\r')
            stop++;
        reader->line++;
        if (stop < reader->end && !*stop)
            return refuse(reader, "there is a zero byte; save the file as UTF-8 text");
        *line = trimmed((struct text_span){ reader->next, (size_t)(stop - reader->next) });
        stop += reader->end - stop > 1 && stop[0] == '\r' && stop[1] == '\n';
        reader->next = stop + (stop < reader->end);
        if (line->length && *line->start != '#')
            return true;
    }
    return false;
}

static bool next_inner_line(struct suppression_reader *reader, struct text_span *line)
{
    if (!next_line(reader, line))
        return refuse(reader, "the file ends inside an entry; '}' is missing");
    return !equals(*line, "{") || refuse(reader, "an entry begins inside another; '}' is missing");
}

struct suppression_reader suppression_reader_of(const char *text, size_t size_bytes)
{
    struct text_span rest = { text, size_bytes };
    take_prefix(&rest, "\xef\xbb\xbf");
    return (struct suppression_reader){ rest.start, rest.start + rest.length };
}

bool suppression_parse_kinds(struct text_span list, unsigned *kinds)
{
    static const char *const names[N_LEAK_KINDS] = { "definite", "indirect", "possible",
                                                     "reachable" };
    list = trimmed(list);
    if (equals(list, "all") || equals(list, "none")) {
        *kinds = equals(list, "all") ? ALL_KINDS : 0;
        return true;
    }
    unsigned found = 0;
    do {
        struct text_span word = take_until(&list, ',');
        unsigned kind = 0;
        while (kind < N_LEAK_KINDS && !equals(word, names[kind]))
            kind++;
        if (kind == N_LEAK_KINDS)
            return false;
        found |= 1U << kind;
    } while (list.length);
    *kinds = found;
    return true;
}

static bool take_line_number(struct text_span digits, unsigned *number)
{
    for (size_t i = 0; i < digits.length; i++) {
        if (i == MAX_LINE_DIGITS || digits.start[i] < '0' || digits.start[i] > '9')
            return false;
        *number = *number * 10 + (unsigned)(digits.start[i] - '0');
    }
    return true;
}

bool suppression_next_frame(struct suppression_reader *reader, struct suppression_frame *frame)
{
    struct text_span line;
    if (!next_inner_line(reader, &line) || equals(line, "}"))
        return false;
    *frame = (struct suppression_frame){ FRAME_ELLIPSIS };
    if (equals(line, "..."))
        return true;
    if (take_prefix(&line, "fun:"))
        frame->kind = FRAME_OF_FUNCTION;
    else if (take_prefix(&line, "obj:"))
        frame->kind = FRAME_OF_OBJECT;
    else if (take_prefix(&line, "src:"))
        frame->kind = FRAME_OF_SOURCE;
    else
        return refuse(reader, "expected fun:NAME, obj:PATH, src:FILE[:LINE], '...' or '}'");
    frame->glob = frame->kind == FRAME_OF_SOURCE ? take_until(&line, ':') : trimmed(line);
    if (frame->kind == FRAME_OF_SOURCE && !take_line_number(trimmed(line), &frame->line))
        return refuse(reader, "expected a line number after src:FILE:");
    return frame->glob.length || refuse(reader, "expected a name or a pattern after the colon");
}

static bool read_leak_entry(struct suppression_reader *reader, struct suppression_entry *entry)
{
    struct suppression_reader ahead = *reader;
    struct text_span line;
    if (next_line(&ahead, &line) && take_prefix(&line, "match-leak-kinds:")) {
        *reader = ahead;
        if (!suppression_parse_kinds(line, &entry->kinds))
            return refuse(reader, "match-leak-kinds takes " LEAK_KINDS_EXPECTED);
    }
    entry->frames = *reader;
    bool has_place = false;
    for (struct suppression_frame frame; suppression_next_frame(reader, &frame);)
        has_place |= frame.kind != FRAME_ELLIPSIS;
    return !reader->problem &&
           (has_place || refuse(reader, "the entry needs a line with fun:, obj: or src:"));
}

static bool is_other_error_of_memcheck(struct text_span kind)
{
    static const char *const starts[] = { "Addr",    "Value",      "Cond",    "Param",
                                          "Free",    "Jump",       "User",    "CoreMem",
                                          "Overlap", "FishyValue", "Mempool", "ReallocZero",
                                          "Bad",     "Unsafe",     "Size",    "Align" };
    for (size_t i = 0; i < N_ITEMS(starts); i++)
        if (take_prefix(&kind, starts[i]))
            return true;
    return false;
}

static bool read_braced_entry(struct suppression_reader *reader, struct suppression_entry *entry)
{
    struct text_span line;
    if (!next_inner_line(reader, &entry->name))
        return false;
    if (equals(entry->name, "}") || equals(entry->name, "Memcheck:Leak"))
        return refuse(reader, "expected the entry's name");
    if (!next_inner_line(reader, &line))
        return false;
    struct text_span tools = take_until(&line, ':');
    struct text_span kind = trimmed(line);
    if (!kind.length || equals(tools, "fun") || equals(tools, "obj") || equals(tools, "src") ||
        equals(tools, "match-leak-kinds"))
        return refuse(reader, "expected TOOL:KIND, such as Memcheck:Leak");
    bool is_memchecks = false;
    while (tools.length)
        is_memchecks |= equals(take_until(&tools, ','), "Memcheck");
    if (is_memchecks && equals(kind, "Leak"))
        return read_leak_entry(reader, entry);
    if (is_memchecks && !is_other_error_of_memcheck(kind))
        return refuse(reader, "Memcheck has no such kind of error; leaks are Memcheck:Leak");
    entry->style = SUPPRESSION_OF_NO_LEAK;
    while (next_inner_line(reader, &line))
        if (equals(line, "}"))
            return true;
    return false;
}

bool suppression_next(struct suppression_reader *reader, struct suppression_entry *entry)
{
    struct text_span line;
    if (!next_line(reader, &line))
        return false;
    *entry = (struct suppression_entry){ .line = reader->line, .kinds = ALL_KINDS };
    if (equals(line, "{"))
        return read_braced_entry(reader, entry);
    if (!take_prefix(&line, "leak:"))
        return refuse(reader, "expected '{' alone on its line, or leak:PATTERN");
    entry->style = SUPPRESSION_OF_SANITIZER;
    entry->name = trimmed(line);
    entry->kinds = LOST_KINDS;
    return entry->name.length || refuse(reader, "expected a pattern after leak:");
}
