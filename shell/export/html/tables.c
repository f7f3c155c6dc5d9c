/* The reports' typed tables, as shell/web/table.js draws them. */
#include "shell/export/html/page.h"
#include "shell/render/render.h"

static const char *const type_names[] = {
    [COLUMN_COUNT] = "count",   [COLUMN_COST] = "cost",       [COLUMN_CHANGE] = "change",
    [COLUMN_NUMBER] = "number", [COLUMN_ADDRESS] = "address", [COLUMN_FLAG] = "count",
    [COLUMN_RATIO] = "ratio",   [COLUMN_PERCENT] = "percent", [COLUMN_COMPARISON] = "comparison",
    [COLUMN_TEXT] = "text",     [COLUMN_WORDS] = "words",     [COLUMN_FUNCTION] = "function",
    [COLUMN_STACK] = "stack"
};

/* NULL if people do not see the column. */
static const char *key_of(const struct column *column)
{
    if (column->type == COLUMN_TABLE || (!column->heading && column->type != COLUMN_STACK))
        return NULL;
    if (column->key)
        return *column->key ? column->key : type_names[column->type];
    /* A heading may be another column's key. */
    g_autofree char *key = g_strconcat("(", column->heading, ")", NULL);
    return g_intern_string(key);
}

json_t *page_columns(const struct column *columns)
{
    json_t *list = json_array();
    for (const struct column *column = columns; column->type; column++)
        if (key_of(column))
            PAGE_PUSH(list, "{ss ss? ss}", "key", key_of(column), "heading", column->heading,
                      "type", type_names[column->type]);
    return list;
}

static json_t *value_of(struct page *page, enum column_type type, const struct cell *cell)
{
    if (type == COLUMN_TEXT)
        return page_text(page->texts, cell->text);
    json_t *value = render_json_cell(type, cell);
    if (type == COLUMN_FUNCTION)
        json_object_set_new(
            value, "shown",
            page_text(page->texts, shown_function(cell->profile, (uint32_t)cell->count)));
    return value;
}

static json_t *cells_of(struct page *page, const struct table *table, guint place)
{
    json_t *cells = json_object();
    for (const struct column *column = table->columns; column->type; column++) {
        const struct cell *cell = table_cell(table, place, column);
        bool has_value = cell->state != CELL_NULL && cell->state != CELL_ABSENT;
        if (!key_of(column) || !(has_value || cell->shown))
            continue;
        static const char *const signs[CELL_PER_METRIC] = {
            [CELL_AT_LEAST] = "≥", [CELL_AT_MOST] = "≤", [CELL_ESTIMATE] = "~"
        };
        json_object_set_new(cells, key_of(column),
                            json_pack("{so* so* ss*}", "value",
                                      has_value ? value_of(page, column->type, cell) : NULL,
                                      "shown",
                                      cell->shown ? page_text(page->texts, cell->shown) : NULL,
                                      "sign", signs[cell->state]));
    }
    return cells;
}

json_t *page_table(struct page *page, struct table *table)
{
    json_t *made = json_pack("{so so so si}", "title", page_text(page->texts, table->title),
                             "columns", page_columns(table->columns), "total",
                             json_count(table->total), "omitted", (int)table->n_omitted);
    json_t *rows = page_list(made, "rows");
    for (guint place = 0; place < table->rows->len; place++) {
        enum audience audience = table_row(table, place)->audience;
        json_t *last = json_array_get(rows, json_array_size(rows) - 1);
        /* A row that only people see goes on from the one before, and is sorted with it. */
        if (audience == FOR_PEOPLE && last)
            json_array_append_new(json_object_get(last, "below"), cells_of(page, table, place));
        else if (audience != FOR_SCRIPTS)
            PAGE_PUSH(rows, "{so s[]}", "cells", cells_of(page, table, place), "below");
    }
    table_free(table);
    return made;
}

void page_add_table(struct page *page, const char *title, struct table *table)
{
    table->title = title;
    json_array_append_new(json_object_get(page->data, "tables"), page_table(page, table));
}
