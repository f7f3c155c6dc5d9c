#include "shell/query/cutting.h"

#include "shell/base/arrays.h"
#include "shell/query/cutter.h"

#include <string.h>

static bool is_wanted(const GArray *clocks, uint64_t clock)
{
    FOR_EACH_ITEM (const uint64_t, wanted, clocks)
        if (*wanted == clock)
            return true;
    return false;
}

static const char *share_label(const struct profile *profile, uint64_t clock)
{
    g_autofree char *label = g_strdup_printf(
        "%.1f%%", 100 * (double)clock / (double)profile_last_moment(profile)->clock);
    return g_intern_string(label);
}

static void begin_parts(struct cutter *cutter, const GArray *clocks)
{
    for (guint first = 0, i = 0; i < cutter->n_slices; i++) {
        const struct slice_head *head = &cutter->slices[i].head;
        bool is_last = i + 1 == cutter->n_slices;
        if (!is_last && !is_wanted(clocks, head->clock))
            continue;
        cutter->lengths[cutter->n_parts] = head->clock - cutter->slices[first].head.from_clock;
        struct part *part = &cutter->parts[cutter->n_parts++];
        *part = (struct part){ first, i + 1, .moment = is_last ? *cutter->to : *cutter->from };
        first = i + 1;
        if (is_last)
            continue;
        part->moment.mark = NULL;
        part->moment.call = (struct call_bound){ 0 };
        part->moment.is_cut = true;
        part->moment.label = share_label(cutter->profile, head->clock);
        part->moment.clock = head->clock;
        part->moment.elapsed_us = MIN(head->ended_us, cutter->to->elapsed_us);
    }
}

/* What moments hold as running sums. */
static void cut_totals(const struct cutter *cutter)
{
    uint64_t with_accesses[MAX_SEGMENT_SLICES];
    cutter_share(cutter, cutter->to->n_with_accesses - cutter->from->n_with_accesses,
                 cutter->lengths, 0, with_accesses);
    for (guint p = 0; p + 1 < cutter->n_parts; p++) {
        struct moment *moment = &cutter->parts[p].moment;
        const struct moment *before = p ? &cutter->parts[p - 1].moment : cutter->from;
        moment->n_with_accesses = before->n_with_accesses + with_accesses[p];
        memcpy(moment->tallies, before->tallies, sizeof moment->tallies);
        for (guint i = cutter->parts[p].first; i < cutter->parts[p].end; i++)
            SLICE_FOR_EACH_ROW (row, &cutter->slices[i], SLICE_TALLIES)
                if (row.item < N_TALLY_KINDS)
                    moment->tallies[row.item] = MIN(moment->tallies[row.item] + row.fields[0],
                                                    cutter->to->tallies[row.item]);
    }
    FOR_EACH_UNCUT (struct coverage_row, row, cutter, ROWS_COVERAGE) {
        uint64_t shares[MAX_SEGMENT_SLICES];
        cutter_share(cutter, row.n_instructions, cutter->lengths, 0, shares);
        FOR_EACH_PART (p, cutter) {
            row.n_instructions = shares[p];
            cutter_put(cutter, p, ROWS_COVERAGE, &row);
        }
    }
}

static void append_rows(GArray *to, const GArray *from, guint first, guint end)
{
    if (first < end)
        g_array_append_vals(to, from->data + (size_t)first * g_array_get_element_size(to),
                            end - first);
}

static void append_uncut(GArray *to, const struct cutter *cutter, enum row_table table)
{
    append_rows(to, cutter->profile->rows[table], cutter->from->n_rows[table],
                cutter->to->n_rows[table]);
}

static void fill_parts(struct cutter *cutter)
{
    static const enum row_table at_end[] = { ROWS_LIVE_WASTE, ROWS_FLOWS, ROWS_DEP_FIGURES,
                                             ROWS_DEP_VERDICTS };
    FOR_EACH_PART (p, cutter) {
        profile_new_rows(cutter->parts[p].rows);
        append_uncut(cutter->parts[p].rows[ROWS_STACK_DEPTHS], cutter, ROWS_STACK_DEPTHS);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(at_end); i++)
        append_uncut(cutter->parts[cutter->n_parts - 1].rows[at_end[i]], cutter, at_end[i]);
    cut_totals(cutter);
    cut_costs(cutter);
    cut_code(cutter);
    cut_contention(cutter);
    cut_heap(cutter);
    cut_amounts(cutter);
    cut_regions(cutter);
    g_free(cutter->by_function);
}

static void append_moment(struct time_tables *cut, struct moment moment)
{
    const struct moment *before =
        &g_array_index(cut->moments, struct moment, cut->moments->len - 1);
    moment.n_estimated += before->n_estimated;
    moment.n_estimated_lines += before->n_estimated_lines;
    moment.n_other_estimates += before->n_other_estimates;
    for (size_t table = 0; table < N_ROW_TABLES; table++)
        moment.n_rows[table] = cut->rows[table]->len;
    g_array_append_val(cut->moments, moment);
}

static void append_segment(struct time_tables *cut, const struct profile *profile, guint segment,
                           const GArray *clocks)
{
    g_autoptr(GArray) slices = g_array_new(FALSE, FALSE, sizeof(struct slice));
    slices_append(profile, segment, slices);
    g_autofree struct part *parts = g_new(struct part, slices->len + 1);
    struct cutter cutter = { profile,
                             profile_moment(profile, segment),
                             profile_moment(profile, segment + 1),
                             (const void *)slices->data,
                             slices->len,
                             parts };
    begin_parts(&cutter, clocks);
    if (cutter.n_parts < 2) {
        for (enum row_table table = 0; table < N_ROW_TABLES; table++)
            append_uncut(cut->rows[table], &cutter, table);
        append_moment(cut, *cutter.to);
        return;
    }
    fill_parts(&cutter);
    FOR_EACH_PART (p, &cutter) {
        for (size_t table = 0; table < N_ROW_TABLES; table++) {
            append_rows(cut->rows[table], parts[p].rows[table], 0, parts[p].rows[table]->len);
            g_array_unref(parts[p].rows[table]);
        }
        append_moment(cut, parts[p].moment);
    }
}

/* `firsts` has the first part of each recorded segment. */
static void move_leaks(struct time_tables *cut, const struct profile *profile, const guint *firsts)
{
    if (!profile->answers.leaks)
        return;
    cut->leaks = g_array_copy(profile->answers.leaks);
    FOR_EACH_ITEM (struct leak_row, row, cut->leaks) {
        row->born_segment = firsts[MIN(row->born_segment, profile_now(profile))];
        for (; row->born_segment + 1 < cut->moments->len; row->born_segment++) {
            const struct moment *end =
                &g_array_index(cut->moments, struct moment, row->born_segment + 1);
            if (!end->is_cut || end->clock >= row->born_clock)
                break;
        }
    }
}

/* Those that are not the ends of recorded segments, in order. */
static GArray *needed_clocks(const struct profile *profile, const GArray *wanted)
{
    GArray *needed = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GArray) slices = g_array_new(FALSE, FALSE, sizeof(struct slice));
    for (guint segment = 0;
         wanted->len && segment + 1 < profile_recorded_time(profile).moments->len; segment++) {
        slices_append(profile, segment, g_array_set_size(slices, 0));
        for (guint i = 0; i + 1 < slices->len; i++)
            if (is_wanted(wanted, g_array_index(slices, struct slice, i).head.clock))
                g_array_append_val(needed, g_array_index(slices, struct slice, i).head.clock);
    }
    return needed;
}

static bool has_just_those(const struct profile *profile, const GArray *clocks)
{
    guint n_cuts = 0;
    FOR_EACH_ITEM (const struct moment, moment, profile->moments) {
        if (moment->is_cut && !is_wanted(clocks, moment->clock))
            return false;
        n_cuts += moment->is_cut;
    }
    return n_cuts == clocks->len && (profile->is_only_cut || !profile_is_rearranged(profile));
}

void cutting_apply(const struct profile *profile, const uint64_t *clocks, size_t n_clocks)
{
    profile = profile->recorded ? profile->recorded : profile;
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_array_append_vals(wanted, clocks, (guint)n_clocks);
    g_autoptr(GArray) needed = needed_clocks(profile, wanted);
    if (has_just_those(profile, needed))
        return;
    profile_rearrange(profile, NULL);
    if (!needed->len)
        return;
    struct time_tables cut = time_tables_new();
    g_autofree guint *firsts = g_new(guint, profile->moments->len);
    for (guint segment = 0; segment <= profile_now(profile); segment++) {
        firsts[segment] = cut.moments->len - 1;
        if (segment < profile_now(profile))
            append_segment(&cut, profile, segment, needed);
    }
    move_leaks(&cut, profile, firsts);
    cut.is_only_cut = true;
    profile_rearrange(profile, &cut);
}
