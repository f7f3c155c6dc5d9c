#include "shell/screen/fitting.h"

#include "shell/base/text.h"
#include "shell/screen/paint.h"

enum {
    /* The dispensable columns give way until the main text has so much of the width; and the rest.
     */
    AMPLE_PERCENT = 45,
    SCANT_PERCENT = 30,
    MAX_OTHER_TEXT_WIDTH = 28,
    /* The first figure, and its share. */
    N_KEPT = 2,
    /* No figure gives way to a long name further down. */
    N_LEADING_ROWS = 20,
};

char *fitting_expand(struct short_names *names, const char *text, unsigned flags)
{
    g_autofree char *first = g_strdup(text);
    char *end = strstr(first, SHOWN_OR);
    if (end)
        *end = '\0';
    char *expanded = shown_names_expand(names, first, flags);
    /* Three dots take as many bytes. */
    for (char *next = expanded; !paint_has_unicode() && (next = strstr(next, "…"));)
        memset(next, '.', strlen("…"));
    return expanded;
}

static struct fitted_column *column_at(const struct fitting *fitting, guint number)
{
    return &g_array_index(fitting->columns, struct fitted_column, number);
}

static void clear_column(void *item)
{
    g_ptr_array_unref(((struct fitted_column *)item)->texts);
}

/* A function's name is the main text even where its object's is longer. */
static void measure(struct fitting *fitting, const GArray *grid, struct short_names *names)
{
    long best = -1;
    FOR_EACH_ITEM (const struct grid_column, column, grid) {
        struct fitted_column made = { column, g_ptr_array_new_with_free_func(g_free) };
        bool has_names = false;
        for (guint row = 0; row < column->texts->len; row++) {
            char *text = fitting_expand(names, column->texts->pdata[row], 0);
            has_names |= shown_names_are_in(column->texts->pdata[row]);
            g_ptr_array_add(made.texts, text);
            made.width = MAX(made.width, (int)text_width(text));
            made.leading_width = row <= N_LEADING_ROWS ? made.width : made.leading_width;
        }
        long claim = made.width + (has_names ? G_MAXINT16 : 0);
        if (column->is_left && claim > best) {
            best = claim;
            fitting->main = fitting->columns->len;
        }
        g_array_append_val(fitting->columns, made);
    }
    if (best < 0)
        fitting->main = fitting->columns->len;
}

static int room_for_main(const struct fitting *fitting, int width)
{
    for (guint i = 0; i < fitting->columns->len; i++)
        if (i != fitting->main)
            width -= column_at(fitting, i)->width + COLUMN_GAP;
    return width;
}

/* How readily a column goes. */
enum readiness {
    STAYS,
    IS_OTHER_TEXT,
    IS_FIGURE,
    IS_EXTRA,
    IS_DISPENSABLE,
};

static enum readiness readiness_of(const struct fitting *fitting, const struct table *table,
                                   guint number)
{
    const struct grid_column *column = column_at(fitting, number)->column;
    const struct column *source = column->source;
    if (number == fitting->main || number < N_KEPT || source->type == COLUMN_NUMBER ||
        source->type == COLUMN_ADDRESS || (source == table->sorted_by && !column->is_left))
        return STAYS;
    if (column->is_dispensable)
        return IS_DISPENSABLE;
    if (column->is_further_metric || source->type == COLUMN_FUNCTION)
        return IS_EXTRA;
    return column->is_left ? IS_OTHER_TEXT : IS_FIGURE;
}

/* The readiest, and of those the last. */
static bool give_up_column(struct fitting *fitting, const struct table *table, enum readiness least)
{
    guint chosen = 0;
    enum readiness most = STAYS;
    for (guint i = 0; i < fitting->columns->len; i++) {
        enum readiness readiness = readiness_of(fitting, table, i);
        chosen = readiness >= most ? i : chosen;
        most = MAX(most, readiness);
    }
    if (most < least)
        return false;
    const char *heading = column_at(fitting, chosen)->texts->pdata[0];
    if (*heading)
        g_string_append_printf(fitting->missing, "%s%s", fitting->missing->len ? ", " : "",
                               heading);
    g_array_remove_index(fitting->columns, chosen);
    fitting->main -= chosen < fitting->main;
    return true;
}

void fitting_init(struct fitting *fitting, const struct piece *piece, struct short_names *names,
                  int width, int extra_width)
{
    *fitting = (struct fitting){ g_array_new(FALSE, FALSE, sizeof(struct fitted_column)), 0,
                                 g_string_new("") };
    g_array_set_clear_func(fitting->columns, clear_column);
    measure(fitting, piece->grid, names);
    for (guint i = 0; i < fitting->columns->len; i++)
        if (i != fitting->main && column_at(fitting, i)->column->is_left)
            column_at(fitting, i)->width = MIN(column_at(fitting, i)->width, MAX_OTHER_TEXT_WIDTH);
    bool has_main = fitting->main < fitting->columns->len;
    struct fitted_column main =
        has_main ? *column_at(fitting, fitting->main) : (struct fitted_column){ 0 };
    /* Source is read all the way down. */
    int wanted = piece->table->sorted_by ? main.leading_width : main.width;
    int ample = MIN(wanted + extra_width, width * AMPLE_PERCENT / 100 + extra_width / 2);
    int scant = MIN(wanted + extra_width, width * SCANT_PERCENT / 100 + extra_width / 2);
    for (int room = 0; (room = room_for_main(fitting, width)) < ample;)
        if (!give_up_column(fitting, piece->table, room < scant ? IS_OTHER_TEXT : IS_EXTRA))
            break;
    if (has_main)
        column_at(fitting, fitting->main)->width =
            MAX(MIN(room_for_main(fitting, width), main.width + extra_width), 1);
}

void fitting_clear(struct fitting *fitting)
{
    g_array_unref(fitting->columns);
    g_string_free(fitting->missing, TRUE);
}

char *fitting_join(const struct fitting *fitting, guint row, guint first, guint end)
{
    GString *line = g_string_new("");
    for (guint i = first; i < end; i++) {
        const struct fitted_column *each = column_at(fitting, i);
        const char *text = each->texts->pdata[row];
        g_autofree char *cut = text_width(text) > each->width
                                   ? text_shortened(text, each->width - (long)strlen("..."))
                                   : NULL;
        text = cut ? cut : text;
        int padding = MAX(each->width - (int)text_width(text), 0);
        int before = each->column->is_left ? 0 : padding;
        g_string_append_printf(line, "%*s%s%*s", before, "", text, padding - before + COLUMN_GAP,
                               "");
    }
    return g_string_free(line, FALSE);
}
