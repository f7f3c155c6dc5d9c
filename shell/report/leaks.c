/* `leaks`: what the tool's last scan of the program's memory found. */
#include "shell/report/leaks.h"
#include "shell/base/pair_map.h"
#include "shell/query/suppressions.h"
#include "shell/report/sites.h"

enum {
    DEFAULT_LEAKS = 15,
    /* As many as Memcheck compares. */
    DEFAULT_SUPPRESSED_FRAMES = 12,
    MAX_NAMED_ENTRIES = 10,
};

static const char *const kind_names[N_LEAK_KINDS] = { "definite", "indirect", "possible",
                                                      "reachable" };
static const char *const kind_texts[N_LEAK_KINDS] = { "definitely lost", "indirectly lost",
                                                      "possibly lost", "still reachable" };

static const struct column leak_columns[] = {
    { NULL, NULL, COLUMN_NUMBER, "kind" },
    { "kind", "kind", COLUMN_TEXT },
    { "bytes", "bytes", COLUMN_COUNT, .breaks_ties = true },
    { "blocks", "blocks", COLUMN_COUNT },
    SITE_COLUMNS,
    { 0 },
};

/* The scan's rows in the selection. */
struct sorting {
    struct suppressions *suppressions;
    /* A bit for each kind that is asked for. */
    unsigned kinds;
    /* Of const struct leak_row *: those that are not suppressed. */
    GPtrArray *kept;
    /* By entry: what it takes of those; and whether it takes any of the whole scan. */
    struct leak_row *suppressed;
    bool *is_used;
};

static void sorting_clear(struct sorting *sorting)
{
    g_clear_pointer(&sorting->suppressions, suppressions_free);
    g_clear_pointer(&sorting->kept, g_ptr_array_unref);
    g_free(sorting->suppressed);
    g_free(sorting->is_used);
}

typedef struct sorting owned_sorting;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(owned_sorting, sorting_clear)

static void add_leak(struct leak_row *sum, const struct leak_row *row)
{
    sum->bytes += row->bytes;
    sum->blocks += row->blocks;
}

static void sort_leaks(struct sorting *sorting, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    const GArray *entries = sorting->suppressions->entries;
    sorting->kept = g_ptr_array_new();
    sorting->suppressed = g_new0(struct leak_row, entries->len + 1);
    sorting->is_used = g_new0(bool, entries->len + 1);
    FOR_EACH_ITEM (struct leak_row, row, profile->answers.leaks) {
        const struct heap_site *site = profile_heap_site(profile, row->site);
        const struct suppression *entry = suppressions_find(sorting->suppressions, row);
        ptrdiff_t number = entry ? entry - &g_array_index(entries, struct suppression, 0) : 0;
        sorting->is_used[number] |= entry != NULL;
        if (!selection_has(selection, site->node, site->lane) ||
            !selection_has_segment(selection, row->born_segment))
            continue;
        if (entry)
            add_leak(&sorting->suppressed[number], row);
        else
            g_ptr_array_add(sorting->kept, row);
    }
}

/* Its `site` is one of those with the same stack. */
static GArray *merge_leaks(const struct selection *selection, const struct sorting *sorting)
{
    GArray *merged = g_array_new(FALSE, FALSE, sizeof(struct leak_row));
    g_autoptr(GHashTable) numbers = pair_map_new();
    for (guint i = 0; i < sorting->kept->len; i++) {
        const struct leak_row *row = sorting->kept->pdata[i];
        if (!(sorting->kinds >> row->kind & 1))
            continue;
        uint32_t node = profile_heap_site(selection->profile, row->site)->node;
        uint32_t number =
            pair_map_number(numbers, stack_number(stack_of(selection->stacks, node)), row->kind);
        add_leak(ARRAY_ITEM(merged, struct leak_row, number, row->site, row->kind), row);
    }
    return merged;
}

static struct table *add_totals(struct report *report, const struct sorting *sorting)
{
    static const struct column columns[] = {
        { NULL, "", COLUMN_TEXT },
        { "bytes", "bytes", COLUMN_COUNT },
        { "blocks", "blocks", COLUMN_COUNT },
        { 0 },
    };
    struct leak_row totals[N_LEAK_KINDS] = { 0 };
    for (guint i = 0; i < sorting->kept->len; i++) {
        const struct leak_row *leak = sorting->kept->pdata[i];
        add_leak(&totals[leak->kind], leak);
    }
    struct table *table = REPORT_TABLE(report, "leak_totals", columns, SHAPE_MAP);
    for (enum leak_kind kind = 0; kind < N_LEAK_KINDS; kind++)
        TABLE_ROW(table, kind, { .text = kind_names[kind], .shown = kind_texts[kind] },
                  { totals[kind].bytes }, { totals[kind].blocks });
    struct leak_row suppressed = { 0 };
    for (guint i = 0; i < sorting->suppressions->entries->len; i++)
        add_leak(&suppressed, &sorting->suppressed[i]);
    if (suppressed.blocks)
        TABLE_ROW(table, N_LEAK_KINDS, cell_text("suppressed"), { suppressed.bytes },
                  { suppressed.blocks })
            ->audience = FOR_PEOPLE;
    report_note_scan(report);
    return table;
}

static void note_unused(struct report *report, const struct sorting *sorting)
{
    g_autoptr(GString) names = g_string_new("");
    guint n_unused = 0;
    for (guint i = 0; i < sorting->suppressions->entries->len; i++) {
        const struct suppression *entry =
            &g_array_index(sorting->suppressions->entries, struct suppression, i);
        if (!sorting->is_used[i] && *entry->path && n_unused++ < MAX_NAMED_ENTRIES)
            g_string_append_printf(names, "%s%s (%s:%u)", names->len ? ", " : "", entry->name,
                                   names_file_part(entry->path), entry->line);
    }
    if (n_unused)
        report_note(
            report, "%s suppression%s matched nothing, or only what an earlier one took: %s%s",
            text_count(n_unused).text, text_plural(n_unused), names->str,
            n_unused > MAX_NAMED_ENTRIES ? ", and more; 'leaks format=json' has all." : ".");
    guint n_others = sorting->suppressions->n_others;
    if (n_others)
        report_note(report, "%s of the suppressions %s not Memcheck:Leak, and %s no effect.",
                    text_count(n_others).text, n_others > 1 ? "are" : "is",
                    n_others > 1 ? "have" : "has");
}

static void add_entries(struct report *report, const struct sorting *sorting, bool are_used,
                        enum audience audience)
{
    static const struct column columns[] = {
        { "bytes", "suppressed B", COLUMN_COUNT },
        { "blocks", "blocks", COLUMN_COUNT },
        { "name", "by", COLUMN_TEXT },
        { "file", NULL, COLUMN_TEXT },
        { "line", NULL, COLUMN_NUMBER },
        { 0 },
    };
    struct table *table = REPORT_TABLE(report, are_used ? "suppressed" : "unused_suppressions",
                                       columns, .audience = audience, .has_gap = true);
    for (guint i = 0; i < sorting->suppressions->entries->len; i++) {
        const struct suppression *entry =
            &g_array_index(sorting->suppressions->entries, struct suppression, i);
        const struct leak_row *sum = &sorting->suppressed[i];
        if (are_used ? sum->blocks != 0 : !sorting->is_used[i] && *entry->path)
            TABLE_ROW(table, i, { sum->bytes }, { sum->blocks }, cell_text(entry->name),
                      cell_text(*entry->path ? entry->path : NULL), { entry->line });
    }
    table_sort(table, table->columns);
}

void leaks_summarize(struct report *report)
{
    g_auto(owned_sorting) sorting = { suppressions_new(report->profile) };
    sort_leaks(&sorting, &report->selection);
    add_totals(report, &sorting)->has_gap = true;
    add_entries(report, &sorting, true, FOR_SCRIPTS);
    note_unused(report, &sorting);
}

/* The first function that is the user's, or else the first. */
static const char *title_of(struct stack_view *stacks, uint32_t node)
{
    const struct stack *stack = stack_of(stacks, node);
    const struct stack *own = stack_own_part(stacks, stack);
    return stack ? (own ? own : stack)->place->source.function : "no function";
}

static int compare_leaks(const void *first, const void *second)
{
    const struct leak_row *a = *(const struct leak_row *const *)first;
    const struct leak_row *b = *(const struct leak_row *const *)second;
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(b->bytes, a->bytes);
}

/* Sites that the view makes one may need an entry each. */
static bool write_suppressions(struct report *report, const struct sorting *sorting, GError **error)
{
    struct sites_choice choice = sites_choose(report);
    if (choice.place)
        return fail(error, "with format=suppressions, give a site's id, not its place in the list");
    g_autoptr(GHashTable) bodies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *text = g_string_new("");
    guint limit = request_count(report->request, OPTION_LIMIT, G_MAXUINT);
    g_ptr_array_sort(sorting->kept, compare_leaks);
    for (guint i = 0; i < sorting->kept->len && g_hash_table_size(bodies) < limit; i++) {
        const struct leak_row *leak = sorting->kept->pdata[i];
        uint32_t node = profile_heap_site(report->profile, leak->site)->node;
        if (!(sorting->kinds >> leak->kind & 1) || !sites_choice_has(&choice, node, 0))
            continue;
        char *body = suppressions_write_body(
            sorting->suppressions, leak, kind_names[leak->kind],
            request_count(report->request, OPTION_DEPTH, DEFAULT_SUPPRESSED_FRAMES));
        if (!body || !g_hash_table_add(bodies, body))
            continue;
        g_autofree char *title = text_printable(title_of(choice.stacks, node));
        g_string_append_printf(text, "{\n   %s in %s\n%s}\n", kind_texts[leak->kind], title, body);
    }
    report->file_text = g_string_free(text, FALSE);
    return *report->file_text || !choice.word || sites_fail(&choice, error);
}

static bool take_options(struct sorting *sorting, const struct request *request, GError **error)
{
    const char *kinds = request->options[OPTION_ERRORS];
    if (kinds &&
        !suppression_parse_kinds((struct text_span){ kinds, strlen(kinds) }, &sorting->kinds))
        return fail(error, "errors= takes " LEAK_KINDS_EXPECTED ", not '%s'", kinds);
    const char *name = request->options[OPTION_SUPPRESSIONS];
    g_autofree char *path = name ? request_path(request, name) : NULL;
    return !path || suppressions_add_file(sorting->suppressions, path, error);
}

static bool report_leaks(struct report *report, GError **error)
{
    const struct profile *profile = report->profile;
    for (guint i = 0; !profile->answers.leaks && i < profile->remarks->len; i++)
        if (g_str_has_prefix(profile->remarks->pdata[i], "The scan for leaks "))
            return fail(error, "%s", (const char *)profile->remarks->pdata[i]);
    if (!profile->answers.leaks)
        return fail(error, "this profile has no scan for leaks; use --with=leaks, or ask while the "
                           "program runs");
    g_auto(owned_sorting) sorting = { suppressions_new(profile), G_MAXUINT };
    if (!take_options(&sorting, report->request, error))
        return false;
    sort_leaks(&sorting, &report->selection);
    if (request_is(report->request, OPTION_FORMAT, "suppressions"))
        return write_suppressions(report, &sorting, error);
    report_heading(report, "Live blocks after %s instructions",
                   text_count(profile->answers.scan_clock).text);
    add_totals(report, &sorting);
    add_entries(report, &sorting, true, FOR_ALL);
    add_entries(report, &sorting, false, FOR_SCRIPTS);
    note_unused(report, &sorting);
    g_autoptr(GArray) leaks = merge_leaks(&report->selection, &sorting);
    struct table *table = REPORT_TABLE(
        report, "leaks", leak_columns,
        .sentence = "\n{site_id}: {bytes} B in {blocks} block{s}, {kind}" SITE_TYPE_LINE,
        .noun = "site", .is_main = true);
    for (uint32_t i = 0; i < leaks->len; i++) {
        const struct leak_row *leak = &g_array_index(leaks, struct leak_row, i);
        TABLE_ROW(table, i, { leak->kind },
                  { .text = kind_names[leak->kind], .shown = kind_texts[leak->kind] },
                  { leak->bytes }, { leak->blocks },
                  SITE_CELLS(report, profile_heap_site(profile, leak->site)->node));
    }
    if (!sites_rank(report, table, "kind", DEFAULT_LEAKS, error))
        return false;
    guint n_errors =
        report->request->options[OPTION_ERRORS] ? table->rows->len + table->n_omitted : 0;
    return !n_errors || fail(error, "there are leaks that count as errors, at %s site%s",
                             text_count(n_errors).text, text_plural(n_errors));
}

const struct command leaks_command = {
    "leaks",
    COMMAND_REPORT,
    "[SITE] [RANGE]",
    "which live blocks are lost",
    "On a running program it scans now. With a range, the blocks that were allocated in it. "
    "format=suppressions writes entries that accept them.\n" SITE_HELP,
    "leaks ready..\nleaks suppressions=known.supp errors=definite,possible\n"
    "leaks format=suppressions",
    .syntax = { TAKES_FILTERS | TAKES_LIMIT | TAKES_DEPTH | TAKES_PATHS |
                    OPTION_BIT(OPTION_SUPPRESSIONS) | OPTION_BIT(OPTION_ERRORS),
                0, 1, 1, .formats = "text|json|markdown|suppressions" },
    .report = report_leaks,
    .completions = { "FUNCTION" },
    .reads_memory = true
};
