#include "shell/screen/typesetting.h"

#include "shell/render/stacks.h"
#include "shell/screen/fitting.h"
#include "shell/screen/meaning.h"

enum {
    MAX_INDENTATION = 40,
    /* Of a tree's cost, for a context to need room for its indentation. */
    DEEP_PERCENT = 2,
    TRUNK_PERCENT = 75,
    MIN_CHART_HEIGHT = 3,
    MAX_CHART_HEIGHT = 10,
    ROWS_PER_CHART_ROW = 6,
};

struct setter {
    struct reader reader;
    struct short_names *names;
    int width;
    bool has_main_rows;
};

static void add_note(struct sheet *sheet, const char *start, const char *note)
{
    g_autofree char *whole = g_strconcat(start, note, NULL);
    g_autofree char *printable = text_printable(whole);
    if (!g_ptr_array_find_with_equal_func(sheet->notes, printable, g_str_equal, NULL))
        g_ptr_array_add(sheet->notes, (void *)sheet_keep(sheet, printable));
}

static void set_text(const struct setter *setter, enum line_kind kind, const char *text)
{
    struct sheet *sheet = setter->reader.sheet;
    g_autofree char *expanded = fitting_expand(setter->names, text, SHOWN_GLUED);
    struct referent referent = meaning_of_text(&setter->reader, kind == LINE_TEXT ? text : NULL);
    guint first = sheet_add_wrapped(sheet, kind, expanded, setter->width);
    sheet_line(sheet, first)->referent = referent;
}

static void set_row(const struct setter *setter, const struct fitting *fitting, guint row)
{
    struct sheet *sheet = setter->reader.sheet;
    guint n_columns = fitting->columns->len;
    const struct fitted_column *main =
        fitting->main < n_columns
            ? &g_array_index(fitting->columns, struct fitted_column, fitting->main)
            : NULL;
    g_autofree char *lead = fitting_join(fitting, row, 0, fitting->main);
    g_autofree char *tail = fitting_join(fitting, row, fitting->main + 1, n_columns);
    struct line *line =
        sheet_add(sheet, row ? LINE_ROW : LINE_HEADING, main ? main->texts->pdata[row] : "");
    line->lead = sheet_keep(sheet, lead);
    line->tail = sheet_keep(sheet, tail);
    line->text_width = main && *tail ? main->width : 0;
    /* Only a name with more than one scope has a tighter form. */
    const char *scope = strstr(line->text, "::");
    if (main && scope && strstr(scope + 1, "::")) {
        g_autofree char *tight =
            fitting_expand(setter->names, main->column->texts->pdata[row], SHOWN_TIGHT);
        line->tight = sheet_keep(sheet, tight);
    }
}

/* Those that had to go have no room, but can still be sorted by. */
static void add_sorts(const struct setter *setter, const struct table *table,
                      const struct fitting *fitting)
{
    struct sheet *sheet = setter->reader.sheet;
    for (const struct column *column = table->columns; column->type; column++) {
        if (!column->sort || !column->heading)
            continue;
        g_autofree char *name = g_strndup(column->sort, strcspn(column->sort, "|"));
        struct sort_spot spot = { sheet_keep(sheet, name), sheet->lines->len,
                                  .is_current = column == table->sorted_by };
        int start = 0;
        FOR_EACH_ITEM (const struct fitted_column, each, fitting->columns) {
            if (each->column->source == column && !(spot.end && each->column->is_left)) {
                spot.start = spot.end ? spot.start : start;
                spot.end = start + each->width;
            }
            start += each->width + COLUMN_GAP;
        }
        g_array_append_val(sheet->sorts, spot);
    }
}

static bool has_headings(const GArray *grid)
{
    bool has_any = false;
    FOR_EACH_ITEM (const struct grid_column, column, grid)
        has_any |= *(const char *)column->texts->pdata[0] != '\0';
    return has_any;
}

static int width_of_indentation(const struct table *tree)
{
    const struct column *depths = table_column(tree, "depth");
    const struct column *costs = table_column(tree, "inclusive");
    uint64_t least = table_cell(tree, 0, costs)->count / 100 * DEEP_PERCENT;
    uint64_t depth = 0;
    for (guint place = 0; place < tree->rows->len; place++)
        if (table_cell(tree, place, costs)->count >= least)
            depth = MAX(depth, table_cell(tree, place, depths)->count);
    return (int)MIN(2 * (depth + 1), MAX_INDENTATION);
}

/* They stand below their lines' code only if all can be read there. */
static void outdent_remarks(struct sheet *sheet, guint first, int width)
{
    bool is_cut = false;
    for (guint i = first; i < sheet->lines->len; i++) {
        const struct line *line = sheet_line(sheet, i);
        is_cut |= line->is_remark && text_width(line->lead) + text_width(line->text) > width;
    }
    for (guint i = first; is_cut && i < sheet->lines->len; i++)
        if (sheet_line(sheet, i)->is_remark)
            sheet_line(sheet, i)->text += strspn(sheet_line(sheet, i)->text, " ");
}

static void set_grid(struct setter *setter, const struct piece *piece)
{
    struct sheet *sheet = setter->reader.sheet;
    const struct table *table = piece->table;
    g_auto(owned_fitting) fitting = { 0 };
    fitting_init(&fitting, piece, setter->names, setter->width,
                 meaning_is_tree(table) ? width_of_indentation(table) : 0);
    bool is_main = meaning_is_main(table);
    guint heading = has_headings(piece->grid) ? sheet->lines->len : NO_LINE;
    guint first = sheet->lines->len;
    if (table->is_main)
        add_sorts(setter, table, &fitting);
    if (heading != NO_LINE)
        set_row(setter, &fitting, 0);
    for (guint place = 0, row = 1; place < table->rows->len; place++) {
        if (!table_row_is_for(table, place, FOR_PEOPLE))
            continue;
        set_row(setter, &fitting, row++);
        meaning_read_row(&setter->reader, table, place);
        struct line *line = sheet_line(sheet, sheet->lines->len - 1);
        line->heading = heading;
        line->is_selectable = is_main;
    }
    meaning_rate_rows(sheet, table, first);
    outdent_remarks(sheet, first, setter->width);
    setter->has_main_rows |= is_main;
    sheet->is_tree |= meaning_is_tree(table);
    if (is_main && fitting.missing->len)
        sheet->missing = sheet_keep(sheet, fitting.missing->str);
}

static void set_piece(struct setter *setter, const struct piece *piece)
{
    if (piece->kind == PIECE_GRID) {
        set_grid(setter, piece);
    } else if (piece->kind == PIECE_PICTURE) {
        g_auto(GStrv) lines = g_strsplit(piece->text, "\n", -1);
        for (char **line = lines; line[1]; line++)
            set_text(setter, LINE_TEXT, *line);
    } else if (*piece->text || setter->reader.sheet->lines->len) {
        set_text(setter, piece->kind == PIECE_BOLD_LINE ? LINE_BOLD : LINE_TEXT, piece->text);
    }
}

static void make_keys_unique(struct sheet *sheet)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < sheet->lines->len; i++) {
        uint64_t *key = &sheet_line(sheet, i)->key;
        guint n_before = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
        /* The table keeps pointing at the first, which stays as it is. */
        g_hash_table_insert(counts, key, GUINT_TO_POINTER(n_before + 1));
        *key = n_before ? sheet_key(*key + n_before, "") : *key;
    }
}

/* A listing starts on its costliest line, and a tree where its trunk ends. */
static bool is_better_start(const struct report *report, const char *command,
                            const struct sheet *sheet, const struct line *line)
{
    const struct line *best = sheet_line(sheet, sheet->first);
    if (sheet->is_tree)
        return !report->request->options[OPTION_UP] && line->parent == sheet->first &&
               (double)line->cost * 100 >
                   (double)sheet_line(sheet, line->heading + 1)->cost * TRUNK_PERCENT;
    return g_str_equal(command, "annotate") && line->cost > best->cost;
}

/* The selection passes over what stands around a tab's list. Elsewhere, all is to be read. */
static void choose_selectable(const struct setter *setter, const char *command)
{
    static const char *const lists[] = { "top",    "tree",    "annotate", "heap",
                                         "events", "threads", NULL };
    struct sheet *sheet = setter->reader.sheet;
    bool is_list = g_strv_contains(lists, command);
    for (guint i = 0; i < sheet->lines->len; i++) {
        struct line *line = sheet_line(sheet, i);
        if (!is_list)
            line->is_selectable =
                line->kind == LINE_ROW || (line->kind != LINE_HEADING && *line->text);
        else if (!setter->has_main_rows)
            line->is_selectable = line->referent.function != NULL;
        if (line->is_selectable && (sheet->first == NO_LINE ||
                                    is_better_start(setter->reader.report, command, sheet, line)))
            sheet->first = i;
    }
}

static char *spell_word(const struct report *report, const char *word)
{
    const struct request *request = report->request;
    const char *const functions[] = { request->arguments[0], request->options[OPTION_UNDER],
                                      request->options[OPTION_UP] };
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        const char *value = i && strchr(word, '=') ? strchr(word, '=') + 1 : word;
        if (g_strcmp0(value, functions[i]) != 0)
            continue;
        g_autofree char *brief = function_words_shorten(report, value);
        return g_strdup_printf("%.*s%s", (int)(value - word), word, brief);
    }
    return g_strdup(word);
}

static const char *spell_command(struct sheet *sheet, const struct report *report,
                                 char *const *words)
{
    g_autoptr(GPtrArray) spelt = g_ptr_array_new_with_free_func(g_free);
    for (; *words; words++)
        g_ptr_array_add(spelt, spell_word(report, *words));
    g_ptr_array_add(spelt, NULL);
    g_autofree char *line = text_join_quoted((char **)spelt->pdata);
    g_autofree char *printable = text_printable(line);
    return sheet_keep(sheet, printable);
}

struct sheet *typesetting_make_sheet(struct report *report, const GPtrArray *warnings,
                                     char *const *words, struct size room)
{
    struct sheet *sheet = sheet_new();
    for (guint i = 0; i < report->tables->len; i++) {
        struct table *table = report->tables->pdata[i];
        meaning_reshape(report, table);
        sheet->n_omitted += table->audience == FOR_SCRIPTS ? 0 : table->n_omitted;
    }
    const struct request *request = report->request;
    g_autoptr(owned_short_names) names =
        shown_names_new(report->profile, request->view.shortens_names);
    g_autoptr(owned_function_words) function_words = function_words_new(report->profile);
    struct style style = { .depth = request_count(request, OPTION_DEPTH, STACK_DEPTH_UNASKED),
                           .width = (guint)room.width,
                           .chart_height = (guint)CLAMP(room.height / ROWS_PER_CHART_ROW,
                                                        MIN_CHART_HEIGHT, MAX_CHART_HEIGHT) };
    g_autoptr(GArray) pieces = layout_document(
        &(struct document){ report->tables, .profile = report->profile }, &style, names);
    struct setter setter = { { sheet, report, function_words }, names, room.width };
    FOR_EACH_ITEM (const struct piece, piece, pieces)
        set_piece(&setter, piece);
    make_keys_unique(sheet);
    choose_selectable(&setter, *words);

    for (guint i = 0; i < warnings->len; i++)
        add_note(sheet, "Warning: ", warnings->pdata[i]);
    for (guint i = 0; i < report->notes->len; i++)
        add_note(sheet, NOTE_START, report->notes->pdata[i]);
    sheet->limit = request_count(request, OPTION_LIMIT, 0);
    sheet->command = spell_command(sheet, report, words);
    return sheet;
}
