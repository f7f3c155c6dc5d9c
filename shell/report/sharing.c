/* `sharing`: the cache lines that one thread writes while another could use them. */
#include "shell/query/padding_advice.h"
#include "shell/report/totals.h"

#include <inttypes.h>

enum {
    DEFAULT_LINES = 10,
    MAX_SHOWN_PARTS = 12,
};

static const struct column line_columns[] = {
    { "kind", "kind", COLUMN_TEXT },
    { "name", NULL, COLUMN_TEXT },
    { "type", NULL, COLUMN_TEXT },
    { NULL, "data", COLUMN_TEXT },
    { "threads", "threads", COLUMN_COUNT },
    { "transfers", "transfers", COLUMN_COST },
    { "true_transfers", NULL, COLUMN_COUNT },
    { "folded", NULL, COLUMN_FLAG },
    { "advice", "advice", COLUMN_TEXT },
    { "site_id", NULL, COLUMN_TEXT },
    { "stack", NULL, COLUMN_STACK },
    { "parts", NULL, COLUMN_TABLE },
    { 0 },
};

static const struct column part_columns[] = {
    { "thread", "thread", COLUMN_NUMBER }, { "offset", "offset", COLUMN_CHANGE },
    { "size", "size", COLUMN_COUNT },      { "reads", "reads", COLUMN_COUNT },
    { "writes", "writes", COLUMN_COUNT },  { "name", NULL, COLUMN_TEXT },
    { "site_id", NULL, COLUMN_TEXT },      { "line_offset", NULL, COLUMN_COUNT },
    { "field", "in", COLUMN_TEXT },        { NULL, "by", COLUMN_TEXT },
    { "sources", NULL, COLUMN_TABLE },     { 0 },
};

static const struct column source_columns[] = {
    { "function", NULL, COLUMN_TEXT },
    { "file", NULL, COLUMN_TEXT },
    { "line", NULL, COLUMN_NUMBER, .if_zero = ZERO_NULL },
    { 0 },
};

static struct cell global_cell(const struct line_part *part)
{
    return cell_text(part->datum.kind == HOME_GLOBAL ? part->name.variable : NULL);
}

static struct cell site_cell(const struct report *report, const struct datum *datum)
{
    return cell_text(
        datum->kind == HOME_HEAP ? stack_site_id(report->selection.stacks, datum->number) : NULL);
}

static struct table *source_table(const GArray *frames)
{
    struct table *table = TABLE_NEW(NULL, source_columns);
    FOR_EACH_ITEM (const struct source_frame, frame, frames)
        TABLE_ROW(table, 0, cell_text(frame->function), cell_text(frame->file),
                  { (uint64_t)frame->line });
    return table;
}

/* What people read for a part whose variable or block may be another than the line's. */
static char *describe_part(const struct shared_line *line, const struct line_part *part)
{
    const struct line_part *main_part = line->main_part;
    if (part->name.home != main_part->name.home)
        return g_strdup(part->name.whole);
    int64_t block_start = part->start_in_line - part->name.offset;
    bool is_other_block = part->datum.kind == HOME_HEAP &&
                          block_start != main_part->start_in_line - main_part->name.offset;
    bool is_named = part->name.variable || part->name.type;
    return g_strconcat(is_named ? part->name.brief : "", is_named && is_other_block ? " in " : "",
                       is_other_block ? "another block" : "", NULL);
}

static struct table *part_table(const struct report *report, const struct shared_line *line)
{
    struct table *table = TABLE_NEW(NULL, part_columns, .noun = "part");
    uint32_t last_thread = ALL_THREADS;
    g_autoptr(GArray) frames = NULL;
    FOR_EACH_ITEM (const struct line_part, part, line->parts) {
        if (part->thread != last_thread) {
            g_clear_pointer(&frames, g_array_unref);
            frames = shared_line_sources(&report->selection, line, part->thread);
        }
        g_autofree char *sources = shared_line_describe_sources(frames);
        g_autofree char *place = describe_part(line, part);
        g_autofree char *offset = g_strdup_printf("%" PRId64, part->name.offset);
        TABLE_ROW(table, 0, { part->thread }, { (uint64_t)part->name.offset, .shown = offset },
                  { part->size_bytes }, { part->n_reads }, { part->n_writes }, global_cell(part),
                  site_cell(report, &part->datum), { part->start_in_line },
                  { .text = data_field(&part->name), .shown = place },
                  cell_text(part->thread == last_thread ? NULL : sources),
                  { .table = source_table(frames) });
        last_thread = part->thread;
    }
    if (!report->request->options[OPTION_LIMIT] ||
        request_count(report->request, OPTION_LIMIT, 0) != G_MAXUINT)
        table_fold(table, MIN(table->rows->len, MAX_SHOWN_PARTS));
    return table;
}

static void add_line(struct report *report, struct table *table, const struct shared_line *line)
{
    const struct line_part *part = line->main_part;
    bool is_in_heap = part->datum.kind == HOME_HEAP;
    g_autofree char *advice = padding_advice(report->profile, line);
    g_autofree char *title =
        g_strconcat(line->is_folded ? "many lines of " : "", part->name.whole, NULL);
    TABLE_ROW(table, table->rows->len, cell_text(shared_line_is_false(line) ? "false" : "true"),
              global_cell(part),
              cell_text(part->name.type ? data_type_name(part->name.type) : NULL), cell_text(title),
              { line->n_threads }, { line->n_transfers }, { line->n_true_transfers },
              { line->is_folded }, cell_text(advice), site_cell(report, &part->datum),
              is_in_heap ? cell_stack(report->selection.stacks, part->datum.number)
                         : (struct cell){ .state = CELL_NULL },
              { .table = part_table(report, line) });
}

static bool report_sharing(struct report *report, GError **error)
{
    if (!profile_has_analysis(report->profile, "sharing"))
        return fail(error, "this profile has no shared lines recorded; use --with=sharing, or "
                           "`enable sharing` while the program runs");
    g_auto(owned_shared_lines) found = { 0 };
    shared_lines_init(&found, &report->selection);
    guint n_lines = found.lines->len;
    if (n_lines)
        report_heading(report, "%s cache line%s could change hands %s times, %s by false sharing",
                       text_count(n_lines).text, text_plural(n_lines),
                       text_count(found.n_transfers).text,
                       text_percent(found.n_false_transfers, found.n_transfers).text);
    else
        report_heading(report, "No cache line could change hands %d times or more", MIN_TRANSFERS);
    report_value(report, "transfers", COLUMN_COUNT, (struct cell){ found.n_transfers });
    struct table *table = REPORT_TABLE(
        report, "lines", line_columns, .total = found.n_transfers, .noun = "line", .is_main = true,
        .sentence = "\n{data}: {kind} sharing by {threads} thread{s}, {transfers} transfers "
                    "({transfers%})\n  {advice}");
    guint n_shown = report_limit(report, n_lines, DEFAULT_LINES);
    table->n_omitted = n_lines - n_shown;
    for (guint i = 0; i < n_shown; i++)
        add_line(report, table, &g_array_index(found.lines, struct shared_line, i));
    if (n_lines && found.n_minor)
        report_note(report, "%s more line%s could change hands fewer than %d times.",
                    text_count(found.n_minor).text, text_plural(found.n_minor), MIN_TRANSFERS);
    report_note_metered(report, "sharing");
    return true;
}

const struct command sharing_command = {
    "sharing",
    COMMAND_REPORT,
    "[RANGE]",
    "the cache lines that threads take from each other, and what to pad",
    "It needs --with=sharing. Sharing is false if the threads use different bytes of a line. "
    "Transfers are the most that any schedule could cause.",
    "sharing\nsharing ready.. thread=2",
    .syntax = { TAKES_FORMAT | OPTION_BIT(OPTION_THREAD) | OPTION_BIT(OPTION_PROCESS) |
                    OPTION_BIT(OPTION_LAST) | TAKES_VIEW | TAKES_LIMIT | TAKES_DEPTH,
                0, 0, 1 },
    .report = report_sharing
};
