/* `locks`: for how much of the work each lock is held, and where. */
#include "shell/profile/names.h"
#include "shell/query/lock_totals.h"
#include "shell/report/totals.h"

enum {
    DEFAULT_LOCKS = 10,
    MAX_SHOWN_SECTIONS = 5,
};

static const struct column lock_columns[] = {
    { "name", NULL, COLUMN_TEXT },
    { "field", NULL, COLUMN_TEXT },
    { NULL, "lock", COLUMN_TEXT },
    { "kind", "kind", COLUMN_TEXT },
    { "instances", "instances", COLUMN_COUNT },
    { NULL, "several", COLUMN_COUNT, .if_zero = ZERO_NULL },
    { "acquisitions", "acquisitions", COLUMN_COUNT, "acquisitions" },
    { "threads", "threads", COLUMN_COUNT, "threads" },
    { "held_instructions", "held", COLUMN_COST, "held", .breaks_ties = true },
    { "shared_instructions", "by readers", COLUMN_COUNT, .if_zero = ZERO_NULL },
    { "waits", "waits", COLUMN_COUNT, .if_zero = ZERO_NULL },
    { "max_speedup", "speed-up", COLUMN_RATIO },
    { "site_id", NULL, COLUMN_TEXT },
    { "stack", NULL, COLUMN_STACK },
    { "sections", NULL, COLUMN_TABLE },
    { 0 },
};

static const struct column section_columns[] = {
    { "held_instructions", "held", COLUMN_COST },
    { "acquisitions", "acquisitions", COLUMN_COUNT },
    { "function", NULL, COLUMN_TEXT },
    { "file", NULL, COLUMN_TEXT },
    { "line", NULL, COLUMN_NUMBER, .if_zero = ZERO_NULL },
    { NULL, "taken in", COLUMN_TEXT },
    { 0 },
};

static const struct column condition_columns[] = {
    { "waits", "waits", COLUMN_COUNT },     { "signals", "signals", COLUMN_COUNT },
    { "threads", "threads", COLUMN_COUNT }, { "name", NULL, COLUMN_TEXT },
    { "field", NULL, COLUMN_TEXT },         { NULL, "condition", COLUMN_TEXT },
    { "stack", NULL, COLUMN_STACK },        { 0 },
};

static struct cell stack_cell(const struct report *report, const struct lock_total *lock)
{
    return lock->datum.kind == HOME_HEAP ? cell_stack(report->selection.stacks, lock->datum.number)
                                         : (struct cell){ .state = CELL_NULL };
}

static struct table *section_table(const struct report *report, const struct lock_total *lock,
                                   uint64_t n_work)
{
    struct table *table = TABLE_NEW(NULL, section_columns, .total = n_work, .noun = "section");
    FOR_EACH_ITEM (const struct lock_section, section, lock->sections) {
        struct source_frame frame =
            section->caller ? stack_frame(section->caller) : (struct source_frame){ 0 };
        g_autofree char *place = lock_section_describe(section);
        TABLE_ROW(table, 0, { section->figures[LOCK_HELD] },
                  { section->figures[LOCK_ACQUISITIONS] }, cell_text(frame.function),
                  cell_text(frame.file), { (uint64_t)frame.line }, cell_text(place));
    }
    if (request_count(report->request, OPTION_LIMIT, 0) != G_MAXUINT)
        table_fold(table, MIN(table->rows->len, MAX_SHOWN_SECTIONS));
    return table;
}

static void add_lock(struct report *report, struct table *table, const struct lock_totals *totals,
                     const struct lock_total *lock)
{
    const uint64_t *figures = lock->figures;
    double bound = lock_speedup_bound(totals, lock);
    bool is_in_heap = lock->datum.kind == HOME_HEAP;
    TABLE_ROW(
        table, table->rows->len, cell_text(lock->name.variable), cell_text(data_field(&lock->name)),
        cell_text(lock->name.whole), cell_text(lock_kind_name(lock->kind)),
        { figures[LOCK_INSTANCES] }, { figures[LOCK_INSTANCES] > 1 ? figures[LOCK_INSTANCES] : 0 },
        { figures[LOCK_ACQUISITIONS] }, { lock->n_threads }, { figures[LOCK_HELD] },
        { figures[LOCK_HELD_SHARED] }, { figures[LOCK_WAITS] },
        { .ratio = bound, .state = bound > 0 ? CELL_EXACT : CELL_NULL },
        cell_text(is_in_heap ? stack_site_id(report->selection.stacks, lock->datum.number) : NULL),
        stack_cell(report, lock), { .table = section_table(report, lock, totals->n_work) });
}

static void show_conditions(struct report *report, const struct lock_totals *totals)
{
    struct table *table =
        REPORT_TABLE(report, "conditions", condition_columns, .has_gap = true, .noun = "condition");
    FOR_EACH_ITEM (const struct lock_total, lock, totals->locks)
        if (lock->kind == LOCK_CONDITION)
            TABLE_ROW(table, 0, { lock->figures[LOCK_WAITS] }, { lock->figures[LOCK_SIGNALS] },
                      { lock->n_threads }, cell_text(lock->name.variable),
                      cell_text(data_field(&lock->name)), cell_text(lock->name.whole),
                      stack_cell(report, lock));
    if (table->rows->len)
        report_note(report, "How often threads wait on a condition depends on the schedule.");
    table_cut(table, report_limit(report, table->rows->len, DEFAULT_LOCKS));
}

/* The lock with the lowest bound; NULL if none has any. */
static const struct lock_total *find_tightest(const struct lock_totals *totals)
{
    const struct lock_total *tightest = NULL;
    FOR_EACH_ITEM (const struct lock_total, lock, totals->locks)
        if (lock_speedup_bound(totals, lock) > 0 &&
            (!tightest || lock->figures[LOCK_HELD_MOST] > tightest->figures[LOCK_HELD_MOST]))
            tightest = lock;
    return tightest;
}

/* Languages whose locks are inlined, and so unseen. */
static void note_unseen(struct report *report)
{
    const struct profile *profile = report->profile;
    bool has_rust = false;
    bool is_unoptimised = false;
    bool has_go = false;
    for (guint i = 0; i < profile->functions->len; i++) {
        const char *symbol = profile_function(profile, i)->symbol;
        has_rust |= strstr(symbol, "3std2rt") && strstr(symbol, "lang_start");
        /* Only a build without optimisation calls this. */
        is_unoptimised |= strstr(symbol, "Guard") && strstr(symbol, "Deref");
        has_go |= g_str_equal(symbol, "runtime.main");
    }
    if (has_rust && !is_unoptimised)
        report_note(report,
                    "Optimised Rust inlines its locks, and those are not seen. A build with "
                    "opt-level=0 shows them, as do --lock and --unlock.");
    if (has_go)
        report_note(report, "Go's locks belong to goroutines, and are not seen.");
}

static void show_heading(struct report *report, const struct lock_totals *totals)
{
    const struct lock_total *tightest = find_tightest(totals);
    double bound = tightest ? lock_speedup_bound(totals, tightest) : 0;
    report_heading(report, "%s instructions of work", text_count(totals->n_work).text);
    if (tightest)
        report_paragraph(report,
                         "On any number of cores, %s lets it run at most %.2f times as fast as on "
                         "one.",
                         tightest->name.whole, bound);
    else
        report_paragraph(report, totals->locks->len ? "No lock kept two threads apart."
                                                    : "No lock was taken. For the program's own, "
                                                      "run with --lock and --unlock.");
    report_value(report, "work", COLUMN_COUNT, (struct cell){ totals->n_work });
    report_value(report, "max_speedup", COLUMN_RATIO,
                 (struct cell){ .ratio = bound, .state = tightest ? CELL_EXACT : CELL_NULL });
    if (tightest && profile_is_merged(report->profile))
        report_note(report, "Each process has its own locks, so the bounds are for the mean one.");
    else if (tightest && tightest->figures[LOCK_INSTANCES] > 1 &&
             (report->selection.limits_lanes || report->selection.limits_nodes ||
              report->selection.to - report->selection.from > 2))
        report_note(report, "Of several locks with one name, the busiest is found between each two "
                            "marks and with no filter, so their bound is an estimate here.");
}

/* Every program takes the dynamic loader's locks. */
static bool is_minor(const struct report *report, const struct lock_total *lock)
{
    return request_is_for_people(report->request) && !report->request->options[OPTION_LIMIT] &&
           lock->n_threads == 1 && g_str_has_prefix(lock->datum.symbol, "_rtld_");
}

static bool report_locks(struct report *report, GError **error)
{
    if (!profile_has_analysis(report->profile, "locks"))
        return fail(error,
                    "this profile has no locks recorded; use --with=locks, or `enable locks` "
                    "while the program runs");
    g_auto(owned_lock_totals) totals = { 0 };
    lock_totals_init(&totals, &report->selection);
    show_heading(report, &totals);
    struct table *table = REPORT_TABLE(
        report, "locks", lock_columns, .total = totals.n_work, .noun = "lock", .is_main = true,
        .sentence = "\n{lock} ({kind}[, {several} of them]): held for {held%} of the work"
                    "[; speed-up at most {speed-up}]\n"
                    "  {acquisitions} acquisition{s} by {threads} thread{s}, {held} instruction{s}"
                    "[, {by readers} as a reader][; released for {waits} wait{s}]");
    guint n_minor = 0;
    FOR_EACH_ITEM (const struct lock_total, lock, totals.locks) {
        if (is_minor(report, lock))
            n_minor++;
        else if (lock->kind != LOCK_CONDITION)
            add_lock(report, table, &totals, lock);
    }
    report_rank(report, table, "held", DEFAULT_LOCKS);
    table->n_omitted += n_minor;
    show_conditions(report, &totals);
    if (table->rows->len)
        report_paragraph(report, "\nFor the code that runs with a lock held: top metric=held, and "
                                 "tree metric=held.");
    report_note_metered(report, "locks");
    note_unseen(report);
    return true;
}

const struct command locks_command = {
    "locks",
    COMMAND_REPORT,
    "[RANGE]",
    "for how much of the work each lock is held, and the speed-up that leaves",
    "It needs --with=locks. A hold counts for the filters that fit the call which took the lock.",
    "locks sort=acquisitions\ntop metric=held",
    .syntax = { (TAKES_FILTERS & ~OPTION_BIT(OPTION_OCCURRENCE)) | TAKES_ORDER | TAKES_DEPTH, 0, 0,
                1, lock_columns },
    .report = report_locks
};
