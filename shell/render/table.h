/* What a report answers: tables of typed cells. A column's type decides how its cells are aligned,
 * sorted and written, so a report knows nothing of text, JSON or Markdown. */
#pragma once

#include "shell/base/ranking.h"
#include "shell/profile/shown_names.h"
#include "shell/query/extra_amounts.h"
#include "shell/query/metrics.h"

enum column_type {
    /* A list of columns ends with a zeroed one. */
    COLUMN_END,
    COLUMN_COUNT,
    /* A count, which people see with its share of the table's `total`. */
    COLUMN_COST,
    /* A signed count. */
    COLUMN_CHANGE,
    /* One that names something, such as a line or a thread. It sorts upward. */
    COLUMN_NUMBER,
    COLUMN_ADDRESS,
    COLUMN_FLAG,
    COLUMN_RATIO,
    COLUMN_PERCENT,
    /* `old` and `count`. Under four headings they stand with the change, and that in percent; under
     * one, the change stands alone. It sorts by the size of the change. */
    COLUMN_COMPARISON,
    /* It may hold the marked names of shown_names.h, as may titles and what a cell has `shown`. */
    COLUMN_TEXT,
    COLUMN_WORDS,
    /* A function of `profile`. Under a second heading stands its object. */
    COLUMN_FUNCTION,
    /* The stack of a node in `stacks`, below the row's sentence. */
    COLUMN_STACK,
    /* It is the cell's, and may be NULL for an empty list. People see it below the sentence. */
    COLUMN_TABLE,
};

/* What becomes of a count of 0. The last three are blank for people. */
enum if_zero {
    ZERO_SHOWN,
    ZERO_BLANK,
    ZERO_NULL,
    ZERO_ABSENT,
};

/* One with `*` in its key and heading stands for a column of each of the table's metrics. */
struct column {
    /* For scripts, or NULL. `a.b` is b in the object a; with "", an object's members are the row's.
     */
    const char *key;
    /* For people, or NULL; several with `|`. They see no column that is blank throughout. */
    const char *heading;
    enum column_type type;
    /* Its names for `sort=`, with `|`; or NULL. */
    const char *sort;
    bool breaks_ties;
    enum if_zero if_zero;
    /* A wider text is cut short for people; 0 for no limit. */
    int max_width;
    /* People do without it in a narrow terminal, unless the table is sorted by it. */
    bool is_dispensable;
    /* table_new sets it in those that a `*` stands for. They too give way if they must. */
    bool is_further_metric;
};

/* Parts several forms of what a cell has `shown`, from the fullest on. People see the first with
 * which its row is one line of text. Only for a report that has a width. */
#define SHOWN_OR "\uFDD4"

enum cell_state {
    CELL_EXACT,
    CELL_AT_LEAST,
    CELL_AT_MOST,
    CELL_ESTIMATE,
    /* These two are blank for people. An absent one has no key in JSON. */
    CELL_NULL,
    CELL_ABSENT,
    /* When it is added, it becomes a cell for each metric; absent ones if `amounts` is NULL. */
    CELL_PER_METRIC,
};

struct cell {
    uint64_t count;
    union {
        double ratio;
        uint64_t old;
        const char *text;
        char *const *words;
        const struct profile *profile;
        struct stack_view *stacks;
        const struct extra_amounts *amounts;
        struct table *table;
    };
    /* If set, people see this instead, whatever the state. */
    const char *shown;
    enum cell_state state;
};

enum audience {
    FOR_ALL,
    FOR_PEOPLE,
    FOR_SCRIPTS,
};

struct row {
    /* Its index is the row's origin: the report's number for what the row is about. */
    struct rank rank;
    guint first_cell;
    enum audience audience;
};

enum table_shape {
    SHAPE_LIST,
    /* One row, which is an object in JSON. */
    SHAPE_RECORD,
    /* An object in JSON, with each row under the text of its first cell. */
    SHAPE_MAP,
    /* A list of times and bytes, which people see as a chart, with `marks` (time, name) below. */
    SHAPE_CURVE,
};

struct table {
    /* As a column's. Lists with one key are joined. */
    const char *key;
    const struct column *declared;
    enum table_shape shape;
    enum audience audience;
    /* People see the gap and the title only if they see a row. With no columns, it is a paragraph.
     */
    bool has_gap;
    const char *title;
    /* If set, people read each row as these lines instead. {NAME} is the cell of the column with
     * that key or heading, and {NAME%} its share; {s} is a plural for the cell before. A part in []
     * is left out if a cell in it is null or absent. */
    const char *sentence;
    /* The keys of columns that people do not see this time, with `|`. */
    const char *hidden;
    uint64_t total;
    /* Only read while the table is made. */
    const struct metric_list *metrics;
    /* The rows that people miss, and what one is called. Of the main table, scripts are told too.
     */
    guint n_omitted;
    const char *noun;
    bool is_main;
    struct table *marks;

    /* table_new fills in the rest. */
    struct column *columns;
    guint n_columns;
    guint n_metrics;
    GArray *rows;
    GArray *cells;
    GStringChunk *texts;
    /* Those of its cells; NULL until there is one. */
    GPtrArray *word_lists;
    /* Of the last table_sort, or NULL. */
    const struct column *sorted_by;
};

/* A table keeps copies of its title, its sentence, and the texts of its cells. */
struct table *table_new(struct table wanted);
#define TABLE_NEW(...) table_new((struct table){ __VA_ARGS__ })
void table_free(struct table *table);

/* Starts a row, which is valid until the next. TABLE_MORE goes on with it, up to the last column.
 */
#define TABLE_ROW(table, origin, ...) table_add_row(table, origin, CELL_LIST(__VA_ARGS__))
#define TABLE_MORE(table, ...) table_add_cells(table, CELL_LIST(__VA_ARGS__))
#define CELL_LIST(...) \
    (struct cell[]){ __VA_ARGS__ }, sizeof((struct cell[]){ __VA_ARGS__ }) / sizeof(struct cell)
struct row *table_add_row(struct table *table, uint32_t origin, const struct cell *cells,
                          size_t n_cells);
void table_add_cells(struct table *table, const struct cell *cells, size_t n_cells);
/* A row for people that is blank but for a text in one column. */
void table_add_remark(struct table *table, const char *column, const char *text);

/* The first with that key, or else with that heading; it must exist. */
struct column *table_column(const struct table *table, const char *name);
/* The one that `sort=` means; or NULL. */
const struct column *columns_find_sort(const struct column *columns, const char *name);
/* All such names; for the caller to free. */
char **columns_sort_names(const struct column *columns);

/* Largest first, then by the column that breaks ties, and then by origin. */
void table_sort(struct table *table, const struct column *column);
/* Removes the last row, and returns where it would sort: so that wide rows need not all be kept. */
struct rank table_pop_rank(struct table *table, const struct column *column);
/* These keep that many rows: for all, or for people while scripts get the rest too. */
void table_cut(struct table *table, guint n_rows);
void table_fold(struct table *table, guint n_rows);

static inline struct row *table_row(const struct table *table, guint place)
{
    return &g_array_index(table->rows, struct row, place);
}

static inline bool table_row_is_for(const struct table *table, guint place, enum audience audience)
{
    return table_row(table, place)->audience == FOR_ALL ||
           table_row(table, place)->audience == audience;
}

static inline uint32_t table_origin(const struct table *table, guint place)
{
    return table_row(table, place)->rank.index;
}

static inline struct cell *table_cell(const struct table *table, guint place,
                                      const struct column *column)
{
    return &g_array_index(table->cells, struct cell, table_row(table, place)->first_cell) +
           (column - table->columns);
}

static inline bool cell_has_value(const struct cell *cell)
{
    return cell->state != CELL_NULL && cell->state != CELL_ABSENT;
}

static inline struct cell cell_text(const char *text)
{
    return (struct cell){ .text = text };
}

/* A function. */
static inline struct cell cell_of(const struct profile *profile, uint32_t number)
{
    return (struct cell){ number, .profile = profile };
}

static inline struct cell cell_stack(struct stack_view *stacks, uint32_t node)
{
    return (struct cell){ node, .stacks = stacks };
}

static inline struct cell cell_amounts(const struct extra_amounts *amounts)
{
    return (struct cell){ .amounts = amounts, .state = CELL_PER_METRIC };
}

static inline struct cell cell_if(bool is_present, struct cell cell)
{
    return is_present ? cell : (struct cell){ .state = CELL_ABSENT };
}

static inline struct cell cell_or_null(bool is_known, uint64_t count)
{
    return is_known ? (struct cell){ count } : (struct cell){ .shown = "-", .state = CELL_NULL };
}

/* Rounded; null if there is nothing to take the mean of. */
static inline struct cell cell_mean(uint64_t sum, uint64_t n_items)
{
    return cell_or_null(n_items, n_items ? (sum + n_items / 2) / n_items : 0);
}
