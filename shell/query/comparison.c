#include "shell/query/comparison.h"

#include "shell/base/pair_map.h"
#include "shell/query/costs.h"

static void pair_events(struct comparison *comparison)
{
    g_autoptr(GHashTable) numbers = pair_map_new();
    for (enum side side = OLD; side < N_SIDES; side++) {
        const GPtrArray *names = comparison->sides[side]->profile->event_names;
        comparison->event_of[side] = g_new(uint32_t, names->len);
        for (guint i = 0; i < names->len; i++) {
            uint32_t number = pair_map_number(numbers, 0, g_quark_from_string(names->pdata[i]));
            if (number == comparison->event_names->len)
                g_ptr_array_add(comparison->event_names, names->pdata[i]);
            comparison->event_of[side][i] = number;
        }
    }
}

void comparison_init(struct comparison *comparison, const struct selection *old,
                     const struct selection *new)
{
    *comparison = (struct comparison){ { old, new }, .event_names = g_ptr_array_new() };
    pairing_init(&comparison->pairing, old->profile, new->profile);
    pair_events(comparison);
}

void comparison_init_portable(struct comparison *comparison, const struct selection *selection)
{
    *comparison = (struct comparison){ { selection, selection }, .event_names = g_ptr_array_new() };
    pairing_init_portable(&comparison->pairing, selection->profile);
    pair_events(comparison);
}

void comparison_clear(struct comparison *comparison)
{
    pairing_clear(&comparison->pairing);
    g_ptr_array_unref(comparison->event_names);
    g_free(comparison->event_of[OLD]);
    g_free(comparison->event_of[NEW]);
}

bool comparison_has(const struct comparison *comparison, enum side side,
                    const struct metric *metric, bool by_row)
{
    const struct baseline *baseline = side == OLD ? comparison->baseline : NULL;
    return baseline
               ? metric_list_has(by_row ? &baseline->with_rows : &baseline->with_totals, metric)
               : metric_is_recorded(metric, comparison->sides[side]->profile);
}

bool comparison_require(const struct comparison *comparison, const struct metric *metric,
                        bool by_row, GError **error)
{
    const struct profile *old = comparison->sides[OLD]->profile;
    if (comparison_has(comparison, OLD, metric, by_row))
        return metric_require(metric, comparison->sides[NEW]->profile, error);
    if (!comparison->baseline)
        return metric_require(metric, old, error);
    if (metric == &metric_work)
        return fail(error, "a limit on work needs two profiles, and %s is a baseline", old->path);
    if (comparison_has(comparison, OLD, metric, false) ||
        g_str_equal(metric_unit(metric), "nanoseconds"))
        return fail(error, "the baseline %s lacks %s%s; export it with show=%s", old->path,
                    metric->name, by_row ? " for functions and events" : "", metric->name);
    const char *analysis = metric_analysis(metric);
    return fail(error, "the baseline %s lacks %s; export it again%s%s", old->path, metric->name,
                analysis ? " from a run with --with=" : "", analysis ? analysis : "");
}

uint64_t comparison_total(const struct comparison *comparison, enum side side,
                          const struct metric *metric)
{
    return side == OLD && comparison->baseline
               ? baseline_figure(comparison->baseline, BASELINE_TOTAL, 0, metric).inclusive
               : metric_total(metric, comparison->sides[side]);
}

/* After the new side. */
static void add_baseline(struct changes *changes, const struct comparison *comparison,
                         const struct metric *metric)
{
    const struct baseline *baseline = comparison->baseline;
    changes->total.of[OLD] = comparison_total(comparison, OLD, metric);
    for (uint32_t event = 0; event < baseline->profile->event_names->len; event++)
        changes->by_event[comparison->event_of[OLD][event]].of[OLD] +=
            baseline_figure(baseline, BASELINE_EVENT, event, metric).inclusive;
    for (uint32_t id = 0; id < baseline->profile->functions->len; id++) {
        uint32_t group = comparison->pairing.group_of[OLD][id];
        struct baseline_figure figure = baseline_figure(baseline, BASELINE_FUNCTION, id, metric);
        changes->self[group].of[OLD] += figure.self;
        changes->inclusive[group].of[OLD] += figure.inclusive;
        if (g_array_index(baseline->is_estimated, bool, id) && metric_is_weighed(metric))
            changes->doubts[group] |= DOUBT_SELF | DOUBT_INCLUSIVE;
    }
    struct baseline_figure most = baseline_figure(baseline, BASELINE_UNLISTED, 0, metric);
    bool has_rows = comparison_has(comparison, OLD, metric, true);
    for (uint32_t group = 0; group < comparison->pairing.groups->len; group++) {
        if (has_rows && !function_is_pseudo(group) && !comparison_is_unlisted(comparison, group))
            continue;
        bool is_known = has_rows && !function_is_pseudo(group);
        changes->self[group].of[OLD] =
            MIN(changes->self[group].of[NEW], is_known ? most.self : UINT64_MAX);
        changes->inclusive[group].of[OLD] =
            MIN(changes->inclusive[group].of[NEW], is_known ? most.inclusive : UINT64_MAX);
        changes->is_bounded[group] = most.inclusive || !is_known;
    }
}

static void add_marks(struct changes *changes, const struct comparison *comparison, enum side side,
                      const struct metric *metric)
{
    const struct selection *selection = comparison->sides[side];
    if (!view_around(selection->profile))
        return;
    g_auto(owned_costs) costs = { 0 };
    costs_init_with(&costs, selection, metric, &(struct metric_list){ 0 });
    for (uint32_t function = 0; function < selection->profile->functions->len; function++) {
        uint32_t group = comparison->pairing.group_of[side][function];
        changes->doubts[group] |= costs_doubts(&costs, metric, function);
        changes->is_inlined[group] |= costs.is_inlined[function];
        /* Those of hidden functions are in the total, but are no calls of their callers. */
        if (metric == metric_get(METRIC_CALLS))
            changes->self[group].of[side] -=
                costs.by_function[function].self - costs.by_function[function].n_calls;
    }
}

static void add_side(struct changes *changes, const struct comparison *comparison, enum side side,
                     const struct metric *metric)
{
    struct amounts amounts;
    amounts_init(&amounts, metric, comparison->sides[side]);
    const struct profile *profile = comparison->sides[side]->profile;
    const uint32_t *group_of = comparison->pairing.group_of[side];
    changes->total.of[side] = amounts.total;
    const struct frame_tree *tree = &comparison->sides[side]->tree;
    g_autofree bool *is_outermost =
        frame_tree_outermost(tree, group_of, comparison->pairing.groups->len);
    g_autofree uint64_t *self = costs_column(tree, &amounts);
    g_autofree uint64_t *inclusive = frame_tree_inclusive(tree, self, is_outermost);
    for (uint32_t number = 1; number < tree->n_frames; number++) {
        uint32_t group = group_of[frame_at(tree, number).function];
        changes->self[group].of[side] += self[number];
        changes->inclusive[group].of[side] += inclusive[number];
    }
    for (guint id = 0; id < profile->lanes->len; id++) {
        const struct lane *lane = profile_lane(profile, id);
        for (uint32_t i = 0; i < lane->n_labels; i++)
            if (profile_label(profile, lane, i) < profile->event_names->len)
                changes->by_event[comparison->event_of[side][profile_label(profile, lane, i)]]
                    .of[side] += amounts.by_lane[id];
    }
    amounts_clear(&amounts);
    add_marks(changes, comparison, side, metric);
}

void changes_init(struct changes *changes, const struct comparison *comparison,
                  const struct metric *metric)
{
    guint n_groups = comparison->pairing.groups->len;
    *changes = (struct changes){ .self = g_new0(struct change, n_groups),
                                 .inclusive = g_new0(struct change, n_groups),
                                 .doubts = g_new0(uint8_t, n_groups),
                                 .is_inlined = g_new0(bool, n_groups),
                                 .is_bounded = g_new0(bool, n_groups),
                                 .by_event = g_new0(struct change, comparison->event_names->len) };
    add_side(changes, comparison, NEW, metric);
    if (comparison->baseline)
        add_baseline(changes, comparison, metric);
    else
        add_side(changes, comparison, OLD, metric);
}

void changes_clear(struct changes *changes)
{
    g_free(changes->self);
    g_free(changes->inclusive);
    g_free(changes->doubts);
    g_free(changes->is_inlined);
    g_free(changes->is_bounded);
    g_free(changes->by_event);
}
