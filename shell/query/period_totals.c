#include "shell/query/period_totals.h"

#include "shell/query/heap_usage.h"
#include "shell/query/suppressions.h"

/* Asking heap_usage or the leaks for each period would walk all rows and sites each time. */
struct pass {
    const struct profile *profile;
    /* By site, and over the selected ones: what is live after the rows before `next_row`. */
    uint64_t *live_bytes;
    uint64_t all_live_bytes;
    guint next_row;
    /* Lost bytes, by kind, that were allocated before each moment. */
    uint64_t (*lost_before)[N_LEAK_KINDS];
};

static bool has_site(const struct selection *selection, uint32_t number)
{
    const struct heap_site *site = profile_heap_site(selection->profile, number);
    return selection_has(selection, site->node, site->lane);
}

static void sum_leaks(struct pass *pass, const struct selection *selection)
{
    const GArray *leaks = pass->profile->answers.leaks;
    pass->lost_before = g_malloc0_n(selection->to + 1, sizeof *pass->lost_before);
    for (guint i = 0; leaks && i < leaks->len; i++) {
        const struct leak_row *row = &g_array_index(leaks, struct leak_row, i);
        if (selection_has_segment(selection, row->born_segment) && has_site(selection, row->site) &&
            !suppressions_hide(pass->profile, row))
            pass->lost_before[row->born_segment + 1][row->kind] += row->bytes;
    }
    for (guint moment = 1; moment <= selection->to; moment++)
        for (size_t kind = 0; kind < N_LEAK_KINDS; kind++)
            pass->lost_before[moment][kind] += pass->lost_before[moment - 1][kind];
}

/* Goes on to the period's end. A site has a row only in the segments in which it changed. */
static void sum_heap(struct pass *pass, const struct selection *period, uint64_t sums[N_HEAP_PARTS])
{
    guint peak_moment = heap_usage_peak_moment(period);
    guint peak_first = profile_moment(pass->profile, peak_moment - 1)->n_rows[ROWS_HEAP];
    guint peak_end = profile_moment(pass->profile, peak_moment)->n_rows[ROWS_HEAP];
    sums[PEAK_BYTES] = pass->all_live_bytes;
    for (; pass->next_row < selection_end_row(period, ROWS_HEAP); pass->next_row++) {
        const struct heap_row *row = profile_heap_row(pass->profile, pass->next_row);
        if (!has_site(period, row->site))
            continue;
        uint64_t *live_bytes = &pass->live_bytes[row->site];
        if (pass->next_row < peak_end)
            sums[PEAK_BYTES] +=
                (uint64_t)(pass->next_row < peak_first ? row->live : row->at_peak).bytes -
                *live_bytes;
        pass->all_live_bytes += (uint64_t)row->live.bytes - *live_bytes;
        *live_bytes = (uint64_t)row->live.bytes;
        if (pass->next_row >= selection_first_row(period, ROWS_HEAP)) {
            sums[ALLOCATED_BYTES] += (uint64_t)row->allocated.bytes;
            sums[ALLOCATED_BLOCKS] += (uint64_t)row->allocated.blocks;
        }
    }
    sums[LIVE_BYTES] = pass->all_live_bytes;
}

static struct extra_amounts sum_period(struct pass *pass, const struct selection *period,
                                       const struct metric_list *metrics)
{
    uint64_t heap[N_HEAP_PARTS] = { 0 };
    sum_heap(pass, period, heap);
    struct extra_amounts totals = extra_amounts_new(period, metrics->n_items);
    for (size_t i = 0; i < metrics->n_items; i++) {
        const struct metric *metric = metrics->items[i];
        if (metric->source == SOURCE_HEAP)
            totals.of[i] = heap[metric->part];
        else if (metric->source == SOURCE_LEAKS)
            totals.of[i] = pass->lost_before[period->to][metric->part] -
                           pass->lost_before[period->from][metric->part];
        else
            totals.of[i] = metric_total(metric, period);
    }
    return totals;
}

struct extra_amounts *period_totals(const struct selection *selection,
                                    const struct metric_list *metrics)
{
    const struct profile *profile = selection->profile;
    struct extra_amounts *totals =
        g_new0(struct extra_amounts, selection->to - selection->from + 1);
    struct pass pass = { profile, g_new0(uint64_t, profile->heap_sites->len + 1) };
    sum_leaks(&pass, selection);
    struct selection period = *selection;
    for (period.to = period.from + 1; metrics->n_items && period.to <= selection->to; period.to++) {
        if (!selection_moment_name(profile, period.to))
            continue;
        totals[period.to - selection->from] = sum_period(&pass, &period, metrics);
        period.from = period.to;
    }
    g_free(pass.live_bytes);
    g_free(pass.lost_before);
    return totals;
}
