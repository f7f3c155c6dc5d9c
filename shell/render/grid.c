#include "shell/render/grid.h"

#include "shell/base/text.h"
#include "shell/profile/names.h"
#include "shell/render/namesakes.h"

#include <inttypes.h>
#include <string.h>

static const char *const bounds[CELL_PER_METRIC] = {
    [CELL_EXACT] = "", [CELL_AT_LEAST] = ">=", [CELL_AT_MOST] = "<=", [CELL_ESTIMATE] = "~"
};

static char *comparison_text(const struct cell *cell, guint part)
{
    if (part < 2)
        return g_strconcat(bounds[cell->state], text_count(part ? cell->count : cell->old).text,
                           NULL);
    /* The difference of two bounds is none. */
    if (part == 2)
        return g_strconcat(cell->state == CELL_EXACT ? "" : "~",
                           text_change((int64_t)(cell->count - cell->old)).text, NULL);
    if (cell->old && cell->count && cell->old != cell->count)
        return g_strdup_printf("%+.1f%%", 100 * ((double)cell->count / (double)cell->old - 1));
    return g_strdup(cell->old == cell->count ? "" : cell->old ? "gone" : "new");
}

/* `part` says which of the column's headings it stands under. */
static char *value_text(const struct table *table, const struct column *column,
                        const struct cell *cell, guint part)
{
    switch (column->type) {
    case COLUMN_CHANGE:
        return g_strdup(text_change((int64_t)cell->count).text);
    case COLUMN_NUMBER:
        return g_strdup_printf("%" PRId64, (int64_t)cell->count);
    case COLUMN_ADDRESS:
        return g_strdup_printf("0x%" PRIx64, cell->count);
    case COLUMN_RATIO:
        return g_strdup_printf("%.2f", cell->ratio);
    case COLUMN_PERCENT:
        return g_strdup_printf("%.1f%%", cell->ratio);
    case COLUMN_COMPARISON:
        return comparison_text(cell, strchr(column->heading, '|') ? part : 2);
    case COLUMN_TEXT:
        return g_strdup(cell->text ? cell->text : "");
    case COLUMN_WORDS:
        return text_join_quoted(cell->words);
    case COLUMN_FUNCTION:
        return g_strdup(
            (part ? names_object : shown_function)(cell->profile, (uint32_t)cell->count));
    default:
        return part ? g_strdup(text_percent(cell->count, table->total).text)
                    : g_strconcat(bounds[cell->state], text_count(cell->count).text, NULL);
    }
}

static char *cell_printable(const struct table *table, const struct column *column,
                            const struct cell *cell, guint part)
{
    if (!cell_has_value(cell) || (cell->shown && !*cell->shown))
        return text_printable(cell->shown && !part ? cell->shown : "");
    g_autofree char *text =
        cell->shown && !part ? g_strdup(cell->shown) : value_text(table, column, cell, part);
    g_autofree char *printable = text_printable(text);
    bool may_cut = column->max_width && !shown_names_are_in(printable);
    return may_cut ? text_shortened(printable, column->max_width) : g_steal_pointer(&printable);
}

static void clear_column(void *column)
{
    g_ptr_array_unref(((struct grid_column *)column)->texts);
}

/* `labels` is NULL, or has a text for each row that stands for its cell's value. */
static void add_part(GArray *grid, const struct table *table, const struct column *column,
                     guint part, const char *heading, const GPtrArray *labels, bool is_dispensable)
{
    struct grid_column made = { column->type >= COLUMN_TEXT, is_dispensable,
                                column->is_further_metric, g_ptr_array_new_with_free_func(g_free),
                                column };
    g_ptr_array_add(made.texts, text_printable(heading));
    bool is_blank = true;
    for (guint place = 0; place < table->rows->len; place++) {
        if (!table_row_is_for(table, place, FOR_PEOPLE))
            continue;
        const struct cell *cell = table_cell(table, place, column);
        char *text = labels && !cell->shown ? text_printable(labels->pdata[made.texts->len - 1])
                                            : cell_printable(table, column, cell, part);
        is_blank &= !*text;
        g_ptr_array_add(made.texts, text);
    }
    if (is_blank)
        clear_column(&made);
    else
        g_array_append_val(grid, made);
}

static void add_column(GArray *grid, const struct table *table, const struct column *column)
{
    bool needs_objects = true;
    g_autoptr(GPtrArray) labels = column->type == COLUMN_FUNCTION
                                      ? namesakes_label(table, column, FOR_PEOPLE, &needs_objects)
                                      : NULL;
    g_autofree char *joined =
        g_strconcat(column->heading, column->type == COLUMN_COST ? "||" : "|", NULL);
    g_auto(GStrv) headings = g_strsplit(joined, "|", -1);
    for (guint part = 0; headings[part + 1]; part++)
        add_part(grid, table, column, part, headings[part], part ? NULL : labels,
                 column->is_dispensable || (part && !needs_objects));
}

GArray *grid_new(const struct table *table)
{
    GArray *grid = g_array_new(FALSE, FALSE, sizeof(struct grid_column));
    g_array_set_clear_func(grid, clear_column);
    for (const struct column *column = table->columns; column->type; column++)
        if (column->heading && column->type < COLUMN_STACK)
            add_column(grid, table, column);
    return grid;
}

/* A short value, such as `exited with status 1`, is read and searched for as one. */
static void append_unbroken(GString *line, const char *text)
{
    enum {
        MAX_UNBROKEN_WIDTH = 56
    };
    bool is_short =
        !shown_names_are_in(text) && text_width(text) <= MAX_UNBROKEN_WIDTH && *text != ' ';
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    g_autofree char *joined = g_strjoinv(is_short ? SHOWN_GLUE : " ", words);
    g_string_append(line, joined);
}

char *grid_sentence(const struct table *table, guint place)
{
    GString *line = g_string_new("");
    size_t optional_start = 0;
    bool is_complete = true;
    uint64_t last_count = 0;
    for (const char *next = table->sentence; *next; next++) {
        if (*next == '[') {
            optional_start = line->len;
            is_complete = true;
        } else if (*next == ']') {
            g_string_truncate(line, is_complete ? line->len : optional_start);
        } else if (*next != '{') {
            g_string_append_c(line, *next);
        } else if (g_str_has_prefix(next, "{s}")) {
            g_string_append(line, text_plural((int64_t)last_count < 0 ? -last_count : last_count));
            next += 2;
        } else {
            g_autofree char *name = g_strndup(next + 1, strcspn(next + 1, "%}"));
            const struct column *column = table_column(table, name);
            const struct cell *cell = table_cell(table, place, column);
            next = strchr(next, '}');
            g_autofree char *text = cell_printable(table, column, cell, next[-1] == '%');
            append_unbroken(line, text);
            is_complete &= cell_has_value(cell);
            last_count = cell->count;
        }
    }
    return g_string_free(line, FALSE);
}
