#include "shell/render/layout.h"

#include "shell/base/arrays.h"
#include "shell/base/text.h"
#include "shell/render/chart.h"
#include "shell/render/stacks.h"

static void lay_table(GArray *pieces, const struct table *table, const struct style *style);

/* Takes the text. */
static void lay(GArray *pieces, enum piece_kind kind, char *text)
{
    struct piece piece = { kind, text };
    g_array_append_val(pieces, piece);
}

/* NOLINTBEGIN(misc-no-recursion): tables nest only as deep as their columns are declared. */
/* Whether it has a stack. */
static bool lay_sentence(GArray *pieces, const struct table *table, guint place,
                         const struct style *style)
{
    g_autofree char *stack = NULL;
    const struct table *inner = NULL;
    for (const struct column *column = table->columns; column->type; column++) {
        const struct cell *cell = table_cell(table, place, column);
        if (column->type == COLUMN_STACK && cell->stacks && !stack)
            stack = stack_lines(cell->stacks, (uint32_t)cell->count, style->depth);
        else if (column->type == COLUMN_TABLE)
            inner = cell->table;
    }
    g_autofree char *sentence = grid_sentence(table, place);
    g_auto(GStrv) lines = g_strsplit(sentence, "\n", -1);
    for (char **line = lines; *line; line++)
        lay(pieces, stack && **line && **line != ' ' ? PIECE_BOLD_LINE : PIECE_LINE,
            g_strdup(*line));
    if (stack && *stack)
        lay(pieces, PIECE_PICTURE, g_strdup(stack));
    if (inner)
        lay_table(pieces, inner, style);
    return stack != NULL;
}

static void lay_table(GArray *pieces, const struct table *table, const struct style *style)
{
    if (table->audience == FOR_SCRIPTS)
        return;
    char *chart =
        table->shape == SHAPE_CURVE ? chart_draw(table, style->width, style->chart_height) : NULL;
    g_autoptr(GArray) grid =
        table->sentence || table->shape == SHAPE_CURVE ? NULL : grid_new(table);
    if (!table->n_columns || chart || (grid ? grid->len : table->sentence && table->rows->len)) {
        if (table->has_gap)
            lay(pieces, PIECE_LINE, g_strdup(""));
        if (table->title)
            lay(pieces, PIECE_LINE, text_printable(table->title));
    }
    if (chart)
        lay(pieces, PIECE_PICTURE, chart);
    if (grid && grid->len)
        g_array_append_vals(pieces,
                            &(struct piece){ PIECE_GRID, NULL, g_steal_pointer(&grid), table }, 1);
    bool has_stacks = false;
    for (guint place = 0; table->sentence && place < table->rows->len; place++)
        if (table_row_is_for(table, place, FOR_PEOPLE))
            has_stacks = lay_sentence(pieces, table, place, style);
    if (table->n_omitted && has_stacks)
        lay(pieces, PIECE_LINE, g_strdup(""));
    if (table->n_omitted)
        lay(pieces, PIECE_LINE,
            g_strdup_printf("(%s more %s%s; limit=all shows them)",
                            text_count(table->n_omitted).text, table->noun,
                            text_plural(table->n_omitted)));
}
/* NOLINTEND(misc-no-recursion) */

static void clear_piece(void *item)
{
    struct piece *piece = item;
    g_free(piece->text);
    g_clear_pointer(&piece->grid, g_array_unref);
}

GArray *layout_document(const struct document *document, const struct style *style,
                        struct short_names *names)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
    g_array_set_clear_func(pieces, clear_piece);
    for (guint i = 0; i < document->tables->len; i++)
        lay_table(pieces, document->tables->pdata[i], style);
    for (guint i = 0; document->notes && i < document->notes->len; i++) {
        g_autofree char *note = g_strconcat(NOTE_START, document->notes->pdata[i], NULL);
        lay(pieces, PIECE_NOTE, text_printable(note));
    }
    FOR_EACH_ITEM (const struct piece, piece, pieces) {
        shown_names_collect(names, piece->text);
        for (guint i = 0; piece->grid && i < piece->grid->len; i++) {
            const GPtrArray *texts = g_array_index(piece->grid, struct grid_column, i).texts;
            for (guint row = 0; row < texts->len; row++)
                shown_names_collect(names, texts->pdata[row]);
        }
    }
    return pieces;
}
