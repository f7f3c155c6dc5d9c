/* An answer as lines for a screen of one size. It holds nothing of the profile, so it can be read
 * while that changes. Once made it stays as it is, and is shared. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define NO_LINE G_MAXUINT

enum line_kind {
    LINE_TEXT,
    LINE_BOLD,
    LINE_FAINT,
    LINE_PROBLEM,
    LINE_HEADING,
    /* Of a table. */
    LINE_ROW,
};

enum heat {
    HEAT_COLD,
    HEAT_WARM,
    HEAT_HOT,
};

/* What a line is about, in the words of commands; each may be NULL. */
struct referent {
    const char *function;
    /* A line of that function, or 0. */
    int line;
    const char *site;
    /* Such as thread=2. */
    const char *filter;
};

struct line {
    enum line_kind kind;
    /* These are printable. The first and the last are padded columns, and may be NULL. */
    const char *lead;
    const char *text;
    const char *tail;
    /* The text with fewer scopes, or NULL. */
    const char *tight;
    /* The room for the text; 0 for all that is left. */
    int text_width;
    /* The same in the next answer, wherever the line has moved. */
    uint64_t key;
    bool is_selectable;
    /* A call or a jump below its line, with its figures in its text. */
    bool is_remark;
    struct referent referent;
    /* Of a row: the line of its heading, its number in the source, and its main cost. */
    guint heading;
    int number;
    uint64_t cost;
    enum heat heat;
    /* In a tree. A line's descendants follow it. */
    guint parent;
    int depth;
    guint n_children;
    bool has_cost_below;
};

/* Where a heading that `sort=` takes stands. */
struct sort_spot {
    const char *name;
    guint line;
    int start;
    int end;
    bool is_current;
};

/* One value of a filter. `word` is NULL for the default. */
struct choice {
    const char *word;
    const char *label;
};

enum choice_kind {
    CHOICE_METRIC,
    CHOICE_RANGE,
    CHOICE_THREAD,
    CHOICE_EVENT,
    CHOICE_PROCESS,
    N_CHOICE_KINDS
};

typedef struct sheet {
    GArray *lines;
    /* Of printable texts. */
    GPtrArray *notes;
    GArray *sorts;
    /* The line to start on; NO_LINE if none can be selected. */
    guint first;
    /* The rest is only for a report that succeeded. The command that prints the same; the limit
     * that it had besides, and the rows that this left out. */
    const char *command;
    guint limit;
    guint n_omitted;
    bool is_tree;
    /* The headings of the columns that found no room, or NULL. */
    const char *missing;
    /* What the profile offers. */
    GArray *choices[N_CHOICE_KINDS];
    GStringChunk *texts;
} owned_sheet;

struct sheet *sheet_new(void);
struct sheet *sheet_ref(struct sheet *sheet);
void sheet_unref(struct sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_sheet, sheet_unref)

/* A copy that lasts as long as the sheet; NULL for NULL. */
const char *sheet_keep(struct sheet *sheet, const char *text);
/* The result is valid until the next is added. */
struct line *sheet_add(struct sheet *sheet, enum line_kind kind, const char *printable);
/* Adds a printable text as lines of that width, and returns the index of the first. */
guint sheet_add_wrapped(struct sheet *sheet, enum line_kind kind, const char *printable, int width);
/* Of any text with newlines. */
struct sheet *sheet_of_text(const char *text, enum line_kind kind, int width);

static inline struct line *sheet_line(const struct sheet *sheet, guint index)
{
    return &g_array_index(sheet->lines, struct line, index);
}

/* The key of a thing that has the text, within what has the key. */
uint64_t sheet_key(uint64_t key, const char *text);
/* Of a tree. */
double sheet_cost_of_roots(const struct sheet *sheet);
