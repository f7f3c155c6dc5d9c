#include "shell/query/heap_usage.h"

#include "shell/base/pair_map.h"
#include "shell/profile/source.h"

static void add_holding(struct holding *sum, struct holding more)
{
    /* Unsigned, because a damaged file can hold anything. */
    sum->bytes = (int64_t)((uint64_t)sum->bytes + (uint64_t)more.bytes);
    sum->blocks = (int64_t)((uint64_t)sum->blocks + (uint64_t)more.blocks);
}

static void add_figures(struct heap_figures *sum, const struct heap_figures *more)
{
    add_holding(&sum->at_start, more->at_start);
    add_holding(&sum->at_end, more->at_end);
    add_holding(&sum->at_peak, more->at_peak);
    add_holding(&sum->allocated, more->allocated);
}

static void find_peak(struct heap_usage *usage, const struct selection *selection)
{
    usage->peak_moment = selection->from;
    usage->peak_clock = profile_moment(selection->profile, selection->from)->clock;
    int64_t highest = -1;
    for (guint i = selection->from + 1; i <= selection->to; i++) {
        const struct moment *moment = profile_moment(selection->profile, i);
        if (moment->peak.bytes > highest) {
            highest = moment->peak.bytes;
            usage->peak_moment = i;
            usage->peak_clock = moment->peak_clock;
        }
    }
}

void heap_usage_init(struct heap_usage *usage, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    *usage =
        (struct heap_usage){ .by_site = g_new0(struct heap_figures, profile->heap_sites->len + 1) };
    find_peak(usage, selection);
    guint first = selection_first_row(selection, ROWS_HEAP);
    guint peak_end = profile_moment(profile, usage->peak_moment)->n_rows[ROWS_HEAP];
    guint peak_first = usage->peak_moment == selection->from
                           ? peak_end
                           : profile_moment(profile, usage->peak_moment - 1)->n_rows[ROWS_HEAP];

    /* A site has a row only where it changed, so its figures are those of its latest one. */
    for (guint i = 0; i < selection_end_row(selection, ROWS_HEAP); i++) {
        const struct heap_row *row = profile_heap_row(profile, i);
        const struct heap_site *site = profile_heap_site(profile, row->site);
        if (!selection_has(selection, site->node, site->lane))
            continue;
        struct heap_figures *figures = &usage->by_site[row->site];
        figures->at_end = row->live;
        if (i < first)
            figures->at_start = row->live;
        else
            add_holding(&figures->allocated, row->allocated);
        if (i < peak_end)
            figures->at_peak = i < peak_first ? row->live : row->at_peak;
    }
    for (guint site = 0; site < profile->heap_sites->len; site++)
        add_figures(&usage->total, &usage->by_site[site]);
}

void heap_usage_clear(struct heap_usage *usage)
{
    g_free(usage->by_site);
}

/* Gives equal numbers to the sites, and to the paths, that read the same. 0 is "not yet". */
struct twin_finder {
    const struct profile *profile;
    GHashTable *pairs;
    uint32_t *site_numbers;
    uint32_t *node_numbers;
};

static uint32_t combine(struct twin_finder *finder, uint32_t first, uint32_t second)
{
    return pair_map_number(finder->pairs, first, second) + 1;
}

static uint32_t number_site(struct twin_finder *finder, uint32_t site)
{
    if (finder->site_numbers[site])
        return finder->site_numbers[site];
    const struct code *code = profile_site(finder->profile, site);
    uint32_t number = combine(finder, 0, code->function);
    g_autoptr(GArray) frames = source_frames_new();
    source_frames(finder->profile, code, frames);
    for (guint i = 0; i < frames->len; i++) {
        const struct source_frame *frame = &g_array_index(frames, struct source_frame, i);
        number = combine(finder, number, g_quark_from_string(frame->function));
        number = combine(finder, number, g_quark_from_string(frame->file));
        number = combine(finder, number, (uint32_t)frame->line);
    }
    return finder->site_numbers[site] = number;
}

static uint32_t number_path(struct twin_finder *finder, uint32_t leaf)
{
    g_autoptr(GArray) unnumbered = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t id = leaf; id != ROOT_NODE && !finder->node_numbers[id];
         id = profile_node(finder->profile, id)->parent)
        g_array_append_val(unnumbered, id);
    for (guint i = unnumbered->len; i-- > 0;) {
        uint32_t id = g_array_index(unnumbered, uint32_t, i);
        const struct node *node = profile_node(finder->profile, id);
        uint32_t call = combine(finder, number_site(finder, node->site),
                                2 * node->function + node->is_recursive);
        finder->node_numbers[id] = combine(finder, call, finder->node_numbers[node->parent]);
    }
    return finder->node_numbers[leaf];
}

static void add_to_stack(GArray *stacks, uint32_t number, uint32_t node,
                         const struct heap_figures *figures)
{
    if (number == stacks->len)
        g_array_append_vals(stacks, &(struct heap_stack){ .node = node }, 1);
    add_figures(&g_array_index(stacks, struct heap_stack, number).figures, figures);
}

GArray *heap_usage_stacks(const struct heap_usage *usage, const struct profile *profile)
{
    struct twin_finder finder = { profile, pair_map_new(),
                                  g_new0(uint32_t, profile->sites->len + 1),
                                  g_new0(uint32_t, profile->nodes->len + 1) };
    g_autoptr(GHashTable) numbers = pair_map_new();
    GArray *stacks = g_array_new(FALSE, FALSE, sizeof(struct heap_stack));
    for (guint site = 0; site < profile->heap_sites->len; site++) {
        const struct heap_figures *figures = &usage->by_site[site];
        if (!(figures->at_start.blocks | figures->at_end.blocks | figures->allocated.blocks))
            continue;
        uint32_t node = profile_heap_site(profile, site)->node;
        add_to_stack(stacks, pair_map_number(numbers, 0, number_path(&finder, node)), node,
                     figures);
    }
    g_hash_table_unref(finder.pairs);
    g_free(finder.site_numbers);
    g_free(finder.node_numbers);
    return stacks;
}

GArray *heap_usage_owners(const struct heap_usage *usage, const struct profile *profile,
                          unsigned n_callers)
{
    g_autoptr(GHashTable) paths = pair_map_new();
    g_autoptr(GHashTable) numbers = pair_map_new();
    g_autoptr(GArray) frames = source_frames_new();
    GArray *owners = g_array_new(FALSE, FALSE, sizeof(struct heap_stack));
    for (guint site = 0; site < profile->heap_sites->len; site++) {
        if (!usage->by_site[site].at_peak.blocks)
            continue;
        uint32_t node = profile_heap_site(profile, site)->node;
        source_callers(profile, node, n_callers, g_array_set_size(frames, 0));
        uint32_t path = 0;
        for (guint i = 0; i < frames->len; i++) {
            const char *caller = g_array_index(frames, struct source_frame, i).function;
            path = pair_map_number(paths, path, g_quark_from_string(caller)) + 1;
        }
        add_to_stack(owners, pair_map_number(numbers, 0, path), node, &usage->by_site[site]);
    }
    return owners;
}

GArray *heap_usage_curve(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    guint first = selection_first_row(selection, ROWS_CURVE);
    GArray *curve = g_array_new(FALSE, FALSE, sizeof(struct curve_point));
    struct curve_point point = { profile_moment(profile, selection->from)->clock,
                                 first ? profile_curve_point(profile, first - 1)->live_bytes : 0 };
    g_array_append_val(curve, point);
    uint64_t end_clock = profile_moment(profile, selection->to)->clock;
    for (guint i = first; i < selection_end_row(selection, ROWS_CURVE); i++) {
        const struct curve_point *next = profile_curve_point(profile, i);
        point =
            (struct curve_point){ CLAMP(next->clock, point.clock, end_clock), next->live_bytes };
        g_array_append_val(curve, point);
    }
    point.clock = end_clock;
    return g_array_append_val(curve, point);
}
