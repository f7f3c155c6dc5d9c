#include "shell/screen/meaning.h"

#include <inttypes.h>

enum {
    N_SITE_FRAMES = 4,
    /* A row is hot with one part in so many of the total; or in a listing, of its costliest line.
     */
    HOT_PARTS = 20,
    HOT_PARTS_IN_LISTING = 3,
    WARM_PARTS_OF_HOT = 10,
};

static bool has_key(const struct table *table, const char *key)
{
    return g_strcmp0(table->key, key) == 0;
}

/* NULL unless the table has that column, and the row a value in it. */
static const struct cell *find_cell(const struct table *table, guint place, const char *key)
{
    for (const struct column *column = table->columns; column->type; column++)
        if (g_strcmp0(column->key, key) == 0 && cell_has_value(table_cell(table, place, column)))
            return table_cell(table, place, column);
    return NULL;
}

bool meaning_is_tree(const struct table *table)
{
    return has_key(table, "contexts");
}

static bool is_listing(const struct table *table)
{
    return (has_key(table, "lines") && !table->sentence) || has_key(table, "code");
}

bool meaning_is_main(const struct table *table)
{
    return table->is_main || is_listing(table) || has_key(table, "calls");
}

static void unchain(struct table *table)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    for (guint place = 0; place < table->rows->len; place++) {
        struct cell *name = table_cell(table, place, table_column(table, "name"));
        const char *caller = find_cell(table, place, "caller")->text;
        bool is_recursive = find_cell(table, place, "recursive")->count;
        g_ptr_array_set_size(path, (int)find_cell(table, place, "depth")->count);
        bool follows_gap =
            caller && path->len && g_strcmp0(caller, path->pdata[path->len - 1]) != 0;
        g_autofree char *label =
            follows_gap ? g_strdup_printf("%s (%sfrom %s)", name->text,
                                          is_recursive ? "recursive, " : "", caller)
                        : g_strconcat(name->text, is_recursive ? " (recursive)" : "", NULL);
        name->shown = g_string_chunk_insert_const(table->texts, label);
        table_row(table, place)->audience = FOR_ALL;
        g_ptr_array_add(path, (void *)name->text);
    }
}

/* From the first frame that the user can change. */
static const struct stack *telling_part(const struct cell *cell)
{
    const struct stack *stack = stack_of(cell->stacks, (uint32_t)cell->count);
    const struct stack *own = stack_own_part(cell->stacks, stack);
    return own ? own : stack;
}

static char *describe_stack(const struct stack *stack)
{
    GString *text = g_string_new("");
    for (int i = 0; stack && i < N_SITE_FRAMES; i++, stack = stack->outer) {
        const struct source_frame *frame = &stack->place->source;
        g_autofree char *position = source_position(frame->file, frame->line);
        g_string_append_printf(text, "%s%s", i ? " < " : "", shown_frame(frame));
        if (!i && *position)
            g_string_append_printf(text, " %s", position);
        if (g_str_equal(frame->function, "main"))
            break;
    }
    return g_string_free(text, FALSE);
}

static void tabulate_sites(struct table *table)
{
    struct column *place_column = table_column(table, "allocator");
    table->sentence = NULL;
    table->has_gap = false;
    place_column->heading = "allocated in";
    table_column(table, "blocks left")->heading = NULL;
    table_column(table, "live_blocks")->is_dispensable = true;
    table_column(table, "peak_blocks")->is_dispensable = true;
    for (guint place = 0; place < table->rows->len; place++) {
        g_autofree char *text = describe_stack(telling_part(find_cell(table, place, "stack")));
        if (*text)
            table_cell(table, place, place_column)->shown =
                g_string_chunk_insert(table->texts, text);
    }
}

void meaning_reshape(const struct report *report, struct table *table)
{
    bool is_of_heap = has_key(table, "sites") && table->rows->len &&
                      find_cell(table, 0, "allocator") && find_cell(table, 0, "peak_blocks");
    if (meaning_is_tree(table))
        unchain(table);
    else if (is_of_heap && !report->request->n_arguments && !report->request->options[OPTION_DEPTH])
        tabulate_sites(table);
}

/* Takes the text. */
static const char *keep(const struct reader *reader, char *text)
{
    g_autofree char *owned = text;
    return sheet_keep(reader->sheet, owned);
}

/* Of the first FILE:LINE. */
static int line_in(const char *text)
{
    const char *colon = strchr(text, ':');
    return colon ? (int)CLAMP(g_ascii_strtoll(colon + 1, NULL, 10), 0, G_MAXINT) : 0;
}

/* Among its callers and callees, the function that was asked about is no news. */
struct referent meaning_of_text(const struct reader *reader, const char *text)
{
    struct referent referent = { 0 };
    const char *asked = reader->report->request->arguments[0];
    while (!referent.function || g_strcmp0(referent.function, asked) == 0) {
        g_autofree char *name = NULL;
        g_autofree char *symbol = NULL;
        if (!(text = shown_names_next(text, &name, &symbol)))
            break;
        referent.function = keep(reader, function_words_of_name(reader->words, name, symbol));
        referent.line = line_in(text);
    }
    return referent;
}

/* Each of a line's calls is a remark below it. The line itself leads to its costliest. */
static void read_listing(const struct reader *reader, const struct table *table, guint place,
                         struct line *line)
{
    guint owner = place;
    while (owner && !find_cell(table, owner, "file"))
        owner--;
    const struct cell *number = find_cell(table, owner, "line");
    const struct cell *address = find_cell(table, owner, "address");
    g_autofree char *where = g_strdup_printf("%" PRIu64 " %" PRIx64, number ? number->count : 0,
                                             address ? address->count : 0);
    line->key = sheet_key(sheet_key(0, table->title ? table->title : ""), where);
    line->number = number && owner == place ? (int)number->count : 0;
    line->is_remark = owner != place;
    const struct cell *inner = find_cell(table, owner, "calls");
    const struct table *calls = inner ? inner->table : NULL;
    guint call = owner == place ? 0 : place - owner - 1;
    if (!calls || call >= calls->rows->len)
        return;
    for (guint i = 1; owner == place && i < calls->rows->len; i++)
        if (find_cell(calls, i, "inclusive")->count > find_cell(calls, call, "inclusive")->count)
            call = i;
    line->referent.function =
        keep(reader, function_words_of(reader->words, table_origin(calls, call)));
    if (owner == place || !line->referent.function)
        return;
    line->key = sheet_key(line->key, line->referent.function);
    line->cost = find_cell(calls, call, "inclusive")->count;
}

static void read_context(const struct reader *reader, const struct table *table, guint place,
                         struct line *line)
{
    struct sheet *sheet = reader->sheet;
    line->referent.function =
        keep(reader, function_words_of(reader->words, table_origin(table, place)));
    line->depth = (int)find_cell(table, place, "depth")->count;
    line->has_cost_below =
        !find_cell(table, place, "callee") && line->cost > find_cell(table, place, "self")->count;
    line->parent = line->depth ? sheet->lines->len - 2 : NO_LINE;
    while (line->depth && sheet_line(sheet, line->parent)->depth >= line->depth)
        line->parent = sheet_line(sheet, line->parent)->parent;
    if (line->depth)
        sheet_line(sheet, line->parent)->n_children++;
    line->key = sheet_key(line->depth ? sheet_line(sheet, line->parent)->key : 0,
                          find_cell(table, place, "name")->shown);
}

static char *filter_of(const struct table *table, guint place)
{
    const struct cell *signature = find_cell(table, place, "signature");
    const struct cell *name = signature ? signature : find_cell(table, place, "name");
    const struct cell *number =
        find_cell(table, place, has_key(table, "threads") ? "thread" : "pid");
    if (has_key(table, "events") && name)
        return g_strconcat("event=", name->text, NULL);
    return number ? g_strdup_printf("%s=%" PRIu64, has_key(table, "threads") ? "thread" : "process",
                                    number->count)
                  : NULL;
}

static void read_any(const struct reader *reader, const struct table *table, guint place,
                     struct line *line)
{
    g_autoptr(GString) texts = g_string_new("");
    for (const struct column *column = table->columns; column->type; column++) {
        const struct cell *cell = table_cell(table, place, column);
        if (column->type == COLUMN_FUNCTION && cell->profile == reader->report->profile)
            line->referent.function =
                keep(reader, function_words_of(reader->words, (uint32_t)cell->count));
        if (column->type == COLUMN_TEXT && column->heading && (cell->shown || cell->text))
            g_string_append_printf(texts, "%s ", cell->shown ? cell->shown : cell->text);
    }
    if (!line->referent.function)
        line->referent = meaning_of_text(reader, texts->str);
    const struct cell *number = find_cell(table, place, "line");
    if (number && !find_cell(table, place, "callee"))
        line->referent.line = (int)number->count;
    const struct cell *site = find_cell(table, place, "site_id");
    const char *filter = line->referent.filter = keep(reader, filter_of(table, place));
    line->referent.site = site ? sheet_keep(reader->sheet, site->text) : NULL;
    const char *identity = site         ? site->text
                           : filter     ? filter
                           : texts->len ? texts->str
                                        : line->referent.function;
    line->key = identity ? sheet_key(0, identity) : line->key;
}

void meaning_read_row(const struct reader *reader, const struct table *table, guint place)
{
    struct line *line = sheet_line(reader->sheet, reader->sheet->lines->len - 1);
    const struct column *cost = table->sorted_by && table->sorted_by->type == COLUMN_COST
                                    ? table->sorted_by
                                    : table->columns;
    while (cost->type && cost->type != COLUMN_COST)
        cost++;
    line->cost = cost->type ? table_cell(table, place, cost)->count : 0;
    if (meaning_is_tree(table))
        read_context(reader, table, place, line);
    else if (is_listing(table) && !table->is_main)
        read_listing(reader, table, place, line);
    else
        read_any(reader, table, place, line);
}

void meaning_rate_rows(struct sheet *sheet, const struct table *table, guint first)
{
    uint64_t most = 0;
    for (guint i = first; i < sheet->lines->len; i++)
        most = MAX(most, sheet_line(sheet, i)->cost);
    uint64_t hot = is_listing(table) ? most / HOT_PARTS_IN_LISTING : table->total / HOT_PARTS;
    for (guint i = first; i < sheet->lines->len; i++) {
        struct line *line = sheet_line(sheet, i);
        line->heat = line->cost > hot                       ? HEAT_HOT
                     : line->cost > hot / WARM_PARTS_OF_HOT ? HEAT_WARM
                                                            : HEAT_COLD;
    }
}
