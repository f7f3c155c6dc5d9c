/* Cuts the heap's sizes, which the slices have in full, and shares out the figures that they lack.
 */
#include "shell/profile/slice_rows.h"
#include "shell/query/cutter.h"

struct site_state {
    struct heap_row row;
    struct holding most;
    /* In the parts so far. */
    struct holding allocated;
    /* 1 + the last part in which it changed. */
    guint seen_in;
};

struct heap_cutter {
    struct cutter *cutter;
    struct joined_rows numbers;
    struct site_state *sites;
    GArray *changed;
    /* By site and part, in blocks. */
    uint64_t *births;
    uint64_t *deaths;
};

/* Unsigned, because a damaged file can hold anything. */
static struct holding moved(struct holding holding, const uint64_t change[2])
{
    return (struct holding){ MAX((int64_t)((uint64_t)holding.bytes + change[0]), 0),
                             MAX((int64_t)((uint64_t)holding.blocks + change[1]), 0) };
}

static void raise_to(struct holding *most, struct holding held)
{
    *most = (struct holding){ MAX(most->bytes, held.bytes), MAX(most->blocks, held.blocks) };
}

static struct site_state *touch(struct heap_cutter *heap, uint32_t number, guint part)
{
    struct site_state *site = &heap->sites[number];
    if (site->seen_in != part + 1) {
        site->seen_in = part + 1;
        site->row = (struct heap_row){ number, { 0 }, site->row.live, site->row.live };
        site->most = site->row.live;
        heap->deaths[(size_t)number * heap->cutter->n_parts + part] =
            (uint64_t)site->row.live.blocks;
        g_array_append_val(heap->changed, number);
    }
    return site;
}

static void take_slice(struct heap_cutter *heap, guint part, guint slice, guint peak_slice)
{
    SLICE_FOR_EACH_ROW (row, &heap->cutter->slices[slice], SLICE_HEAP_SITES) {
        const uint64_t *known = joined_rows_look_up(&heap->numbers, row.fields, 2);
        if (!known)
            continue;
        struct site_state *site = touch(heap, (uint32_t)known[2], part);
        struct holding at_peak = moved(site->row.live, row.fields + SLICE_AT_PEAK);
        site->row.allocated = moved(site->row.allocated, row.fields + SLICE_ALLOCATED);
        site->allocated = moved(site->allocated, row.fields + SLICE_ALLOCATED);
        site->row.live = moved(site->row.live, row.fields + SLICE_LIVE);
        if (slice <= peak_slice)
            site->row.at_peak = slice < peak_slice ? site->row.live : at_peak;
        raise_to(&site->most, at_peak);
        raise_to(&site->most, site->row.live);
    }
}

/* The heap can change after the last instruction, and so after the last slice. */
static void take_rest(struct heap_cutter *heap, guint part)
{
    FOR_EACH_UNCUT (struct heap_row, whole, heap->cutter, ROWS_HEAP) {
        struct site_state *site = &heap->sites[whole.site];
        const uint64_t rest[] = { (uint64_t)(whole.allocated.bytes - site->allocated.bytes),
                                  (uint64_t)(whole.allocated.blocks - site->allocated.blocks) };
        if (!rest[0] && !rest[1] && site->row.live.bytes == whole.live.bytes &&
            site->row.live.blocks == whole.live.blocks)
            continue;
        touch(heap, whole.site, part);
        site->row.allocated = moved(site->row.allocated, rest);
        site->row.live = whole.live;
    }
}

static void put_sites(struct heap_cutter *heap, guint part)
{
    const struct cutter *cutter = heap->cutter;
    for (guint i = 0; i < heap->changed->len; i++) {
        const struct site_state *site = &heap->sites[g_array_index(heap->changed, uint32_t, i)];
        const struct heap_row *row = &site->row;
        size_t place = (size_t)row->site * cutter->n_parts + part;
        heap->births[place] = (uint64_t)row->allocated.blocks;
        heap->deaths[place] += heap->births[place];
        heap->deaths[place] -= MIN(heap->deaths[place], (uint64_t)row->live.blocks);
        cutter_put(cutter, part, ROWS_HEAP, row);
        cutter_put(cutter, part, ROWS_FIGURES,
                   &(struct figure_row){ row->site, FIGURE_MAX_BYTES, (uint64_t)site->most.bytes });
        cutter_put(
            cutter, part, ROWS_FIGURES,
            &(struct figure_row){ row->site, FIGURE_MAX_BLOCKS, (uint64_t)site->most.blocks });
    }
    g_array_set_size(heap->changed, 0);
}

static void cut_part(struct heap_cutter *heap, guint number)
{
    const struct cutter *cutter = heap->cutter;
    struct part *part = &cutter->parts[number];
    guint peak_slice = part->first;
    for (guint i = part->first; i < part->end; i++)
        if (cutter->slices[i].head.peak_bytes > cutter->slices[peak_slice].head.peak_bytes)
            peak_slice = i;
    const struct slice_head *peak = &cutter->slices[peak_slice].head;
    part->moment.peak =
        moved((struct holding){ 0 }, (uint64_t[]){ peak->peak_bytes, peak->peak_blocks });
    part->moment.peak_clock = peak->peak_clock;
    part->moment.peak_overhead_bytes = peak->peak_overhead_bytes;
    part->moment.overhead_bytes = cutter->slices[part->end - 1].head.overhead_bytes;
    for (guint i = part->first; i < part->end; i++)
        take_slice(heap, number, i, peak_slice);
    if (number + 1 == cutter->n_parts)
        take_rest(heap, number);
    put_sites(heap, number);
}

static void cut_figures(const struct heap_cutter *heap)
{
    const struct cutter *cutter = heap->cutter;
    FOR_EACH_UNCUT (struct figure_row, row, cutter, ROWS_FIGURES) {
        if (row.figure == FIGURE_MAX_BYTES || row.figure == FIGURE_MAX_BLOCKS)
            continue;
        bool is_of_deaths = row.figure < FIGURE_MAX_BYTES && row.figure != FIGURE_SMALL_STEPS &&
                            row.figure != FIGURE_CARRIED_BYTES;
        uint64_t shares[MAX_SEGMENT_SLICES];
        cutter_share(cutter, row.value,
                     (is_of_deaths ? heap->deaths : heap->births) +
                         (size_t)row.site * cutter->n_parts,
                     row.site, shares);
        FOR_EACH_PART (p, cutter)
            if ((row.value = shares[p]))
                cutter_put(cutter, p, ROWS_FIGURES, &row);
    }
}

static int compare_points(const void *one, const void *other)
{
    uint64_t first = ((const struct curve_point *)one)->clock;
    uint64_t second = ((const struct curve_point *)other)->clock;
    return (first > second) - (first < second);
}

/* A short part has few of the segment's points, so it gets those of its slices too. */
static void cut_curve(const struct cutter *cutter, uint64_t live_bytes)
{
    FOR_EACH_UNCUT (struct curve_point, point, cutter, ROWS_CURVE)
        cutter_put(cutter, cutter_part_at(cutter, point.clock), ROWS_CURVE, &point);
    FOR_EACH_PART (p, cutter) {
        for (guint i = cutter->parts[p].first; i < cutter->parts[p].end; i++) {
            const struct slice *slice = &cutter->slices[i];
            SLICE_FOR_EACH_ROW (row, slice, SLICE_HEAP_SITES)
                live_bytes += row.fields[SLICE_LIVE];
            cutter_put(cutter, p, ROWS_CURVE,
                       &(struct curve_point){ slice->head.peak_clock, slice->head.peak_bytes });
            cutter_put(cutter, p, ROWS_CURVE,
                       &(struct curve_point){ slice->head.clock, live_bytes });
        }
        g_array_sort(cutter->parts[p].rows[ROWS_CURVE], compare_points);
    }
}

void cut_heap(struct cutter *cutter)
{
    const struct profile *profile = cutter->profile;
    size_t n_sites = profile->heap_sites->len;
    g_autofree struct site_state *sites = g_new0(struct site_state, n_sites + 1);
    g_autofree uint64_t *births = g_new0(uint64_t, n_sites * cutter->n_parts + 1);
    g_autofree uint64_t *deaths = g_new0(uint64_t, n_sites * cutter->n_parts + 1);
    g_autoptr(GArray) changed = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct heap_cutter heap = { cutter, .sites = sites, changed, births, deaths };
    for (guint i = 0; i < cutter->from->n_rows[ROWS_HEAP]; i++)
        sites[profile_heap_row(profile, i)->site].row.live = profile_heap_row(profile, i)->live;
    uint64_t live_bytes = 0;
    for (size_t number = 0; number < n_sites; number++)
        live_bytes += (uint64_t)sites[number].row.live.bytes;
    slice_rows_number_sites(profile, &heap.numbers);
    FOR_EACH_PART (p, cutter)
        cut_part(&heap, p);
    cut_figures(&heap);
    cut_curve(cutter, live_bytes);
    joined_rows_clear(&heap.numbers);
}
