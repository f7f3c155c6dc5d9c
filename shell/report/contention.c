#include "shell/report/contention.h"

#include "shell/query/lock_totals.h"
#include "shell/query/shared_lines.h"

enum {
    DEFAULT_ROWS = 10
};

/* Shared lines are kept by thread alone. */
static bool has_lines(const struct selection *selection)
{
    return profile_has_analysis(selection->profile, "sharing") && !selection->has_event &&
           !selection->is_root;
}

static void summarize_lines(struct report *report)
{
    g_auto(owned_shared_lines) found = { 0 };
    shared_lines_init(&found, &report->selection);
    if (!found.lines->len) {
        report_paragraph(report, "\nThreads share no cache line that could change hands often.");
        return;
    }
    const struct shared_line *worst = &g_array_index(found.lines, struct shared_line, 0);
    report_paragraph(
        report, "\nThreads share %s cache line%s, above all for %s (%s sharing); see 'sharing'.",
        text_count(found.lines->len).text, text_plural(found.lines->len),
        worst->main_part->name.whole, shared_line_is_false(worst) ? "false" : "true");
}

static void summarize_locks(struct report *report)
{
    g_auto(owned_lock_totals) totals = { 0 };
    lock_totals_init(&totals, &report->selection);
    const struct lock_total *longest = (const void *)totals.locks->data;
    if (totals.locks->len && longest->figures[LOCK_HELD])
        report_paragraph(report, "\nThe lock held longest is %s, for %s of the work; see 'locks'.",
                         longest->name.whole,
                         text_percent(longest->figures[LOCK_HELD], totals.n_work).text);
}

void contention_summarize(struct report *report)
{
    if (!request_is_for_people(report->request))
        return;
    if (has_lines(&report->selection))
        summarize_lines(report);
    if (profile_has_analysis(report->profile, "locks"))
        summarize_locks(report);
}

/* Rows go by name, since addresses and sites differ between runs. */
struct paired {
    const char *name;
    struct change changes[2];
};

static void add_to_pair(GArray *pairs, const struct data_name *name, enum side side, uint64_t first,
                        uint64_t second)
{
    g_autofree char *joined = name->variable || !name->type
                                  ? g_strdup(name->variable ? name->whole : name->lasting)
                                  : g_strconcat(name->brief, " in ", name->lasting, NULL);
    const char *text = g_intern_string(joined);
    guint number = 0;
    while (number < pairs->len && g_array_index(pairs, struct paired, number).name != text)
        number++;
    struct paired *pair = ARRAY_ITEM(pairs, struct paired, number, text);
    pair->changes[0].of[side] += first;
    pair->changes[1].of[side] += second;
}

static struct cell pair_cell(struct change change)
{
    return (struct cell){ change.of[NEW], .old = change.of[OLD] };
}

static void show_pairs(struct report *report, struct table *table, const GArray *pairs)
{
    FOR_EACH_ITEM (const struct paired, pair, pairs)
        if (change_growth(pair->changes[0]) || change_growth(pair->changes[1]))
            TABLE_ROW(table, table->rows->len, pair_cell(pair->changes[0]),
                      pair_cell(pair->changes[1]), cell_text(pair->name));
    table_sort(table, table->columns);
    table_cut(table, report_limit(report, table->rows->len, DEFAULT_ROWS));
}

static void compare_lines(struct report *report, const struct comparison *comparison)
{
    static const struct column columns[] = {
        { "transfers", "old transfers|new transfers|change|", COLUMN_COMPARISON },
        { "false_transfers", "false", COLUMN_COMPARISON },
        { "name", "shared data", COLUMN_TEXT },
        { 0 },
    };
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(struct paired));
    for (enum side side = OLD; side < N_SIDES; side++) {
        g_auto(owned_shared_lines) found = { 0 };
        shared_lines_init(&found, comparison->sides[side]);
        FOR_EACH_ITEM (const struct shared_line, line, found.lines)
            add_to_pair(pairs, &line->main_part->name, side, line->n_transfers,
                        line->n_transfers - line->n_true_transfers);
    }
    show_pairs(report, REPORT_TABLE(report, "sharing", columns, .has_gap = true, .noun = "name"),
               pairs);
}

static void compare_locks(struct report *report, const struct comparison *comparison)
{
    static const struct column columns[] = {
        { "held_instructions", "old held|new held|change|", COLUMN_COMPARISON },
        { "acquisitions", "acquisitions", COLUMN_COMPARISON },
        { "name", "lock", COLUMN_TEXT },
        { 0 },
    };
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(struct paired));
    for (enum side side = OLD; side < N_SIDES; side++) {
        g_auto(owned_lock_totals) totals = { 0 };
        lock_totals_init(&totals, comparison->sides[side]);
        FOR_EACH_ITEM (const struct lock_total, lock, totals.locks)
            add_to_pair(pairs, &lock->name, side, lock->figures[LOCK_HELD],
                        lock->figures[LOCK_ACQUISITIONS]);
    }
    show_pairs(report, REPORT_TABLE(report, "locks", columns, .has_gap = true, .noun = "lock"),
               pairs);
}

void contention_compare(struct report *report, const struct comparison *comparison)
{
    const struct selection *const *sides = comparison->sides;
    if (comparison->baseline || report->request->options[OPTION_OCCURRENCE])
        return;
    if (has_lines(sides[OLD]) && has_lines(sides[NEW]))
        compare_lines(report, comparison);
    else if (has_lines(sides[OLD]) || has_lines(sides[NEW]))
        report_note(report, "Only %s has sharing, so that is left out.",
                    sides[has_lines(sides[NEW])]->profile->path);
    if (profile_has_analysis(sides[OLD]->profile, "locks") &&
        profile_has_analysis(sides[NEW]->profile, "locks"))
        compare_locks(report, comparison);
}
