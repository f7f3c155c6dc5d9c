#include "shell/render/table.h"

#include "shell/profile/names.h"

#include <string.h>

enum {
    TEXT_CHUNK_BYTES = 256
};

static bool is_listed(const char *list, const char *name)
{
    g_auto(GStrv) names = list && name ? g_strsplit(list, "|", -1) : NULL;
    return names && g_strv_contains((const char *const *)names, name);
}

static const char *with_metric(const char *pattern, const struct metric *metric)
{
    if (!pattern)
        return NULL;
    g_auto(GStrv) parts = g_strsplit(pattern, "*", 2);
    g_autofree char *text = g_strjoinv(metric->key, parts);
    return g_intern_string(text);
}

static const char *keep(struct table *table, const char *text)
{
    /* A name may be long, and stand in many rows. */
    if (shown_names_are_in(text))
        return g_string_chunk_insert_const(table->texts, text);
    return text ? g_string_chunk_insert(table->texts, text) : NULL;
}

static char *const *keep_words(struct table *table, char *const *words)
{
    if (!table->word_lists)
        table->word_lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    char **copy = g_strdupv((char **)words);
    g_ptr_array_add(table->word_lists, copy);
    return copy;
}

struct table *table_new(struct table wanted)
{
    struct table *table = g_new(struct table, 1);
    *table = wanted;
    table->n_metrics = wanted.metrics ? (guint)wanted.metrics->n_items : 0;
    GArray *columns = g_array_new(TRUE, TRUE, sizeof(struct column));
    for (const struct column *declared = wanted.declared; declared && declared->type; declared++) {
        const char *name = declared->key ? declared->key : declared->heading;
        bool is_per_metric = name && strchr(name, '*');
        for (guint i = 0; i < (is_per_metric ? table->n_metrics : 1); i++) {
            struct column column = *declared;
            if (is_listed(wanted.hidden, column.key))
                column.heading = NULL;
            if (is_per_metric) {
                column.is_further_metric = true;
                column.key = with_metric(column.key, wanted.metrics->items[i]);
                column.heading = with_metric(column.heading, wanted.metrics->items[i]);
            }
            g_array_append_val(columns, column);
        }
    }
    table->n_columns = columns->len;
    table->columns = (void *)g_array_free(columns, FALSE);
    table->rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    table->cells = g_array_new(FALSE, FALSE, sizeof(struct cell));
    table->texts = g_string_chunk_new(TEXT_CHUNK_BYTES);
    table->title = keep(table, wanted.title);
    table->sentence = keep(table, wanted.sentence);
    table->declared = NULL;
    table->metrics = NULL;
    return table;
}

/* NOLINTNEXTLINE(misc-no-recursion): tables nest only as deep as their columns are declared. */
void table_free(struct table *table)
{
    if (!table)
        return;
    for (guint column = 0; column < table->n_columns; column++)
        for (guint i = column; table->columns[column].type == COLUMN_TABLE && i < table->cells->len;
             i += table->n_columns)
            table_free(g_array_index(table->cells, struct cell, i).table);
    g_clear_pointer(&table->word_lists, g_ptr_array_unref);
    table_free(table->marks);
    g_free(table->columns);
    g_array_unref(table->rows);
    g_array_unref(table->cells);
    g_string_chunk_free(table->texts);
    g_free(table);
}

static void add_cell(struct table *table, struct cell cell)
{
    guint index = table->cells->len - table_row(table, table->rows->len - 1)->first_cell;
    g_assert(index < table->n_columns);
    const struct column *column = &table->columns[index];
    if (column->type == COLUMN_TEXT)
        cell.text = keep(table, cell.text);
    if (column->type == COLUMN_WORDS)
        cell.words = keep_words(table, cell.words);
    if (!cell.count && column->if_zero && cell.state == CELL_EXACT) {
        cell.shown = cell.shown ? cell.shown : "";
        if (column->if_zero != ZERO_BLANK)
            cell.state = column->if_zero == ZERO_NULL ? CELL_NULL : CELL_ABSENT;
    }
    cell.shown = keep(table, cell.shown);
    g_array_append_val(table->cells, cell);
}

void table_add_cells(struct table *table, const struct cell *cells, size_t n_cells)
{
    for (size_t place = 0; place < n_cells; place++) {
        const struct cell *cell = &cells[place];
        if (cell->state != CELL_PER_METRIC)
            add_cell(table, *cell);
        for (guint i = 0; cell->state == CELL_PER_METRIC && i < table->n_metrics; i++)
            add_cell(table, cell->amounts ? (struct cell){ extra_amount(cell->amounts, i) }
                                          : (struct cell){ .state = CELL_ABSENT });
    }
}

struct row *table_add_row(struct table *table, uint32_t origin, const struct cell *cells,
                          size_t n_cells)
{
    g_assert(table->cells->len % table->n_columns == 0);
    struct row row = { { .index = origin }, table->cells->len };
    g_array_append_val(table->rows, row);
    table_add_cells(table, cells, n_cells);
    return table_row(table, table->rows->len - 1);
}

void table_add_remark(struct table *table, const char *column, const char *text)
{
    const struct column *filled = table_column(table, column);
    table_add_row(table, 0, NULL, 0)->audience = FOR_PEOPLE;
    for (const struct column *each = table->columns; each->type; each++)
        add_cell(table, (struct cell){ .shown = each == filled ? text : NULL, CELL_ABSENT });
}

struct column *table_column(const struct table *table, const char *name)
{
    for (int by_heading = 0; by_heading < 2; by_heading++)
        for (struct column *column = table->columns; column->type; column++)
            if (g_strcmp0(by_heading ? column->heading : column->key, name) == 0)
                return column;
    g_error("no column %s", name);
}

const struct column *columns_find_sort(const struct column *columns, const char *name)
{
    for (; columns && columns->type; columns++)
        if (is_listed(columns->sort, name))
            return columns;
    return NULL;
}

char **columns_sort_names(const struct column *columns)
{
    g_autoptr(GString) list = g_string_new("");
    for (; columns && columns->type; columns++)
        if (columns->sort)
            g_string_append_printf(list, "%s%s", list->len ? "|" : "", columns->sort);
    return g_strsplit(list->str, "|", -1);
}

static int64_t sort_key(const struct column *column, const struct cell *cell)
{
    if (column->type == COLUMN_COMPARISON)
        return (int64_t)(MAX(cell->old, cell->count) - MIN(cell->old, cell->count));
    return (int64_t)(column->type == COLUMN_NUMBER ? -cell->count : cell->count);
}

static struct rank rank_of(const struct table *table, guint place, const struct column *column)
{
    const struct cell *cell = table_cell(table, place, column);
    struct rank rank = { .index = table_origin(table, place) };
    if (column->type == COLUMN_FUNCTION) {
        rank.name = names_function(cell->profile, (uint32_t)cell->count);
        return rank;
    }
    rank.key = sort_key(column, cell);
    for (const struct column *second = table->columns; second->type; second++)
        if (second->breaks_ties)
            rank.second_key = sort_key(second, table_cell(table, place, second));
    return rank;
}

void table_sort(struct table *table, const struct column *column)
{
    for (guint place = 0; place < table->rows->len; place++)
        table_row(table, place)->rank = rank_of(table, place, column);
    table->columns[column - table->columns].is_dispensable = false;
    table->columns[column - table->columns].is_further_metric = false;
    table->sorted_by = column;
    /* A row starts with its rank. */
    ranking_sort(table->rows);
}

struct rank table_pop_rank(struct table *table, const struct column *column)
{
    guint last = table->rows->len - 1;
    struct rank rank = rank_of(table, last, column);
    g_array_set_size(table->cells, table_row(table, last)->first_cell);
    g_array_set_size(table->rows, last);
    return rank;
}

void table_cut(struct table *table, guint n_rows)
{
    table_fold(table, n_rows);
    g_array_set_size(table->rows, MIN(table->rows->len, n_rows));
}

void table_fold(struct table *table, guint n_rows)
{
    for (guint place = n_rows; place < table->rows->len; place++) {
        table->n_omitted += table_row(table, place)->audience != FOR_SCRIPTS;
        table_row(table, place)->audience = FOR_SCRIPTS;
    }
}
