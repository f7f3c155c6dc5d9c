/* `heap`, and `dump-heap` with no file: allocation sites with their stacks. */
#include "shell/query/allocation_wrappers.h"
#include "shell/query/pool_usage.h"
#include "shell/query/site_groups.h"
#include "shell/report/export.h"
#include "shell/report/resident.h"
#include "shell/report/sites.h"
#include "shell/report/type_tables.h"

enum {
    DEFAULT_SITES = 10,
    SNAPSHOT_SITES = 25,
    N_LEADING_GROUPS = 3,
    TAKES_SITES = TAKES_FILTERS | TAKES_ORDER | TAKES_DEPTH | OPTION_BIT(OPTION_AT),
};

/* What a site's `live` figures mean. */
enum view {
    VIEW_END,
    VIEW_PEAK,
    VIEW_GROWTH,
};

/* clang-format off */
#define FIGURE_COLUMNS \
    { "live_bytes", "live B", COLUMN_COUNT, "live|live_bytes" }, \
    { "live_blocks", "blocks", COLUMN_COUNT, "blocks|live_blocks" }, \
    { "peak_bytes", "B at peak", COLUMN_COUNT, "peak|peak_bytes" }, \
    { "peak_blocks", "blocks at peak", COLUMN_COUNT }, \
    { "allocated_bytes", "allocated B", COLUMN_COUNT, "allocated|allocated_bytes", true }, \
    { "allocations", "allocations", COLUMN_COUNT, "allocations" }
/* clang-format on */

static const struct column heap_columns[] = {
    FIGURE_COLUMNS,
    { NULL, "blocks left", COLUMN_COUNT, .if_zero = ZERO_ABSENT },
    { "allocator", "allocator", COLUMN_TEXT },
    SITE_COLUMNS,
    { 0 },
};

static const struct column pool_columns[] = {
    FIGURE_COLUMNS,
    { NULL, "blocks left", COLUMN_COUNT, .if_zero = ZERO_ABSENT },
    { "pools", "pools", COLUMN_COUNT },
    { "live_pools", "live pools", COLUMN_COUNT },
    { "pool_id", "pool", COLUMN_TEXT },
    { "stack", NULL, COLUMN_STACK },
    { 0 },
};

static const struct column group_columns[] = {
    FIGURE_COLUMNS,
    { "sites", NULL, COLUMN_COUNT },
    { "site_id", "sites", COLUMN_TEXT },
    { "file", "file", COLUMN_TEXT },
    { "line", NULL, COLUMN_NUMBER, .if_zero = ZERO_NULL },
    { NULL, "line", COLUMN_TEXT },
    { "function", "function", COLUMN_TEXT },
    { "name", "function", COLUMN_TEXT },
    { "object", "object", COLUMN_TEXT },
    { 0 },
};

static const struct column type_columns[] = {
    FIGURE_COLUMNS,
    { "sites", NULL, COLUMN_COUNT },
    { "site_id", "sites", COLUMN_TEXT },
    { "type_bytes", "size", COLUMN_COUNT, .if_zero = ZERO_NULL },
    { "type", "type", COLUMN_TEXT },
    { 0 },
};

/* By `enum site_grouping`. */
static const struct grouping {
    const char *noun;
    const char *key;
    /* What people have no room for. */
    const char *hidden;
} groupings[] = {
    { "function", "functions", "live_blocks|peak_blocks|file|object" },
    { "line", "lines", "live_blocks|peak_blocks|file" },
    { "file", "files", "live_blocks|peak_blocks" },
    { "object", "objects", "live_blocks|peak_blocks" },
};

static struct holding live_in(const struct heap_figures *figures, enum view view)
{
    if (view != VIEW_GROWTH)
        return view == VIEW_PEAK ? figures->at_peak : figures->at_end;
    return (struct holding){
        (int64_t)((uint64_t)figures->at_end.bytes - (uint64_t)figures->at_start.bytes),
        (int64_t)((uint64_t)figures->at_end.blocks - (uint64_t)figures->at_start.blocks)
    };
}

/* `at=MARK` ends the range there. */
static bool choose_view(struct report *report, bool may_show_growth, enum view *view,
                        GError **error)
{
    const char *at = report->request->options[OPTION_AT];
    *view = may_show_growth && report->selection.from && !at ? VIEW_GROWTH : VIEW_END;
    if (request_is(report->request, OPTION_AT, "peak"))
        *view = VIEW_PEAK;
    return !at || *view == VIEW_PEAK || selection_end_at(&report->selection, at, error);
}

/* `id` is the column that it starts with. */
static char *choose_sentence(enum view view, const char *sort, const char *id, const char *end)
{
    bool leads_with_peak = view == VIEW_PEAK || g_str_has_prefix(sort, "peak");
    const char *live = view == VIEW_PEAK     ? ""
                       : view == VIEW_GROWTH ? "{live_bytes} B in {live_blocks} block{s}; "
                       : leads_with_peak     ? "[{live_bytes} B in {blocks left} block{s} live; ]"
                                             : "{live_bytes} B in {live_blocks} block{s} live; ";
    return g_strconcat(
        "\n{", id,
        "}: ", leads_with_peak ? "{peak_bytes} B in {peak_blocks} block{s} at the peak; " : "",
        live, "{allocated_bytes} B in all from {allocations} call{s}", end, NULL);
}

/* What `heap` or `dump-heap` is asked for. */
struct listing {
    struct report *report;
    const struct heap_usage *usage;
    enum view view;
    bool is_snapshot;
    const char *sort;
    guint limit;
};

static bool is_listed(const struct listing *listing, const struct heap_figures *sums)
{
    struct holding live = live_in(sums, listing->view);
    return live.bytes || live.blocks ||
           (!listing->is_snapshot && listing->view != VIEW_PEAK && sums->allocated.blocks);
}

static void start_row(const struct listing *listing, struct table *table,
                      const struct heap_figures *sums)
{
    if (listing->view == VIEW_GROWTH)
        table->columns[0].type = table->columns[1].type = COLUMN_CHANGE;
    TABLE_ROW(table, table->rows->len, HOLDING_CELLS(live_in(sums, listing->view)),
              HOLDING_CELLS(sums->at_peak), HOLDING_CELLS(sums->allocated));
}

static bool add_sites(const struct listing *listing, const GArray *stacks, GError **error)
{
    struct report *report = listing->report;
    const struct profile *profile = report->profile;
    g_autofree char *sentence =
        choose_sentence(listing->view, listing->sort, "site_id", " of {allocator}" SITE_TYPE_LINE);
    struct table *table = REPORT_TABLE(report, "sites", heap_columns, .sentence = sentence,
                                       .noun = "site", .is_main = true);
    FOR_EACH_ITEM (const struct heap_stack, stack, stacks) {
        start_row(listing, table, &stack->figures);
        TABLE_MORE(table, { (uint64_t)live_in(&stack->figures, listing->view).blocks },
                   cell_text(shown_function(profile, profile_node(profile, stack->node)->function)),
                   SITE_CELLS(report, stack->node));
    }
    return sites_rank(report, table, listing->sort, listing->limit, error);
}

/* The node of the member that would come first in the list of sites. */
static uint32_t first_member(const struct listing *listing, const struct site_group *group)
{
    static const struct column columns[] = { FIGURE_COLUMNS, { 0 } };
    struct table *table = TABLE_NEW(NULL, columns);
    for (guint i = 0; i < group->members->len; i++)
        start_row(listing, table, &((const struct heap_stack *)group->members->pdata[i])->figures);
    table_sort(table, columns_find_sort(table->columns, listing->sort));
    const struct heap_stack *first = group->members->pdata[table_origin(table, 0)];
    table_free(table);
    return first->node;
}

static void add_group(const struct listing *listing, struct table *table,
                      const struct site_group *group, enum site_grouping by)
{
    const struct report *report = listing->report;
    static const struct stack_place nowhere = { { "[no stack]" } };
    const struct stack_place *place = group->stack ? group->stack->place : &nowhere;
    const struct source_frame *frame = &place->source;
    const char *object = profile_object(report->profile, place->code.object)->path;
    uint32_t first = first_member(listing, group);
    g_autofree char *sites = sites_label(report, first, group->members->len);
    g_autofree char *position = source_position(frame->file, frame->line);
    start_row(listing, table, &group->sum.figures);
    TABLE_MORE(
        table, { group->members->len },
        { .text = stack_site_id(report->selection.stacks, first), .shown = sites },
        cell_if(by != SITES_BY_OBJECT,
                (struct cell){ .text = frame->file, .shown = frame->file ? NULL : "[no file]" }),
        cell_if(by == SITES_BY_LINE, (struct cell){ (uint64_t)frame->line }),
        cell_if(by == SITES_BY_LINE, cell_text(position)),
        cell_if(by == SITES_BY_LINE, cell_text(shown_frame(frame))),
        cell_if(by == SITES_BY_FUNCTION, cell_text(shown_frame(frame))),
        cell_if(by == SITES_BY_FUNCTION || by == SITES_BY_OBJECT,
                (struct cell){ .text = object,
                               .shown = *object ? names_file_part(object) : "[no file]" }));
}

static void note_libraries(const struct listing *listing, const struct table *table,
                           const GArray *groups)
{
    struct stack_view *stacks = listing->usage->stacks;
    bool has_foreign = false;
    bool has_skipped = false;
    for (guint place = 0; place < table->rows->len; place++) {
        const struct site_group *group =
            &g_array_index(groups, struct site_group, table_origin(table, place));
        has_foreign |= place < N_LEADING_GROUPS && group->by != SITES_BY_OWN_LINE &&
                       stack_own_part(stacks, group->stack) != group->stack;
        for (guint i = 0; i < group->members->len; i++) {
            const struct heap_stack *member = group->members->pdata[i];
            const struct stack *whole = stack_of(stacks, member->node);
            const struct stack *own =
                group->by == SITES_BY_OWN_LINE ? stack_own_part(stacks, whole) : NULL;
            has_skipped |= own && own != whole;
        }
    }
    if (has_skipped)
        report_note(listing->report, "What a library allocates stands at the line of yours that "
                                     "called it; wrappers=show gives the library's line.");
    if (has_foreign && !frame_patterns_any(listing->report->selection.patterns))
        report_note(
            listing->report,
            "keep=mine gives what libraries allocate to the code of yours that called them.");
}

static bool add_groups(const struct listing *listing, const GArray *stacks, GError **error)
{
    struct report *report = listing->report;
    enum site_grouping by = SITES_BY_FUNCTION;
    while (!request_is(report->request, OPTION_BY, groupings[by].noun))
        by++;
    struct sites_choice choice = sites_choose(report);
    if (choice.place)
        return fail(error, "with by=, give a site's id, not its place in the list");
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(struct heap_stack));
    FOR_EACH_ITEM (const struct heap_stack, stack, stacks)
        if (sites_choice_has(&choice, stack->node, 0))
            g_array_append_vals(chosen, stack, 1);
    if (choice.word && !chosen->len)
        return sites_fail(&choice, error);
    bool wants_own_lines = by == SITES_BY_LINE && request_is_for_people(report->request) &&
                           stack_view_hides_wrappers(listing->usage->stacks);
    g_autoptr(GArray) groups =
        site_groups_new(listing->usage, chosen, wants_own_lines ? SITES_BY_OWN_LINE : by, NULL);
    struct table *table =
        REPORT_TABLE(report, groupings[by].key, group_columns, .has_gap = true,
                     .hidden = groupings[by].hidden, .noun = groupings[by].noun, .is_main = true);
    FOR_EACH_ITEM (const struct site_group, group, groups)
        add_group(listing, table, group, by);
    report_rank(report, table, listing->sort, 2 * listing->limit);
    if (by != SITES_BY_OBJECT && request_is_for_people(report->request))
        note_libraries(listing, table, groups);
    return true;
}

/* A flag for each of the profile's heap sites, for the caller to free; NULL on failure. */
static bool *choose_sites(const struct listing *listing, GError **error)
{
    const struct profile *profile = listing->usage->profile;
    struct sites_choice choice = sites_choose(listing->report);
    if (choice.place) {
        fail(error, "with by=, give a site's id, not its place in the list");
        return NULL;
    }
    bool *has_site = g_new(bool, profile->heap_sites->len + 1);
    for (guint i = 0; i < profile->heap_sites->len; i++)
        has_site[i] = sites_choice_has(&choice, profile_heap_site(profile, i)->node, 0);
    return has_site;
}

static bool add_types(const struct listing *listing, GError **error)
{
    struct report *report = listing->report;
    g_autofree bool *has_site = choose_sites(listing, error);
    if (!has_site)
        return false;
    for (guint i = 0; i < listing->usage->profile->heap_sites->len; i++)
        has_site[i] &= is_listed(listing, &listing->usage->by_site[i]);
    g_autoptr(GArray) groups = type_usage_groups(listing->usage, has_site);
    struct sites_choice choice = sites_choose(report);
    if (choice.word && !groups->len)
        return sites_fail(&choice, error);
    struct table *table =
        REPORT_TABLE(report, "types", type_columns, .has_gap = true,
                     .hidden = "live_blocks|peak_blocks", .noun = "type", .is_main = true);
    FOR_EACH_ITEM (const struct type_group, group, groups) {
        g_autofree char *sites = sites_label(report, group->node, group->n_sites);
        start_row(listing, table, &group->figures);
        TABLE_MORE(table, { group->n_sites },
                   { .text = stack_site_id(report->selection.stacks, group->node), .shown = sites },
                   { group->type ? group->type->size_bytes : 0 }, type_tables_group_cell(group));
        if (!group->type)
            type_tables_note_unknown(report, group->figures.at_peak.bytes,
                                     listing->usage->total.at_peak.bytes);
    }
    report_rank(report, table, listing->sort, 2 * listing->limit);
    return true;
}

static bool add_pools(const struct listing *listing, GError **error)
{
    struct report *report = listing->report;
    const struct heap_usage *usage = listing->usage;
    const char *word = report->request->arguments[0];
    g_autofree bool *has_site = choose_sites(listing, error);
    if (!has_site)
        return false;
    g_autoptr(GArray) groups = pool_usage_groups(usage, &report->selection, has_site);
    g_autofree char *sentence = choose_sentence(listing->view, listing->sort, "pool_id",
                                                "\n  {pools} pool{s}, {live pools} left, made in");
    struct table *table = REPORT_TABLE(report, "pools", pool_columns, .sentence = sentence,
                                       .noun = "stack", .is_main = true);
    int64_t pooled_bytes = 0;
    FOR_EACH_ITEM (const struct pool_group, group, groups) {
        if (!is_listed(listing, &group->sum.figures))
            continue;
        struct holding live = live_in(&group->sum.figures, listing->view);
        start_row(listing, table, &group->sum.figures);
        TABLE_MORE(table, { (uint64_t)live.blocks }, { group->n_pools }, { group->n_live },
                   cell_text(pool_usage_id(usage, group->sum.node)),
                   cell_stack(usage->stacks, group->sum.node));
        pooled_bytes += live.bytes;
    }
    if (word && !table->rows->len)
        return fail(error, "no site that fits '%s' has blocks in a pool", word);
    report_rank(report, table, listing->sort, listing->limit);
    int64_t other_bytes = live_in(&usage->total, listing->view).bytes - pooled_bytes;
    if (!groups->len)
        report_note(report,
                    "No block was in a pool. --allocator, or 'allocator add' while the program "
                    "runs, says which functions manage pools; see 'help allocator'.");
    else if (!report->request->n_arguments)
        report_paragraph(report,
                         "\nOutside the pools, with the room that they have not handed out: %s B. "
                         "'heap POOL' lists a pool's sites.",
                         (listing->view == VIEW_GROWTH ? text_change(other_bytes)
                                                       : text_count((uint64_t)other_bytes))
                             .text);
    return true;
}

static void add_overview(struct report *report, const struct heap_usage *usage, enum view view,
                         bool with_chart)
{
    const struct selection *selection = &report->selection;
    const char *end = selection_moment_name(report->profile, selection->to);
    if (g_str_equal(end, "now"))
        end = report->profile->end ? "the end" : "the last save";
    if (view == VIEW_GROWTH)
        report_heading(report, "Heap growth: %s B",
                       text_change(live_in(&usage->total, view).bytes).text);
    else if (view == VIEW_PEAK)
        report_heading(report, "Heap at its peak, after %s instructions",
                       text_count(usage->peak_clock).text);
    else
        report_heading(report, "Heap at %s, after %s instructions", end,
                       text_count(profile_moment(report->profile, selection->to)->clock).text);
    totals_add_heap(report, usage);

    static const struct column columns[] = { { "peak_bytes", NULL, COLUMN_COUNT },
                                             { "live_bytes", NULL, COLUMN_COUNT },
                                             { 0 } };
    bool is_whole = !selection->limits_lanes && !selection->limits_nodes;
    uint64_t at_peak = profile_moment(report->profile, usage->peak_moment)->peak_overhead_bytes;
    TABLE_ROW(REPORT_TABLE(report, "estimated_overhead", columns, SHAPE_RECORD,
                           is_whole && at_peak ? FOR_ALL : FOR_SCRIPTS,
                           .sentence =
                               "The allocator's headers and rounding add an estimated "
                               "{peak_bytes} B at the peak, and {live_bytes} B at the end."),
              0, { at_peak }, { profile_moment(report->profile, selection->to)->overhead_bytes });
    resident_add(report, true);
    totals_add_curve(report, "curve")->audience = with_chart && is_whole ? FOR_ALL : FOR_SCRIPTS;
}

static bool show_heap(struct report *report, bool is_snapshot, GError **error)
{
    enum view view = VIEW_END;
    if (!choose_view(report, !is_snapshot, &view, error))
        return false;
    g_auto(owned_heap_usage) usage = { 0 };
    report_heap_usage(report, &usage);
    const struct request *request = report->request;
    add_overview(report, &usage, view,
                 !is_snapshot && !request->options[OPTION_BY] && !request->n_arguments);
    /* A pool's id is then used up, and chooses no site. */
    struct request of_pool = *request;
    of_pool.arguments[0] = NULL;
    struct report chosen = *report;
    if (!is_snapshot && pool_usage_keep_to(&usage, request->arguments[0]))
        chosen.request = &of_pool;
    /* What is left after a program has ended says little about it. */
    bool is_over = report->profile->end && !report->request->options[OPTION_OCCURRENCE] &&
                   report->selection.to == profile_now(report->profile);
    bool prefers_peak = is_over && view == VIEW_END && !is_snapshot &&
                        request_is_for_people(request) && !request->options[OPTION_AT];
    struct listing listing = { &chosen,
                               &usage,
                               view,
                               is_snapshot,
                               request_sort(request, prefers_peak ? "peak" : "live"),
                               is_snapshot ? SNAPSHOT_SITES : DEFAULT_SITES };
    if (request_is(request, OPTION_BY, "pool"))
        return add_pools(&listing, error);
    if (request_is(request, OPTION_BY, "type"))
        return add_types(&listing, error);
    g_autoptr(GArray) stacks = heap_usage_stacks(&usage);
    g_autoptr(GPtrArray) wrappers = allocation_wrappers_find(&usage, stacks);
    sites_offer_wrappers(report, wrappers);
    g_autoptr(GArray) listed = g_array_new(FALSE, FALSE, sizeof(struct heap_stack));
    FOR_EACH_ITEM (const struct heap_stack, stack, stacks)
        if (is_listed(&listing, &stack->figures))
            g_array_append_vals(listed, stack, 1);
    return (request->options[OPTION_BY] ? add_groups : add_sites)(&listing, listed, error);
}

static bool report_heap(struct report *report, GError **error)
{
    return show_heap(report, false, error);
}

static bool dump_heap(struct report *report, GError **error)
{
    const char *path = report->request->arguments[0];
    if (!path)
        return show_heap(report, true, error);
    /* The file has the peak's tree in any case. */
    return choose_view(report, false, &(enum view){ 0 }, error) &&
           report_export_as(report, "massif", path, error);
}

const struct command heap_command = {
    "heap",
    COMMAND_REPORT,
    "[SITE] [RANGE]",
    "the heap over time, and who holds it",
    "With a range, what grew in it. by= adds up the sites by their first frame, by pool or by "
    "type.\n" SITE_HELP " A pool's id, such as p17, keeps to its blocks.",
    "heap at=peak\nheap a..b\nheap by=type\nheap by=line keep=mine sort=allocations\nheap s17 "
    "depth=all",
    .syntax = { TAKES_SITES | OPTION_BIT(OPTION_BY), 0, 1, 1, heap_columns,
                "function|line|file|object|pool|type" },
    .report = report_heap,
    .completions = { "FUNCTION" }
};

const struct command dump_heap_command = {
    "dump-heap",
    COMMAND_REPORT,
    "[FILE] [RANGE]",
    "print the live heap, or write it for ms_print",
    "The file has Massif's format, with trees at the peak, at marks and at the end.",
    "dump-heap snapshot.massif",
    .syntax = { TAKES_SITES | TAKES_PATHS, 0, 1, 1, heap_columns },
    .report = dump_heap,
    .completions = { "FILE" }
};
