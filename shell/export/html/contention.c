/* The page's tables of shared lines and of locks. */
#include "shell/export/html/page.h"
#include "shell/query/lock_totals.h"
#include "shell/query/padding_advice.h"

enum {
    MAX_ROWS = 100,
    MAX_DETAILS = 12,
};

static const struct cell blank = { .state = CELL_ABSENT };

static void add_parts(struct table *table, const struct selection *selection,
                      const struct shared_line *line)
{
    for (guint i = 0; i < MIN(line->parts->len, MAX_DETAILS); i++) {
        const struct line_part *part = &g_array_index(line->parts, struct line_part, i);
        g_autoptr(GArray) frames = shared_line_sources(selection, line, part->thread);
        g_autofree char *sources = shared_line_describe_sources(frames);
        g_autofree char *bytes =
            g_strdup_printf("thread %u: %u B at %s of %s", part->thread, part->size_bytes,
                            text_change(part->name.offset).text, part->name.brief);
        TABLE_ROW(table, 0, blank, blank, blank, { part->n_reads }, { part->n_writes },
                  cell_text(bytes), cell_text(sources))
            ->audience = FOR_PEOPLE;
    }
}

static void add_lines(struct page *page)
{
    static const struct column columns[] = {
        { "transfers", "transfers", COLUMN_COST },     { "kind", "sharing", COLUMN_TEXT },
        { "threads", "threads", COLUMN_COUNT },        { "reads", "reads", COLUMN_COUNT },
        { "writes", "writes", COLUMN_COUNT },          { "data", "data", COLUMN_TEXT },
        { "advice", "remedy, and code", COLUMN_TEXT }, { 0 },
    };
    const struct selection *selection = &page->report->selection;
    if (selection->has_event || selection->is_root) {
        report_note(page->report, "The page leaves out shared lines, which are not kept by event "
                                  "or by caller.");
        return;
    }
    g_auto(owned_shared_lines) found = { 0 };
    shared_lines_init(&found, selection);
    struct table *table = TABLE_NEW(NULL, columns, .total = found.n_transfers);
    for (guint i = 0; i < MIN(found.lines->len, MAX_ROWS); i++) {
        const struct shared_line *line = &g_array_index(found.lines, struct shared_line, i);
        g_autofree char *advice = padding_advice(selection->profile, line);
        TABLE_ROW(table, i, { line->n_transfers },
                  cell_text(shared_line_is_false(line) ? "false" : "true"), { line->n_threads },
                  blank, blank, cell_text(line->main_part->name.whole), cell_text(advice));
        add_parts(table, selection, line);
    }
    table->n_omitted = found.lines->len - MIN(found.lines->len, MAX_ROWS);
    page_add_table(page, "Shared cache lines", table);
}

static void add_locks(struct page *page)
{
    static const struct column columns[] = {
        { "held", "held", COLUMN_COST },
        { "acquisitions", "acquisitions", COLUMN_COUNT },
        { "waits", "waits", COLUMN_COUNT, .if_zero = ZERO_ABSENT },
        { "threads", "threads", COLUMN_COUNT },
        { "speedup", "speed-up at most", COLUMN_RATIO },
        { "kind", "kind", COLUMN_TEXT },
        { "lock", "lock, and where it is taken", COLUMN_TEXT },
        { 0 },
    };
    g_auto(owned_lock_totals) totals = { 0 };
    lock_totals_init(&totals, &page->report->selection);
    struct table *table = TABLE_NEW(NULL, columns, .total = totals.n_work);
    for (guint i = 0; i < MIN(totals.locks->len, MAX_ROWS); i++) {
        const struct lock_total *lock = &g_array_index(totals.locks, struct lock_total, i);
        double bound = lock_speedup_bound(&totals, lock);
        TABLE_ROW(table, i, { lock->figures[LOCK_HELD] }, { lock->figures[LOCK_ACQUISITIONS] },
                  { lock->figures[LOCK_WAITS] }, { lock->n_threads },
                  cell_if(bound > 0, (struct cell){ .ratio = bound }),
                  cell_text(lock_kind_name(lock->kind)), cell_text(lock->name.whole));
        for (guint j = 0; j < MIN(lock->sections->len, MAX_DETAILS); j++) {
            const struct lock_section *section =
                &g_array_index(lock->sections, struct lock_section, j);
            g_autofree char *place = lock_section_describe(section);
            TABLE_ROW(table, 0, { section->figures[LOCK_HELD] },
                      { section->figures[LOCK_ACQUISITIONS] }, { section->figures[LOCK_WAITS] },
                      blank, blank, blank, cell_text(place))
                ->audience = FOR_PEOPLE;
        }
    }
    table->n_omitted = totals.locks->len - MIN(totals.locks->len, MAX_ROWS);
    page_add_table(page, "Locks", table);
}

void page_add_contention(struct page *page)
{
    if (profile_has_analysis(page->report->profile, "sharing"))
        add_lines(page);
    if (profile_has_analysis(page->report->profile, "locks"))
        add_locks(page);
}
