/* `findings`, with a histogram of sizes. */
#include "shell/report/findings.h"

#include "shell/query/growth.h"
#include "shell/query/site_types.h"
#include "shell/report/sites.h"

enum {
    DEFAULT_FINDINGS = 10,
    SUMMARY_FINDINGS = 3,
    /* Less than these is not worth a line. */
    MIN_TEMPORARIES = 100,
    MIN_SMALL_STEPS = 8,
    MIN_COPIED_BYTES = 1024,
    MIN_SUMMARY_BYTES = 16 << 10,
    BAR_WIDTH = 30,
};

static const struct finding_kind {
    const char *name;
    /* N_SITE_FIGURES for the one that a scan finds. */
    enum site_figure figure;
    uint64_t min_count;
    /* Both follow a number. */
    const char *count_text;
    const char *bytes_text;
} kinds[] = {
    { "bad_free", FIGURE_BAD_FREES, 1, "double or wild free(s)", NULL },
    { "never_touched", FIGURE_UNTOUCHED_BLOCKS, 1, "block(s) never touched", "B" },
    { "never_read", FIGURE_UNREAD_BLOCKS, 1, "block(s) written but never read", "B" },
    { "mostly_unused", FIGURE_UNUSED_BLOCKS, 1, "block(s) mostly unused",
      "B beyond the last byte touched" },
    { "temporary", FIGURE_TEMPORARY, MIN_TEMPORARIES,
      "temporary allocations, freed before the next", "B or so" },
    { "small_steps", FIGURE_SMALL_STEPS, MIN_SMALL_STEPS, "reallocs that grew by an eighth or less",
      "B carried along" },
    { "identical", N_SITE_FIGURES, 1, "block(s) with the same contents as another",
      "B that sharing would save" },
};

/* It has no figure of its own. */
static const struct finding_kind growth_kind = { "stepwise_growth",
                                                 .count_text = "containers grew step by step",
                                                 "B outgrown" };

struct finding {
    const struct finding_kind *kind;
    uint32_t node;
    uint64_t count;
    uint64_t bytes;
    /* In the summary. */
    const struct site_group *group;
    /* Of growth: what to reserve; the elements are 0 if their type is unknown. */
    uint64_t reserve_bytes;
    uint64_t n_reserved;
};

static struct finding examine(const struct heap_stack *stack, const struct finding_kind *kind)
{
    const struct holding *copies = &stack->figures.copies;
    if (kind->figure == N_SITE_FIGURES)
        return (struct finding){ kind, stack->node,
                                 copies->bytes < MIN_COPIED_BYTES ? 0 : (uint64_t)copies->blocks,
                                 (uint64_t)copies->bytes };
    const uint64_t *more = stack->figures.more;
    const struct holding *allocated = &stack->figures.allocated;
    struct finding finding = { kind, stack->node, more[kind->figure], 0 };
    uint64_t mean_bytes =
        allocated->blocks > 0 ? (uint64_t)(allocated->bytes / allocated->blocks) : 0;
    if (kind->figure == FIGURE_TEMPORARY) {
        finding.bytes = finding.count * mean_bytes;
    } else if (kind->figure == FIGURE_SMALL_STEPS) {
        finding.bytes = more[FIGURE_CARRIED_BYTES];
    } else if (kind->figure != FIGURE_BAD_FREES) {
        unsigned of_live = kind->figure - FIGURE_UNTOUCHED_BLOCKS + FIGURE_FIRST_OF_LIVE;
        finding.count += more[of_live];
        finding.bytes = more[kind->figure + 1] + more[of_live + 1];
    }
    return finding;
}

/* Errors first, and then by the bytes involved. */
static int compare_findings(const void *first, const void *second)
{
    const struct finding *a = first;
    const struct finding *b = second;
    if (!a->kind->bytes_text != !b->kind->bytes_text)
        return a->kind->bytes_text ? 1 : -1;
    return COMPARE(b->bytes, a->bytes);
}

/* Those that are worth a line. */
static void add_findings(GArray *findings, const struct heap_stack *stack,
                         const struct site_group *group, uint64_t min_bytes)
{
    for (const struct finding_kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        struct finding finding = examine(stack, kind);
        finding.group = group;
        if (finding.count >= kind->min_count && (!kind->bytes_text || finding.bytes >= min_bytes))
            g_array_append_val(findings, finding);
    }
}

static void add_growths(GArray *findings, const struct report *report,
                        const struct heap_usage *usage, const GArray *stacks)
{
    g_autofree struct growth *growths = growth_find(&report->selection, usage, stacks);
    for (guint i = 0; i < stacks->len; i++) {
        const struct growth *growth = &growths[i];
        if (!growth->n_containers)
            continue;
        struct finding finding = { &growth_kind, g_array_index(stacks, struct heap_stack, i).node,
                                   growth->n_containers, growth->outgrown_bytes,
                                   .reserve_bytes = growth->final_bytes };
        struct site_typing typing = site_typing_of(report->profile, finding.node);
        if (typing.type && typing.type->size_bytes && typing.shape == BLOCK_ARRAY)
            finding.n_reserved = (growth->final_bytes - 1) / typing.type->size_bytes + 1;
        g_array_append_val(findings, finding);
    }
}

static char *describe(const struct finding *finding)
{
    g_auto(GStrv) parts = g_strsplit(finding->kind->count_text, "(s)", -1);
    g_autofree char *what = g_strjoinv(text_plural(finding->count), parts);
    const char *unit = finding->kind->bytes_text;
    return g_strconcat(text_count(finding->count).text, " ", what, unit ? ": " : NULL,
                       text_count(finding->bytes).text, " ", unit, NULL);
}

static const struct column columns[] = {
    { "kind", "finding", COLUMN_TEXT },
    { "count", NULL, COLUMN_COUNT },
    { "bytes", NULL, COLUMN_COUNT },
    { "reserve_bytes", NULL, COLUMN_COUNT, .if_zero = ZERO_ABSENT },
    { "reserve_elements", NULL, COLUMN_COUNT, .if_zero = ZERO_ABSENT },
    { "callers", "in", COLUMN_TEXT },
    SITE_COLUMNS,
    { 0 },
};

/* Up to the place. */
static void start_row(struct table *table, const struct finding *finding)
{
    g_autofree char *text = describe(finding);
    TABLE_ROW(table, 0, { .text = finding->kind->name, .shown = text }, { finding->count },
              { finding->bytes }, { finding->reserve_bytes }, { finding->n_reserved });
}

void findings_summarize(struct report *report, const GArray *groups)
{
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
    FOR_EACH_ITEM (const struct site_group, group, groups)
        add_findings(findings, &group->sum, group, MIN_SUMMARY_BYTES);
    g_array_sort(findings, compare_findings);
    g_array_set_size(findings, MIN(findings->len, SUMMARY_FINDINGS));
    struct table *table = REPORT_TABLE(report, "findings", columns, .has_gap = true,
                                       "Findings:", "  {kind}\n    in {callers}; site {site_id}");
    FOR_EACH_ITEM (const struct finding, finding, findings) {
        struct finding largest = { 0 };
        guint n_sites = 0;
        for (guint i = 0; i < finding->group->members->len; i++) {
            struct finding part = examine(finding->group->members->pdata[i], finding->kind);
            n_sites += part.count != 0;
            largest = part.count > largest.count || !i ? part : largest;
        }
        g_autofree char *place = sites_describe_group(report, finding->group);
        g_autofree char *label = sites_label(report, largest.node, n_sites);
        start_row(table, finding);
        TABLE_MORE(
            table, cell_text(place),
            { .text = stack_site_id(report->selection.stacks, largest.node), .shown = label },
            { .state = CELL_ABSENT }, { .state = CELL_ABSENT });
    }
}

static void show_sizes(struct report *report, const struct heap_usage *usage)
{
    static const struct column size_columns[] = {
        { "min_bytes", "from B", COLUMN_COUNT },
        { "max_bytes", "to B", COLUMN_COUNT },
        { "allocations", "allocations", COLUMN_COST },
        { NULL, "", COLUMN_TEXT },
        { 0 },
    };
    struct table *table = REPORT_TABLE(report, "sizes", size_columns, .has_gap = true,
                                       .total = (uint64_t)usage->total.allocated.blocks);
    uint64_t most = 1;
    for (size_t n_bits = 0; n_bits < N_SIZE_CLASSES; n_bits++)
        most = MAX(most, usage->size_classes[n_bits]);
    for (size_t n_bits = 0; n_bits < N_SIZE_CLASSES; n_bits++) {
        uint64_t count = usage->size_classes[n_bits];
        uint64_t low = n_bits ? UINT64_C(1) << (n_bits - 1) : 0;
        g_autofree char *bar =
            g_strnfill((size_t)((double)count / (double)most * BAR_WIDTH + 0.5), '#');
        if (count)
            TABLE_ROW(table, 0, { low }, { low ? low - 1 + low : 0 }, { count }, cell_text(bar));
    }
}

static bool report_findings(struct report *report, GError **error)
{
    g_auto(owned_heap_usage) usage = { 0 };
    report_heap_usage(report, &usage);
    report_note_lifetimes(report);
    g_autoptr(GArray) stacks = heap_usage_stacks(&usage);
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
    FOR_EACH_ITEM (const struct heap_stack, stack, stacks)
        add_findings(findings, stack, NULL, 0);
    add_growths(findings, report, &usage, stacks);
    g_array_sort(findings, compare_findings);
    report_heading(report, "%s finding%s", text_count(findings->len).text,
                   text_plural(findings->len));
    struct table *table = REPORT_TABLE(
        report, "findings", columns,
        .sentence = "\n{site_id}: {kind}[\n  most end with about {reserve_bytes} B, so reserve "
                    "that at the start][: {reserve_elements} element{s}]" SITE_TYPE_LINE,
        .noun = "finding", .is_main = true);
    FOR_EACH_ITEM (const struct finding, finding, findings) {
        start_row(table, finding);
        TABLE_MORE(table, { .state = CELL_ABSENT }, SITE_CELLS(report, finding->node));
    }
    if (!sites_rank(report, table, NULL, DEFAULT_FINDINGS, error))
        return false;
    show_sizes(report, &usage);
    const struct duplicate_scan *scan = heap_usage_copies_scan(&report->selection);
    if (scan)
        report_note(report,
                    "Contents were compared after %s instructions, in blocks of up to 1 MiB.",
                    text_count(scan->clock).text);
    else
        report_note(report, "With --with=retained, or after 'retained' on a running program, this "
                            "also finds blocks with identical contents.");
    if (profile_has_accesses(report->profile))
        report_note_accesses(report);
    else
        report_note(
            report,
            "With --with=accesses, this also finds blocks that are never read or hardly used.");
    return true;
}

const struct command findings_command = { "findings",
                                          COMMAND_REPORT,
                                          "[SITE] [RANGE]",
                                          "wasted blocks and allocations, and a histogram of sizes",
                                          SITE_HELP,
                                          .syntax = { TAKES_FILTERS | TAKES_LIMIT | TAKES_DEPTH, 0,
                                                      1, 1 },
                                          .report = report_findings,
                                          .completions = { "FUNCTION" } };
