#include "shell/report/gates.h"

#include "core/base/quantity.h"
#include "shell/report/function_table.h"

#include <string.h>

enum {
    N_CULPRITS = 3,
    MAX_PRINTED_VERDICTS = 25,
};

static const char *const scope_names[] = { "total", "function", "event" };

static bool parse_growth(struct gate *gate, const char *text)
{
    const char *percent = strchr(text, '%');
    if (percent) {
        /* As millions, it keeps six decimals. */
        g_autofree char *share = g_strdup_printf("%.*sM", (int)(percent - text), text);
        if (!quantity_parse(share, QUANTITY_COUNT, &gate->millionths_of_percent))
            return false;
        if (percent[1] != '+')
            return !percent[1];
        text = percent + 2;
    }
    return quantity_parse(text, gate->metric->is_bytes ? QUANTITY_BYTES : QUANTITY_COUNT,
                          &gate->amount);
}

/* `text` is what stands before the metric. */
static bool parse_subject(struct gate *gate, const char *text)
{
    size_t scope_bytes = strcspn(text, ":");
    for (enum gate_scope scope = GATE_FUNCTION; scope <= GATE_EVENT; scope++)
        if (strlen(scope_names[scope]) == scope_bytes && g_str_has_prefix(text, scope_names[scope]))
            gate->scope = scope;
    gate->name = g_intern_string(text + scope_bytes + (text[scope_bytes] != '\0'));
    return gate->scope != GATE_TOTAL && *gate->name;
}

bool gate_parse(struct gate *gate, const char *text, GError **error)
{
    *gate = (struct gate){ text };
    const char *equals = strrchr(text, '=');
    g_autofree char *subject = equals ? g_strndup(text, (size_t)(equals - text)) : NULL;
    char *colon = subject ? strrchr(subject, ':') : NULL;
    if (colon)
        *colon = '\0';
    if (!subject || (colon && !parse_subject(gate, subject)))
        return fail(error,
                    "--fail-above=%s: a limit reads instructions=5%%, peak-heap=10M, "
                    "function:NAME:calls=0 or event:NAME:instructions=1%%+10K",
                    text);
    const char *name = colon ? colon + 1 : subject;
    gate->metric = g_str_equal(name, metric_work.name) ? &metric_work : metric_find(name, error);
    if (!gate->metric) {
        g_prefix_error(error, "--fail-above=%s: ", text);
        return false;
    }
    return parse_growth(gate, equals + 1) ||
           fail(error,
                "--fail-above=%s: the growth is a share (5%%), an amount (10M) or both (5%%+10M)",
                text);
}

static struct verdict verdict_on(const struct gate *gate, const char *name, struct change change)
{
    const uint64_t whole = UINT64_C(100) * 1000 * 1000;
    __uint128_t allowed =
        (__uint128_t)change.of[OLD] * gate->millionths_of_percent / whole + gate->amount;
    return (struct verdict){ gate, name, change, (uint64_t)MIN(allowed, INT64_MAX),
                             change.of[NEW] > change.of[OLD] + allowed };
}

/* Returns how many a baseline leaves it unable to judge. */
static guint judge_functions(const struct gate *gate, const struct comparison *comparison,
                             const struct changes *changes, GArray *all)
{
    const struct pairing *pairing = &comparison->pairing;
    g_autofree bool *is_meant = g_new0(bool, pairing->groups->len + 1);
    for (enum side side = OLD; side < N_SIDES; side++) {
        const struct profile *profile = pairing->profiles[side];
        g_autofree bool *matches = selection_match(comparison->sides[side], gate->name, NULL);
        for (uint32_t function = 0; matches && function < profile->functions->len; function++)
            is_meant[pairing->group_of[side][function]] |=
                matches[function] && !hiding_hides(&comparison->sides[side]->hiding, function);
    }
    /* Of calls, a function's own are what one means. */
    const struct change *figures =
        gate->metric == metric_get(METRIC_CALLS) ? changes->self : changes->inclusive;
    guint n_unknown = 0;
    for (uint32_t group = 0; group < pairing->groups->len; group++) {
        struct verdict verdict = verdict_on(gate, NULL, figures[group]);
        verdict.name = is_meant[group] ? pairing_shown_name(pairing, group) : NULL;
        verdict.doubts = figures == changes->inclusive
                             ? changes->doubts[group] & (DOUBT_INCLUSIVE | DOUBT_LOWER_BOUND)
                             : 0;
        verdict.is_unlisted = comparison_is_unlisted(comparison, group);
        verdict.is_bounded = changes->is_bounded[group];
        if (verdict.name && verdict.is_bounded && !verdict.is_exceeded)
            n_unknown += figures[group].of[NEW] != 0;
        else if (verdict.name)
            g_array_append_val(all, verdict);
    }
    return n_unknown;
}

static void judge_events(const struct gate *gate, const struct comparison *comparison,
                         const struct changes *changes, GArray *all)
{
    const GPtrArray *names = comparison->event_names;
    for (enum name_fit fit = 0; fit < N_NAME_FITS && !all->len; fit++) {
        for (guint event = 0; event < names->len; event++) {
            struct verdict verdict =
                verdict_on(gate, g_intern_string(names->pdata[event]), changes->by_event[event]);
            /* The old side's names come first. */
            verdict.is_unlisted =
                comparison->baseline && event >= comparison->baseline->profile->event_names->len;
            if (selection_event_fits(verdict.name, gate->name, fit))
                g_array_append_val(all, verdict);
        }
    }
}

static int compare_verdicts(const void *first, const void *second)
{
    const struct verdict *a = first;
    const struct verdict *b = second;
    return a->is_exceeded != b->is_exceeded
               ? COMPARE(b->is_exceeded, a->is_exceeded)
               : COMPARE(change_growth(b->change), change_growth(a->change));
}

static bool has_listed(const GArray *verdicts)
{
    FOR_EACH_ITEM (const struct verdict, verdict, verdicts)
        if (!verdict->is_unlisted && !verdict->is_bounded)
            return true;
    return false;
}

bool gate_judge(const struct gate *gate, struct report *report, const struct comparison *comparison,
                GArray *verdicts, GError **error)
{
    if (!comparison_require(comparison, gate->metric, gate->scope != GATE_TOTAL, error))
        return false;
    struct changes changes;
    changes_init(&changes, comparison, gate->metric);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct verdict));
    struct verdict total = verdict_on(gate, NULL, changes.total);
    guint n_unknown = 0;
    if (gate->scope == GATE_FUNCTION)
        n_unknown = judge_functions(gate, comparison, &changes, all);
    else if (gate->scope == GATE_EVENT)
        judge_events(gate, comparison, &changes, all);
    else
        g_array_append_val(all, total);
    changes_clear(&changes);
    if (comparison->baseline && !has_listed(all))
        return fail(error, "the baseline %s lacks the %s '%s'%s", report->base->profile->path,
                    scope_names[gate->scope], gate->name,
                    gate->scope == GATE_FUNCTION
                        ? "; it lists the costly ones, and with limit=all every one"
                        : "");
    if (n_unknown)
        report_note(report,
                    "%s also fits %s function%s that the baseline does not list, and that may have "
                    "grown unseen.",
                    gate->text, text_count(n_unknown).text, text_plural(n_unknown));
    if (!all->len)
        return fail(error, "neither profile has the %s '%s'%s", scope_names[gate->scope],
                    gate->name,
                    gate->scope == GATE_FUNCTION && comparison->sides[NEW]->hiding.is_hidden
                        ? " among those that are kept"
                        : "");

    g_array_sort(all, compare_verdicts);
    const struct verdict *sorted = (void *)all->data;
    for (guint i = 0; i < all->len && (i == 0 || sorted[i].is_exceeded); i++)
        g_array_append_val(verdicts, sorted[i]);
    if (sorted->name && sorted->change.of[OLD] && !sorted->change.of[NEW])
        report_note(report, "%s has no %s in the new profile; was it renamed or inlined?",
                    sorted->name, gate->metric->title);
    return true;
}

/* The functions whose own amounts grew most, in the whole comparison. */
static struct table *find_culprits(struct report *report, const struct comparison *comparison,
                                   const struct metric *metric)
{
    struct changes changes;
    changes_init(&changes, comparison, metric);
    g_autoptr(GArray) ranking = ranking_new();
    for (uint32_t group = 0; group < comparison->pairing.groups->len; group++)
        if (change_growth(changes.self[group]) > 0)
            ranking_add(ranking,
                        (struct rank){ .key = change_growth(changes.self[group]), .index = group });
    ranking_sort(ranking);
    static const struct column columns[] = { { "name", NULL, COLUMN_TEXT },
                                             { "self", NULL, COLUMN_COMPARISON },
                                             { "old_is_upper_bound", NULL, COLUMN_FLAG,
                                               .if_zero = ZERO_ABSENT },
                                             { 0 } };
    struct table *table = TABLE_NEW("grew_most", columns);
    g_autoptr(GString) line = g_string_new("");
    for (guint place = 0; place < MIN(ranking->len, N_CULPRITS); place++) {
        struct change change = changes.self[ranking_index(ranking, place)];
        const char *name = pairing_shown_name(&comparison->pairing, ranking_index(ranking, place));
        bool is_bounded = changes.is_bounded[ranking_index(ranking, place)];
        TABLE_ROW(table, place, cell_text(name), diff_cell(change), { is_bounded });
        g_string_append_printf(line, "%s%s (%s%s)", place ? ", " : "", name,
                               text_change(change_growth(change)).text,
                               is_bounded ? " or more" : "");
    }
    if (line->len)
        report_paragraph(report, "The %s grew most in %s.", metric->title, line->str);
    changes_clear(&changes);
    return table;
}

static const struct column verdict_columns[] = {
    { NULL, "", COLUMN_TEXT },
    { "", "old|new|change|", COLUMN_COMPARISON },
    { "allowed", "allowed", COLUMN_CHANGE },
    { "limit", "limit", COLUMN_TEXT },
    { "name", "of", COLUMN_TEXT },
    { "metric", NULL, COLUMN_TEXT },
    { "scope", NULL, COLUMN_TEXT },
    { "exceeded", NULL, COLUMN_FLAG },
    { "estimated", NULL, COLUMN_FLAG, .if_zero = ZERO_ABSENT },
    { "old_is_upper_bound", NULL, COLUMN_FLAG, .if_zero = ZERO_ABSENT },
    { "grew_most", NULL, COLUMN_TABLE },
    { 0 },
};

bool gates_show(struct report *report, const struct comparison *comparison, const GArray *verdicts)
{
    struct table *table =
        REPORT_TABLE(report, "limits", verdict_columns, .has_gap = true, .noun = "row");
    guint limit = MAX(report_limit(report, G_MAXUINT, MAX_PRINTED_VERDICTS), 1);
    bool is_any_exceeded = false;
    for (guint i = 0, n_of_gate = 0; i < verdicts->len; i++) {
        const struct verdict *verdict = &g_array_index(verdicts, struct verdict, i);
        const struct gate *gate = verdict->gate;
        struct table *culprits = verdict->is_exceeded && gate->scope == GATE_TOTAL
                                     ? find_culprits(report, comparison, gate->metric)
                                     : NULL;
        struct cell figures = function_table_inclusive(verdict->doubts, verdict->change.of[NEW]);
        figures.old = verdict->change.of[OLD];
        g_autofree char *bound = g_strconcat("<=", text_count(figures.old).text, NULL);
        figures.shown = verdict->is_bounded ? bound : NULL;
        TABLE_ROW(table, i, cell_text(verdict->is_exceeded ? "EXCEEDED" : "ok"), figures,
                  { verdict->allowed }, cell_text(gate->text), cell_text(verdict->name),
                  cell_text(gate->metric->name), cell_text(scope_names[gate->scope]),
                  { verdict->is_exceeded }, { (verdict->doubts & DOUBT_INCLUSIVE) != 0 },
                  { verdict->is_bounded }, cell_if(culprits, (struct cell){ .table = culprits }));
        n_of_gate = i && verdict[-1].gate == gate ? n_of_gate + 1 : 0;
        if (n_of_gate >= limit)
            table_fold(table, i);
        is_any_exceeded |= verdict->is_exceeded;
    }
    report_value(report, "exceeded", COLUMN_FLAG, (struct cell){ is_any_exceeded });
    return is_any_exceeded;
}
