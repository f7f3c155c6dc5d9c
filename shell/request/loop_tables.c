#include "shell/request/loop_tables.h"

#include "shell/base/text.h"

enum {
    MAX_BARE_NAMES = 12
};

const char *const loop_table_titles[2] = { "Loops whose iterations could run in parallel",
                                           "Serial loops, and what holds them back" };

/* How many times as fast the whole program would be. */
static struct cell gain_cell(uint64_t total, uint64_t saving)
{
    return (struct cell){ .ratio =
                              (double)MAX(total, 1) / (double)MAX(total - MIN(saving, total), 1) };
}

static struct table *blocker_table(const GArray *blockers)
{
    static const struct column columns[] = {
        { "name", NULL, COLUMN_TEXT },
        { "kind", NULL, COLUMN_TEXT },
        { "from_line", NULL, COLUMN_NUMBER, .if_zero = ZERO_NULL },
        { "to_line", NULL, COLUMN_NUMBER, .if_zero = ZERO_NULL },
        { "distance", NULL, COLUMN_COUNT, .if_zero = ZERO_NULL },
        { "count", NULL, COLUMN_COUNT },
        PLACE_COLUMNS("example.from."),
        PLACE_COLUMNS("example.to."),
        { 0 },
    };
    struct table *table = TABLE_NEW("blockers", columns);
    FOR_EACH_ITEM (const struct blocker, each, blockers) {
        TABLE_ROW(table, 0, cell_text(each->name), cell_text(dep_kind_names[each->kind]),
                  { (uint64_t)each->from_line }, { (uint64_t)each->to_line }, { each->distance },
                  { each->count });
        for (int is_to = 0; is_to < 2; is_to++) {
            const struct source_frame *frame = is_to ? &each->to : &each->from;
            TABLE_MORE(table, cell_text(frame->function), cell_text(frame->file),
                       { (uint64_t)frame->line });
        }
    }
    return table;
}

/* The file is left out if it is `known`. */
static void append_line(GString *text, const struct source_frame *frame, const char *known)
{
    g_autofree char *position = source_position(frame->file, frame->line);
    if (!frame->line)
        g_string_append(text, shown_frame(frame));
    else if (frame->file == known)
        g_string_append_printf(text, "%d", frame->line);
    else
        g_string_append(text, position);
}

/* `s->pos: RAW io.c:12 -> 14, distance 1` */
static void describe_blockers(GPtrArray *lines, const GArray *blockers, const char *file,
                              guint max_blockers)
{
    for (guint i = 0; i < MIN(blockers->len, max_blockers); i++) {
        const struct blocker *blocker = &g_array_index(blockers, struct blocker, i);
        GString *text = g_string_new("");
        g_string_printf(text, "%s: %s ", blocker->name, dep_kind_names[blocker->kind]);
        append_line(text, &blocker->from, file);
        append_line(g_string_append(text, " -> "), &blocker->to, blocker->from.file ?: file);
        if (blocker->distance)
            g_string_append_printf(text, ", distance %s", text_count(blocker->distance).text);
        if (blocker->op != REDUCE_NONE && blocker->kind == DEP_RAW)
            g_string_append(text, ", only accumulated");
        g_ptr_array_add(lines, g_string_free(text, FALSE));
    }
    if (blockers->len <= max_blockers)
        return;
    guint n_more = blockers->len - max_blockers;
    GString *rest = g_string_new("");
    g_string_printf(rest, "and %u more:", n_more);
    for (guint i = 0; i < MIN(n_more, MAX_BARE_NAMES); i++)
        g_string_append_printf(rest, "%s %s", i ? "," : "",
                               g_array_index(blockers, struct blocker, max_blockers + i).name);
    g_string_append(rest, n_more > MAX_BARE_NAMES ? ", ..." : "");
    g_ptr_array_add(lines, g_string_free(rest, FALSE));
}

static GPtrArray *describe_advice(const struct loop_advice *loop, guint max_blockers)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) directive = g_strsplit(loop->narrow_directive ?: "", "\n", -1);
    for (char **line = directive; *line; line++)
        g_ptr_array_add(lines, g_strdup(*line));
    g_autofree char *clauses = g_strjoinv(" ", (char **)loop->clauses->pdata);
    if (!loop->directive && *clauses && loop->verdict < VERDICT_SERIAL)
        g_ptr_array_add(lines, g_strconcat("with ", clauses, NULL));
    if (loop->remark)
        g_ptr_array_add(lines, g_strconcat("(", loop->remark, ")", NULL));
    describe_blockers(lines, loop->blockers, loop->frame.file, max_blockers);
    return lines;
}

/* Ends a row with the lines that people see below it. */
static void add_lines(struct table *table, const char *column, const GPtrArray *lines)
{
    static const struct column columns[] = { { NULL, "text", COLUMN_TEXT }, { 0 } };
    struct table *inner =
        table->sentence ? TABLE_NEW(NULL, columns, .sentence = "    {text}") : NULL;
    TABLE_MORE(table, { .table = inner });
    for (guint i = 0; i < lines->len; i++)
        if (inner)
            TABLE_ROW(inner, i, cell_text(lines->pdata[i]));
        else
            table_add_remark(table, column, lines->pdata[i]);
}

struct table *loop_table(const char *key, const GArray *loops, const struct advice_layout *layout)
{
    static const struct column columns[] = {
        { "line", "line", COLUMN_NUMBER, .if_zero = ZERO_NULL },
        { "runs", "runs", COLUMN_COUNT },
        { NULL, "instructions", COLUMN_COST },
        { "iterations", "iterations", COLUMN_COUNT },
        { "instructions", "instructions", COLUMN_COUNT },
        { "could_save", NULL, COLUMN_COUNT },
        { "gain", "gain", COLUMN_RATIO },
        { "function", "loop", COLUMN_TEXT },
        { "file", NULL, COLUMN_TEXT },
        { "optimised", NULL, COLUMN_FLAG },
        { NULL, "of", COLUMN_TEXT },
        { "verdict", NULL, COLUMN_TEXT },
        { "reason", "verdict", COLUMN_TEXT },
        { "clauses", NULL, COLUMN_WORDS },
        { "directive", NULL, COLUMN_TEXT },
        { "remark", NULL, COLUMN_TEXT },
        { "blockers", NULL, COLUMN_TABLE },
        { NULL, NULL, COLUMN_TABLE },
        { 0 },
    };
    struct table *table =
        TABLE_NEW(key, columns, .has_gap = true,
                  .hidden = layout->is_of_program ? "line|runs|instructions" : "line",
                  layout->total, .n_omitted = loops->len - layout->n_rows, .noun = "loop");
    if (!layout->is_grid)
        table->sentence =
            "  {function}: {instructions} instructions ({instructions%}), {iterations} "
            "iteration{s}[ of {of}] in {runs} run{s}, gain {gain}\n    {reason}";
    for (guint i = 0; i < layout->n_rows; i++) {
        const struct loop_advice *loop = &g_array_index(loops, struct loop_advice, i);
        const uint64_t *sums = loop->figures.values;
        const char *name = shown_frame(&loop->frame);
        g_autofree char *label = g_strdup_printf("%s, line %d", name, loop->frame.line);
        TABLE_ROW(table, i, { (uint64_t)loop->frame.line }, { sums[DEP_RUNS] },
                  cell_if(layout->is_of_program, (struct cell){ sums[DEP_SERIAL] }),
                  { sums[DEP_ITERATIONS] }, { sums[DEP_SERIAL] }, { loop->saving },
                  gain_cell(layout->total, loop->saving), { .text = name, .shown = label },
                  cell_text(loop->frame.file), { loop->is_optimised },
                  cell_if(loop->is_optimised, cell_text("the compiled loop")),
                  cell_text(verdict_names[loop->verdict]), cell_text(loop->reason),
                  { .words = (char **)loop->clauses->pdata }, cell_text(loop->directive),
                  cell_text(loop->remark), { .table = blocker_table(loop->blockers) });
        g_autoptr(GPtrArray) lines = describe_advice(loop, layout->max_blockers);
        add_lines(table, "reason", lines);
    }
    return table;
}

struct table *serial_pair_table(const struct profile *profile, const GArray *pairs,
                                const struct advice_layout *layout)
{
    static const struct column columns[] = {
        { "could_save", "could save", COLUMN_COUNT },
        { "gain", "gain", COLUMN_RATIO },
        { "function", "in", COLUMN_TEXT },
        { NULL, "calls", COLUMN_TEXT },
        { "first.line", NULL, COLUMN_NUMBER },
        { "first.callees", NULL, COLUMN_TEXT },
        { "first.inclusive", NULL, COLUMN_COUNT },
        { "second.line", NULL, COLUMN_NUMBER },
        { "second.callees", NULL, COLUMN_TEXT },
        { "second.inclusive", NULL, COLUMN_COUNT },
        { "blockers", NULL, COLUMN_TABLE },
        { NULL, NULL, COLUMN_TABLE },
        { 0 },
    };
    struct table *table =
        TABLE_NEW("serial_pairs", columns, .has_gap = true, "Calls that must wait for each other",
                  .hidden = layout->is_of_program ? NULL : "function",
                  .n_omitted = pairs->len - layout->n_rows, .noun = "pair");
    if (!layout->is_grid)
        table->sentence = "  In {function}, {calls}: could save {could_save}, gain {gain}";
    for (guint i = 0; i < layout->n_rows; i++) {
        const struct serial_pair *pair = &g_array_index(pairs, struct serial_pair, i);
        const struct calling_line *first = &pair->calls.first;
        const struct calling_line *second = &pair->calls.second;
        uint64_t saving = call_pair_saving(&pair->calls);
        g_autofree char *calls = g_strdup_printf("%s (line %d) and %s (line %d)", first->costliest,
                                                 first->line, second->costliest, second->line);
        TABLE_ROW(table, i, { saving }, gain_cell(layout->total, saving),
                  cell_text(shown_function(profile, pair->function)), cell_text(calls),
                  { (uint64_t)first->line }, cell_text(first->callees), { first->n_instructions },
                  { (uint64_t)second->line }, cell_text(second->callees),
                  { second->n_instructions }, { .table = blocker_table(pair->blockers) });
        g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
        describe_blockers(lines, pair->blockers, source_entry(profile, pair->function).file,
                          layout->max_blockers);
        add_lines(table, "calls", lines);
    }
    return table;
}
