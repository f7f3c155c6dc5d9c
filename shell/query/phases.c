#include "shell/query/phases.h"

#include "shell/base/arrays.h"
#include "shell/profile/slices.h"

enum {
    /* In a shorter run, the loader would be one. */
    MIN_INSTRUCTIONS = 5000000,
    MAX_PHASES = 6,
    /* A phase has at least one in so many of the instructions. */
    SHORTEST_PHASE = 20,
    /* A function counts in a slice if it has one in so many. */
    LEAST_FUNCTION = 500,
    MAX_COMPARED_SLICES = 512,
};

/* Neighbours are one phase if they spend so much of their time alike. */
#define ALIKE 0.4

struct stretch {
    guint first;
    guint end;
    uint64_t length;
    /* By column: self costs, and their sum. */
    double *costs;
    double total;
    double likeness_to_next;
};

struct finder {
    const struct profile *profile;
    GArray *slices;
    GArray *stretches;
    /* The function of each column. */
    GArray *functions;
};

static struct stretch *stretch_at(const struct finder *finder, guint place)
{
    return &g_array_index(finder->stretches, struct stretch, place);
}

static const struct slice *slice_at(const struct finder *finder, guint number)
{
    return &g_array_index(finder->slices, struct slice, number);
}

static void clear_stretch(void *stretch)
{
    g_free(((struct stretch *)stretch)->costs);
}

struct entry {
    guint stretch;
    guint column;
    uint64_t cost;
};

/* False if too much of the run has no rows. */
static bool begin_stretches(struct finder *finder, uint64_t total)
{
    g_autofree guint *successors = g_new0(guint, finder->profile->functions->len + 1);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    uint64_t n_unknown = 0;
    for (guint number = 0; number < finder->slices->len; number++) {
        const struct slice *slice = slice_at(finder, number);
        uint64_t least = slice_length(slice) / LEAST_FUNCTION;
        n_unknown += slice->head.n_collected ? 0 : slice_length(slice);
        SLICE_FOR_EACH_ROW (row, slice, SLICE_FUNCTIONS) {
            if (row.fields[0] <= least || row.item >= finder->profile->functions->len)
                continue;
            if (!successors[row.item])
                successors[row.item] =
                    g_array_append_vals(finder->functions, &(uint32_t){ (uint32_t)row.item }, 1)
                        ->len;
            struct entry entry = { number, successors[row.item] - 1, row.fields[0] };
            g_array_append_val(entries, entry);
        }
    }
    for (guint number = 0; number < finder->slices->len; number++) {
        struct stretch stretch = { number, number + 1, slice_length(slice_at(finder, number)),
                                   g_new0(double, finder->functions->len + 1) };
        g_array_append_val(finder->stretches, stretch);
    }
    FOR_EACH_ITEM (const struct entry, entry, entries) {
        stretch_at(finder, entry->stretch)->costs[entry->column] += (double)entry->cost;
        stretch_at(finder, entry->stretch)->total += (double)entry->cost;
    }
    return n_unknown < total / SHORTEST_PHASE && finder->functions->len;
}

static double share_of(const struct stretch *stretch, guint column)
{
    return stretch->total > 0 ? stretch->costs[column] / stretch->total : 0;
}

static void compare_with_next(const struct finder *finder, guint place)
{
    struct stretch *stretch = stretch_at(finder, place);
    stretch->likeness_to_next = place + 1 < finder->stretches->len ? 0 : -1;
    for (guint i = 0; place + 1 < finder->stretches->len && i < finder->functions->len; i++)
        stretch->likeness_to_next += MIN(share_of(stretch, i), share_of(stretch + 1, i));
}

static void join_with_next(const struct finder *finder, guint place)
{
    struct stretch *stretch = stretch_at(finder, place);
    for (guint i = 0; i < finder->functions->len; i++)
        stretch->costs[i] += stretch[1].costs[i];
    stretch->total += stretch[1].total;
    stretch->length += stretch[1].length;
    stretch->end = stretch[1].end;
    g_array_remove_index(finder->stretches, place + 1);
    compare_with_next(finder, place);
    if (place)
        compare_with_next(finder, place - 1);
}

/* Joins the most alike; or else gives the shortest, if it is too short, to a neighbour. Returns how
 * much of the run that was, or -1 if all are phases. */
static int64_t join_some(const struct finder *finder, uint64_t total)
{
    guint most_alike = 0;
    guint shortest = 0;
    for (guint place = 0; place < finder->stretches->len; place++) {
        const struct stretch *stretch = stretch_at(finder, place);
        if (stretch->likeness_to_next > stretch_at(finder, most_alike)->likeness_to_next)
            most_alike = place;
        if (stretch->length < stretch_at(finder, shortest)->length)
            shortest = place;
    }
    if (stretch_at(finder, most_alike)->likeness_to_next >= ALIKE) {
        join_with_next(finder, most_alike);
        return 0;
    }
    const struct stretch *stretch = stretch_at(finder, shortest);
    uint64_t length = stretch->length;
    if (finder->stretches->len == 1 || length >= total / SHORTEST_PHASE)
        return -1;
    bool goes_back = shortest && stretch[-1].likeness_to_next > stretch->likeness_to_next;
    join_with_next(finder, shortest - goes_back);
    return (int64_t)length;
}

/* By node, as shares of what the stretch's slices place in contexts. */
static float *find_inclusive(const struct finder *finder, const struct stretch *stretch)
{
    const struct profile *profile = finder->profile;
    float *costs = g_new0(float, profile->nodes->len + 1);
    for (guint number = stretch->first; number < stretch->end; number++) {
        const struct slice *slice = slice_at(finder, number);
        bool is_inside =
            slice->head.details_from >= slice_at(finder, stretch->first)->head.from_clock;
        for (enum slice_table table = SLICE_CONTEXTS;
             table <= (is_inside ? SLICE_LATE_CONTEXTS : SLICE_CONTEXTS); table++)
            SLICE_FOR_EACH_ROW (row, slice, table)
                costs[MIN(row.fields[0], profile->nodes->len)] += (float)row.fields[2];
    }
    for (guint id = profile->nodes->len; id-- > ROOT_NODE + 1;)
        if (costs[id] > 0)
            costs[profile_node(profile, id)->parent] += costs[id];
    return costs;
}

static bool has_share(const float *inclusive, guint node, float share)
{
    return inclusive && inclusive[node] > share * inclusive[ROOT_NODE];
}

/* `inclusive` is the phase's, between those of its neighbours or NULL. */
static uint32_t choose_function(const struct finder *finder, guint place, float *const *inclusive)
{
    const struct profile *profile = finder->profile;
    uint32_t nameless = 0;
    for (guint id = ROOT_NODE + 1; id < profile->nodes->len; id++) {
        if (!has_share(inclusive[0], id, 0.5F) || has_share(inclusive[-1], id, 0.25F) ||
            has_share(inclusive[1], id, 0.25F))
            continue;
        uint32_t function = profile_node(profile, id)->function;
        if (!function_is_pseudo(function) && *profile_function(profile, function)->symbol)
            return function;
        nameless = nameless || function_is_pseudo(function) ? nameless : function;
    }
    const struct stretch *stretch = stretch_at(finder, place);
    guint best = 0;
    double best_lead = -1;
    for (guint i = 0; i < finder->functions->len; i++) {
        double lead = share_of(stretch, i) -
                      MAX(place ? share_of(stretch - 1, i) : 0,
                          place + 1 < finder->stretches->len ? share_of(stretch + 1, i) : 0);
        best = lead > best_lead ? i : best;
        best_lead = MAX(lead, best_lead);
    }
    return nameless ? nameless : g_array_index(finder->functions, uint32_t, best);
}

static void list_phases(const struct finder *finder, GArray *phases)
{
    float *inclusive[MAX_PHASES + 2] = { 0 };
    for (guint place = 0; place < finder->stretches->len; place++)
        inclusive[place + 1] = find_inclusive(finder, stretch_at(finder, place));
    for (guint place = 0; place < finder->stretches->len; place++) {
        const struct stretch *stretch = stretch_at(finder, place);
        struct phase phase = { slice_at(finder, stretch->first)->head.from_clock,
                               slice_at(finder, stretch->end - 1)->head.clock, 0,
                               choose_function(finder, place, inclusive + place + 1) };
        for (guint number = stretch->first; number < stretch->end; number++)
            phase.n_instructions += slice_at(finder, number)->head.n_collected;
        g_array_append_val(phases, phase);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(inclusive); i++)
        g_free(inclusive[i]);
}

GArray *phases_find(const struct profile *profile)
{
    profile = profile->recorded ? profile->recorded : profile;
    GArray *phases = g_array_new(FALSE, FALSE, sizeof(struct phase));
    uint64_t total = profile_last_moment(profile)->clock;
    g_autoptr(GArray) slices = slices_list(profile);
    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch));
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_set_clear_func(stretches, clear_stretch);
    struct finder finder = { profile, slices, stretches, functions };
    if (total < MIN_INSTRUCTIONS || slices->len > MAX_COMPARED_SLICES ||
        !begin_stretches(&finder, total))
        return phases;
    for (guint place = 0; place < stretches->len; place++)
        compare_with_next(&finder, place);
    uint64_t n_forced = 0;
    for (int64_t length = 0; length >= 0; length = join_some(&finder, total))
        n_forced += (uint64_t)length;
    /* Work that takes turns quickly has no phases, whatever is left of it here. */
    if (stretches->len > 1 && stretches->len <= MAX_PHASES && n_forced < total / 5)
        list_phases(&finder, phases);
    return phases;
}
