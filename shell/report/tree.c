/* `tree`: the costliest calling contexts, top down. Calls from one function are shown together,
 * whichever of its lines made them. */
#include "shell/base/pair_map.h"
#include "shell/report/extras.h"

enum {
    DEFAULT_ROWS = 50,
    /* Deeper rows say their depth instead. */
    MAX_INDENT = 40,
};

struct branch {
    uint32_t parent;
    uint32_t function;
    uint32_t caller;
    guint depth;
    bool is_recursive;
    uint64_t subtree;
    uint64_t self;
    uint64_t n_calls;
    /* Among the branches that are shown; 0 for none. */
    uint32_t first_child;
    uint32_t next_sibling;
    /* NULL unless it is shown. */
    struct branch_extras *extras;
};

struct branch_extras {
    struct extra_amounts self;
    struct extra_amounts subtree;
};

static struct branch *branch_at(const GArray *branches, uint32_t number)
{
    return &g_array_index(branches, struct branch, number);
}

static bool has_any_cost(const struct costs *costs, guint node)
{
    uint64_t any = costs->subtree[node] | costs->by_node[node].n_calls;
    for (size_t i = 0; i < costs->extra_metrics.n_items; i++)
        any |= costs->extras[i].subtree[node];
    return any != 0;
}

/* Branch 0 is above the roots, and parents come before their children. Fills in `branch_of`. */
static GArray *merge_nodes(const struct profile *profile, const struct costs *costs,
                           const bool *has_node, uint32_t *branch_of)
{
    GArray *branches = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct branch)), 1);
    g_autoptr(GHashTable) edges = pair_map_new();
    g_autoptr(GHashTable) numbers = pair_map_new();
    for (guint id = 1; id < profile->nodes->len; id++) {
        const struct node *node = profile_node(profile, id);
        if (!has_node[id] || !has_any_cost(costs, id))
            continue;
        uint32_t parent = branch_of[node->parent];
        struct branch branch = {
            .parent = parent,
            .function = node->function,
            .caller = parent ? profile_site(profile, node->site)->function : node->function,
            .depth = parent ? branch_at(branches, parent)->depth + 1 : 0,
            .is_recursive = node->is_recursive,
        };
        uint32_t edge = pair_map_number(edges, branch.caller, branch.function);
        branch_of[id] = pair_map_number(numbers, parent, edge) + 1;
        if (branch_of[id] == branches->len)
            g_array_append_val(branches, branch);
        struct branch *merged = branch_at(branches, branch_of[id]);
        merged->subtree += costs->subtree[id];
        merged->self += costs->by_node[id].self;
        merged->n_calls += costs->by_node[id].n_calls;
    }
    return branches;
}

/* A parent never ranks below its child, so the first rows of the ranking form a tree. */
static GArray *rank_branches(const GArray *branches, guint max_depth)
{
    GArray *ranking = ranking_new();
    for (uint32_t number = 1; number < branches->len; number++)
        if (branch_at(branches, number)->depth < max_depth)
            ranking_add(ranking,
                        (struct rank){ .key = (int64_t)branch_at(branches, number)->subtree,
                                       .index = number });
    ranking_sort(ranking);
    return ranking;
}

static void link_shown(const GArray *branches, const GArray *ranking, guint n_shown)
{
    for (guint place = n_shown; place-- > 0;) {
        struct branch *branch = branch_at(branches, ranking_index(ranking, place));
        struct branch *parent = branch_at(branches, branch->parent);
        branch->next_sibling = parent->first_child;
        parent->first_child = ranking_index(ranking, place);
    }
}

/* Returns what the shown branches point into, for the caller to free. */
static struct branch_extras *sum_extras(const struct profile *profile, const struct costs *costs,
                                        const GArray *branches, const uint32_t *branch_of,
                                        const GArray *ranking, guint n_shown)
{
    struct branch_extras *all = g_new0(struct branch_extras, n_shown);
    for (guint place = 0; place < n_shown; place++)
        branch_at(branches, ranking_index(ranking, place))->extras = &all[place];
    for (guint id = 1; id < profile->nodes->len; id++) {
        struct branch_extras *sums = branch_at(branches, branch_of[id])->extras;
        for (size_t i = 0; sums && i < costs->extra_metrics.n_items; i++) {
            sums->self.of[i] += costs->extras[i].by_node[id].self;
            sums->subtree.of[i] += costs->extras[i].subtree[id];
        }
    }
    return all;
}

static uint32_t next_in_order(const GArray *branches, uint32_t number)
{
    if (branch_at(branches, number)->first_child)
        return branch_at(branches, number)->first_child;
    while (number && !branch_at(branches, number)->next_sibling)
        number = branch_at(branches, number)->parent;
    return branch_at(branches, number)->next_sibling;
}

static char *label_of(const struct profile *profile, const GArray *branches,
                      const struct branch *branch)
{
    GString *label = g_string_new("");
    g_string_printf(label, "%*s", (int)MIN(branch->depth, MAX_INDENT), "");
    if (branch->depth > MAX_INDENT)
        g_string_append_printf(label, "[%u] ", branch->depth);
    g_string_append(label, names_function(profile, branch->function));
    if (branch->parent && branch->caller != branch_at(branches, branch->parent)->function)
        g_string_append_printf(label, " (%sfrom %s)", branch->is_recursive ? "recursive, " : "",
                               names_function(profile, branch->caller));
    else if (branch->is_recursive)
        g_string_append(label, " (recursive)");
    return g_string_free(label, FALSE);
}

static void print_tree(const struct report *report, const GArray *branches,
                       const struct costs *costs)
{
    struct grid *grid =
        extras_grid("inclusive||self|calls", &costs->extra_metrics, "incl. ", "<context");
    for (uint32_t number = 0; (number = next_in_order(branches, number));) {
        const struct branch *branch = branch_at(branches, number);
        g_autofree char *label = label_of(report->profile, branches, branch);
        bool is_pseudo = function_is_pseudo(branch->function);
        grid_add(grid, text_count(branch->subtree).text,
                 text_percent(branch->subtree, costs->total).text,
                 is_pseudo ? "" : text_count(branch->self).text,
                 is_pseudo ? "" : text_count(branch->n_calls).text, NULL);
        extras_add_cells(grid, &costs->extra_metrics, &branch->extras->subtree, true);
        grid_add(grid, label, NULL);
    }
    grid_finish(grid, report->out, report->use_colour);
}

static void add_json(struct report *report, const GArray *branches, const struct costs *costs)
{
    json_t *list = report_json_list(report, "contexts");
    for (uint32_t number = 0; (number = next_in_order(branches, number));) {
        const struct branch *branch = branch_at(branches, number);
        const char *caller =
            branch->parent ? names_function(report->profile, branch->caller) : NULL;
        json_t *row = json_pack("{si so so sb so so so}", "depth", (int)branch->depth, "name",
                                json_text(names_function(report->profile, branch->function)),
                                "caller", json_text(caller), "recursive", branch->is_recursive,
                                "calls", json_count(branch->n_calls), "self",
                                json_count(branch->self), "inclusive", json_count(branch->subtree));
        extras_add_json_pairs(row, &costs->extra_metrics, &branch->extras->self,
                              &branch->extras->subtree);
        json_array_append_new(list, row);
    }
}

bool report_tree(struct report *report, GError **error)
{
    (void)error;
    struct costs costs;
    extras_costs(report, &costs);
    extras_show_totals(report, "", &costs);
    g_autofree uint32_t *branch_of = g_new0(uint32_t, report->profile->nodes->len + 1);
    g_autoptr(GArray) branches =
        merge_nodes(report->profile, &costs, report->selection.has_node, branch_of);
    g_autoptr(GArray) ranking =
        rank_branches(branches, request_count(report->request, OPTION_DEPTH, G_MAXUINT));
    guint n_shown = report_limit(report, ranking->len, DEFAULT_ROWS);
    link_shown(branches, ranking, n_shown);
    struct branch_extras *extras =
        sum_extras(report->profile, &costs, branches, branch_of, ranking, n_shown);
    if (report->json)
        add_json(report, branches, &costs);
    else
        print_tree(report, branches, &costs);
    g_free(extras);
    report_omitted(report, ranking->len, n_shown, "context");
    costs_clear(&costs);
    return true;
}
