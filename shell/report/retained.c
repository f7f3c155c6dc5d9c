/* `retained`: what keeps the heap's blocks alive, from the tool's scans for owners. */
#include "shell/query/owner_tree.h"
#include "shell/report/sites.h"

enum {
    DEFAULT_OWNERS = 15,
    DEFAULT_PATHS = 30,
    MAX_TYPE_WIDTH = 40,
};

static const char *const kind_names[N_OWNER_KINDS] = { "global", "stack", "thread", "shared" };

/* clang-format off */
#define RETAINED_COLUMNS \
    { "retained_bytes", "retained B", COLUMN_COST }, \
    { "retained_blocks", "blocks", COLUMN_COUNT }, \
    { "end_bytes", "B at the end", COLUMN_COUNT }
/* clang-format on */

static const struct column owner_columns[] = {
    RETAINED_COLUMNS,
    { "kind", "kind", COLUMN_TEXT },
    { "name", NULL, COLUMN_TEXT },
    { "function", NULL, COLUMN_TEXT },
    { "thread", NULL, COLUMN_NUMBER, .if_zero = ZERO_NULL },
    { "object", NULL, COLUMN_TEXT },
    { "path", "owner, and where most of it is", COLUMN_TEXT },
    { 0 },
};

static const struct column path_columns[] = {
    RETAINED_COLUMNS,
    { "bytes", "own B", COLUMN_COUNT },
    { "blocks", NULL, COLUMN_COUNT },
    { "depth", NULL, COLUMN_COUNT },
    { "site_id", "site", COLUMN_TEXT },
    { "path", "by way of", COLUMN_TEXT },
    { "type", "type", COLUMN_TEXT, .max_width = MAX_TYPE_WIDTH },
    { 0 },
};

struct listing {
    struct report *report;
    const struct owner_scan *earlier;
    const struct owner_scan *scan;
    struct owner_tree tree;
    struct holding total;
};

static struct table *add_table(const struct listing *listing, struct table wanted)
{
    wanted.total = (uint64_t)listing->total.bytes;
    wanted.has_gap = true;
    struct table *table = report_add(listing->report, table_new(wanted));
    for (struct column *column = table->columns; listing->earlier && column->type; column++)
        if (g_str_has_prefix(column->key, "retained_") || g_str_has_prefix(column->key, "b"))
            column->type = COLUMN_CHANGE;
    return table;
}

static struct row *start_row(const struct listing *listing, struct table *table,
                             const struct owner *owner)
{
    return TABLE_ROW(table, table->rows->len, HOLDING_CELLS(owner->retained),
                     cell_if(listing->earlier, (struct cell){ (uint64_t)owner->last.bytes }));
}

static void append_place(GString *text, const struct profile *profile, const struct root_name *root)
{
    const char *path = profile_object(profile, root->object)->path;
    if (root->is_variable && root->function)
        g_string_append_printf(text, " in %s", shown_name(root->function));
    if (root->thread > 1 && (root->is_variable || root->function))
        g_string_append_printf(text, " of thread %u", root->thread);
    if (root->is_variable && strstr(names_file_part(path), ".so"))
        g_string_append_printf(text, " of %s", names_file_part(path));
}

static void append_name(GString *text, const struct root_name *root)
{
    if (root->function && !root->is_variable)
        g_string_append_printf(text, "[frame of %s]", shown_name(root->function));
    else
        g_string_append(text, root->is_variable ? shown_name(root->name) : root->name);
}

/* `path` starts with the root's name. For the caller to free. */
static char *describe(const struct profile *profile, const struct owner *owner, const char *path)
{
    GString *text = g_string_new("");
    for (size_t i = 0; owner->sharers[0] && i < G_N_ELEMENTS(owner->sharers); i++) {
        append_name(g_string_append(text, i ? " and " : ""), owner->sharers[i]);
        append_place(text, profile, owner->sharers[i]);
    }
    if (!owner->sharers[0])
        append_name(text, &owner->root);
    g_string_append(text, path + strlen(owner->root.name));
    g_autoptr(GString) place = g_string_new("");
    append_place(place, profile, &owner->root);
    if (place->len)
        g_string_append_printf(text, "  (%s)", place->str + 1);
    return g_string_free(text, FALSE);
}

static bool has_any(const struct owner *owner)
{
    return owner->retained.bytes || owner->retained.blocks;
}

static void add_owners(const struct listing *listing, const GPtrArray *roots, bool is_main)
{
    const struct profile *profile = listing->report->profile;
    struct table *table =
        add_table(listing, (struct table){ "owners", owner_columns,
                                           .audience = is_main ? FOR_ALL : FOR_SCRIPTS,
                                           .noun = "owner", .is_main = is_main });
    for (guint i = 0; i < roots->len; i++) {
        const struct owner *owner = roots->pdata[i];
        if (!has_any(owner) && request_is_for_people(listing->report->request))
            continue;
        g_autofree char *path = owner_path(owner_bulk(owner));
        g_autofree char *shown = describe(profile, owner, path);
        const struct root_name *root = &owner->root;
        start_row(listing, table, owner);
        TABLE_MORE(table, cell_text(kind_names[root->kind]), cell_text(root->name),
                   cell_text(root->function), { root->thread },
                   cell_text(root->object ? profile_object(profile, root->object)->path : NULL),
                   { .text = path, .shown = shown });
    }
    if (is_main)
        table_cut(table, report_limit(listing->report, table->rows->len, DEFAULT_OWNERS));
}

static uint64_t weight_of(const struct owner *owner)
{
    uint64_t bytes = (uint64_t)owner->retained.bytes;
    return owner->retained.bytes < 0 ? -bytes : bytes;
}

/* Chooses up to `limit` nodes, the largest first, each after its parent. Returns how many are left.
 */
static guint choose_paths(GHashTable *chosen, const GPtrArray *roots, guint limit)
{
    g_autoptr(GPtrArray) frontier = g_ptr_array_copy((GPtrArray *)roots, NULL, NULL);
    guint n_left = 0;
    while (frontier->len) {
        bool has_room = g_hash_table_size(chosen) < limit;
        guint best = frontier->len - 1;
        for (guint i = best; has_room && limit != G_MAXUINT && i-- > 0;)
            best = weight_of(frontier->pdata[i]) >= weight_of(frontier->pdata[best]) ? i : best;
        struct owner *owner = g_ptr_array_remove_index(frontier, best);
        if (has_room)
            g_hash_table_add(chosen, owner);
        n_left += !has_room;
        for (guint i = 0; i < owner->children->len; i++)
            if (has_any(owner->children->pdata[i]))
                g_ptr_array_add(frontier, owner->children->pdata[i]);
    }
    return n_left;
}

static void add_path(const struct listing *listing, struct table *table, const struct owner *owner)
{
    int depth = 0;
    for (const struct owner *above = owner->parent; above; above = above->parent)
        depth++;
    g_autofree char *path = owner_path(owner);
    g_autofree char *shown = depth ? g_strdup_printf("%*s→ %s", 2 * depth - 2, "", owner->step)
                                   : describe(listing->report->profile, owner, path);
    const struct data_type *type = depth ? owner->type : owner->root.type;
    start_row(listing, table, owner);
    TABLE_MORE(
        table, { (uint64_t)owner->own.bytes, .shown = depth ? NULL : "" },
        { (uint64_t)owner->own.blocks }, { (uint64_t)depth },
        cell_text(depth ? stack_site_id(listing->report->selection.stacks, owner->node) : NULL),
        { .text = path, .shown = g_strchomp(shown) },
        cell_text(type ? data_type_name(type) : NULL));
}

static void push_chosen(GPtrArray *stack, const GPtrArray *owners, GHashTable *chosen)
{
    for (guint i = owners->len; i-- > 0;)
        if (g_hash_table_contains(chosen, owners->pdata[i]))
            g_ptr_array_add(stack, owners->pdata[i]);
}

static bool root_fits(const struct root_name *root, const char *word, enum name_fit fit)
{
    return root &&
           (g_str_equal(root->name, word) || names_fits(root->name, word, fit) ||
            (fit == N_NAME_FITS - 1 && root->function && names_fits_any_way(root->function, word)));
}

/* The closest fit decides. A variable comes with what it shares. */
static GPtrArray *find_roots(const struct owner_tree *tree, const char *word)
{
    GPtrArray *found = g_ptr_array_new();
    guint64 place = 0;
    g_ascii_string_to_unsigned(word, 10, 1, G_MAXUINT, &place, NULL);
    for (enum name_fit fit = 0; !found->len && fit < N_NAME_FITS; fit++) {
        guint n_listed = 0;
        for (guint i = 0; i < tree->roots->len; i++) {
            const struct owner *owner = tree->roots->pdata[i];
            n_listed += has_any(owner);
            if (place ? has_any(owner) && n_listed == place
                      : root_fits(&owner->root, word, fit) ||
                            root_fits(owner->sharers[0], word, fit) ||
                            root_fits(owner->sharers[1], word, fit) ||
                            (fit && g_str_equal(word, kind_names[owner->root.kind])))
                g_ptr_array_add(found, (void *)owner);
        }
    }
    return found;
}

static void open_owners(const struct listing *listing, const GPtrArray *roots)
{
    add_owners(listing, roots, false);
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    guint n_left =
        choose_paths(chosen, roots, report_limit(listing->report, G_MAXUINT, DEFAULT_PATHS));
    struct table *table =
        add_table(listing, (struct table){ "paths", path_columns, .n_omitted = n_left,
                                           .noun = "path", .is_main = true });
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    push_chosen(stack, roots, chosen);
    while (stack->len) {
        const struct owner *owner = g_ptr_array_remove_index(stack, stack->len - 1);
        add_path(listing, table, owner);
        push_chosen(stack, owner->children, chosen);
    }
}

static bool find_scan(struct report *report, guint moment, const struct owner_scan **scan,
                      GError **error)
{
    const struct profile *profile = report->profile;
    uint64_t clock = profile_moment(profile, moment)->clock;
    const char *name = selection_moment_name(profile, moment);
    *scan = scans_owners_at(&profile->answers.scans, clock);
    if (*scan && (*scan)->clock != clock && (profile->end || moment != profile_now(profile)))
        report_note(report,
                    "There was no scan after %s instructions, so that after %s stands for it. "
                    "With --with=retained, each mark has one, and so has the end.",
                    text_count(clock).text, text_count((*scan)->clock).text);
    if (*scan)
        return true;
    for (guint i = 0; i < profile->remarks->len; i++)
        if (g_str_has_prefix(profile->remarks->pdata[i], "The scan for owners "))
            return fail(error, "%s", (const char *)profile->remarks->pdata[i]);
    if (profile_is_merged(profile))
        return fail(error,
                    "owners are of one process; choose it with process=PID, or use its file");
    if (!profile->answers.scans.owners->len)
        return fail(error, "this profile has no scan for owners; use --with=retained, or ask while "
                           "the program runs");
    return fail(error,
                "there was no scan for owners by %s; with --with=retained or 'enable retained', "
                "each mark has one",
                name ? name : "then");
}

static void add_overview(struct listing *listing)
{
    static const struct column columns[] = {
        { "time", NULL, COLUMN_COUNT },
        { "reachable_bytes", NULL, COLUMN_CHANGE },
        { "reachable_blocks", NULL, COLUMN_CHANGE },
        { "unreachable_bytes", NULL, COLUMN_CHANGE },
        { "unreachable_blocks", NULL, COLUMN_CHANGE },
        { 0 },
    };
    struct report *report = listing->report;
    const struct owner_scan *earlier = listing->earlier;
    uint64_t bytes = 0;
    uint64_t blocks = 0;
    for (guint i = 0; i < listing->tree.roots->len; i++) {
        const struct owner *owner = listing->tree.roots->pdata[i];
        bytes += (uint64_t)owner->retained.bytes;
        blocks += (uint64_t)owner->retained.blocks;
    }
    listing->total = (struct holding){ (int64_t)bytes, (int64_t)blocks };
    uint64_t lost_bytes = listing->scan->unreached_bytes - (earlier ? earlier->unreached_bytes : 0);
    uint64_t n_lost = listing->scan->unreached_blocks - (earlier ? earlier->unreached_blocks : 0);
    TABLE_ROW(REPORT_TABLE(report, "", columns, SHAPE_RECORD), 0, { listing->scan->clock },
              { bytes }, { blocks }, { lost_bytes }, { n_lost });
    if (earlier)
        report_heading(report, "Growth of the reachable heap: %s B",
                       text_change(listing->total.bytes).text);
    else
        report_heading(report, "%s B in %s block%s are reachable after %s instructions",
                       text_count(bytes).text, text_count(blocks).text, text_plural(blocks),
                       text_count(listing->scan->clock).text);
    if (lost_bytes)
        report_paragraph(
            report, "Nothing points to another %s B; 'leaks' tells of those.",
            (earlier ? text_change((int64_t)lost_bytes) : text_count(lost_bytes)).text);
}

static bool report_retained(struct report *report, GError **error)
{
    struct listing listing = { report };
    const char *at = report->request->options[OPTION_AT];
    const char *word = report->request->arguments[0];
    if (report->profile->has_pages_as_heap)
        return fail(error, "with --pages-as-heap=yes there are no blocks to find the owners of");
    if (request_is(report->request, OPTION_AT, "peak"))
        return fail(error, "there is no scan at the peak. Leave a mark near it, as with "
                           "'stop-when heap > SIZE', and use at=MARK");
    if ((at && !selection_end_at(&report->selection, at, error)) ||
        !find_scan(report, report->selection.to, &listing.scan, error) ||
        (!at && report->selection.from &&
         !find_scan(report, report->selection.from, &listing.earlier, error)))
        return false;
    if (listing.earlier == listing.scan &&
        profile_moment(report->profile, report->selection.to)->clock != listing.scan->clock)
        return fail(error, "no scan for owners lies in that range; with --with=retained, each "
                           "mark has one, and so has the end");
    owner_tree_init(&listing.tree, report->profile, listing.earlier, listing.scan);
    g_auto(owned_owner_tree) tree = listing.tree;
    g_autoptr(GPtrArray) roots = word ? find_roots(&tree, word) : NULL;
    if (word && !roots->len)
        return fail(error,
                    "no owner fits '%s'; give a variable, a function, a kind, or a place in "
                    "the list that 'retained' gives",
                    word);
    add_overview(&listing);
    if (word)
        open_owners(&listing, roots);
    else
        add_owners(&listing, tree.roots, true);
    report_note_heap_omissions(report);
    return true;
}

const struct command retained_command = {
    "retained",
    COMMAND_REPORT,
    "[OWNER] [RANGE]",
    "which variables keep the heap alive",
    "On a running program it scans now; --with=retained scans at each mark and at the end. With a "
    "range, whose share grew.\nAn OWNER is opened. It is a variable, a function with variables on "
    "the stack, a kind such as shared, or a place in the list.",
    "retained\nretained sessions\nretained warm..",
    .syntax = { TAKES_FORMAT | TAKES_LIMIT | TAKES_VIEW | OPTION_BIT(OPTION_PROCESS) |
                    OPTION_BIT(OPTION_AT),
                0, 1, 1 },
    .report = report_retained,
    .reads_memory = true
};
