#include "core/record/slice_list.h"

#include "core/record/slice_join.h"

enum {
    MIN_WIDTH_LOG2 = 15,
    /* Bounds of the last width stay while there are no more, so that the file's size is steady. */
    USUAL_SLICES = 48,
    /* A slice that is kept for the sake of time lasts about its age over this. */
    OPEN_TIME_STEPS = 4,
    SEALED_TIME_STEPS = 1,
    JOIN_WORK_PER_BYTE = 2,
    /* Only a save must keep to the budget. */
    BUDGETS_IN_MEMORY = 3,
    /* The least row is a slice's length, shifted by between these; or there is no least. */
    FINEST_SHIFT = 16,
    COARSEST_SHIFT = 2,
    NO_SHIFT = FINEST_SHIFT + 2,
};

struct kept_slice {
    struct slice slice;
    /* The record, which `slice` points into. */
    struct encoder bytes;
    /* That of its least row. */
    unsigned shift;
    bool is_saved;
};

static struct {
    struct kept_slice all[MAX_SLICES + 1];
    size_t n_slices;
    size_t size_bytes;
    size_t budget_bytes;
    unsigned shift;
    struct slice_draft joined;
    struct pool sealed_bounds;
} list = { .shift = NO_SHIFT, .sealed_bounds = { "slices.bounds", sizeof(uint64_t) } };

unsigned slice_list_width_log2(uint64_t clock)
{
    unsigned width_log2 = MIN_WIDTH_LOG2;
    while (clock >> width_log2 >= (uint64_t)2 * MIN_SLICES)
        width_log2++;
    return width_log2;
}

uint64_t slice_list_least_instructions(uint64_t length)
{
    return list.shift == NO_SHIFT ? 0 : length >> list.shift;
}

static void forget(struct kept_slice *kept)
{
    list.size_bytes -= kept->bytes.size_bytes;
    encoder_clear(&kept->bytes);
}

static void keep(struct kept_slice *kept, struct slice_draft *draft)
{
    enum {
        MAX_HEAD_BYTES = 2 * (sizeof(struct slice_head) + sizeof(uint64_t) * N_SLICE_TABLES)
    };
    size_t size_bytes = MAX_HEAD_BYTES;
    for (size_t table = 0; table < N_SLICE_TABLES; table++)
        size_bytes += draft->tables[table].size_bytes;
    kept->bytes = (struct encoder){ platform_resize("slices", NULL, size_bytes), 0, size_bytes };
    slice_draft_write(draft, &kept->bytes);
    list.size_bytes += kept->bytes.size_bytes;
    kept->slice = slice_read(
        &(struct cursor){ kept->bytes.bytes, kept->bytes.bytes + kept->bytes.size_bytes, false });
}

static void join_with_next(size_t place)
{
    struct kept_slice *first = &list.all[place];
    uint64_t length = slice_length(&first[0].slice) + slice_length(&first[1].slice);
    slice_join(&list.joined, &first[0].slice, &first[1].slice,
               slice_list_least_instructions(length));
    forget(&first[0]);
    forget(&first[1]);
    keep(first, &list.joined);
    first->is_saved = false;
    first->shift = list.shift;
    list.n_slices--;
    for (size_t i = place + 1; i < list.n_slices; i++)
        list.all[i] = list.all[i + 1];
}

static bool ends_on_grid(const struct slice_head *head, unsigned width_log2)
{
    return head->from_clock >> width_log2 != head->clock >> width_log2;
}

/* Whether to keep the bound after that slice. With no `time_steps`, time is no reason. */
static bool needs_bound(size_t place, unsigned width_log2, unsigned time_steps)
{
    const struct slice_head *first = &list.all[place].slice.head;
    const struct slice_head *second = &list.all[place + 1].slice.head;
    uint64_t joined_us = second->ended_us - first->began_us;
    uint64_t age_us = list.all[list.n_slices - 1].slice.head.ended_us - second->ended_us;
    return ends_on_grid(first, width_log2 - (list.n_slices <= USUAL_SLICES)) ||
           (joined_us > SHORTEST_SLICE_US && joined_us * time_steps > age_us);
}

static void thin(unsigned time_steps)
{
    unsigned width_log2 = slice_list_width_log2(list.all[list.n_slices - 1].slice.head.clock);
    for (size_t place = 0; place + 1 < list.n_slices;) {
        if (needs_bound(place, width_log2, list.n_slices > MAX_SLICES ? 0 : time_steps))
            place++;
        else
            join_with_next(place);
    }
}

static unsigned coarser(unsigned shift)
{
    return shift == NO_SHIFT ? FINEST_SHIFT : shift - (shift > COARSEST_SHIFT);
}

/* Later slices are to be of about their share of the budget, so that few need trimming. */
static void steer(size_t added_bytes)
{
    size_t share_bytes = list.budget_bytes / USUAL_SLICES;
    if (list.size_bytes > list.budget_bytes && added_bytes > share_bytes)
        list.shift = coarser(list.shift);
    else if (added_bytes < share_bytes / 2 || list.size_bytes < list.budget_bytes / 2)
        list.shift = list.shift >= FINEST_SHIFT ? NO_SHIFT : list.shift + 1;
}

static void fit(size_t budget_bytes)
{
    while (list.size_bytes > budget_bytes) {
        struct kept_slice *largest = NULL;
        for (struct kept_slice *kept = list.all; kept < list.all + list.n_slices; kept++)
            if (kept->shift > COARSEST_SHIFT &&
                (!largest || kept->bytes.size_bytes > largest->bytes.size_bytes))
                largest = kept;
        if (!largest)
            return;
        largest->shift = coarser(coarser(largest->shift));
        slice_join(&list.joined, &largest->slice, NULL,
                   slice_length(&largest->slice) >> largest->shift);
        /* Part of a histogram would be of no use. */
        struct encoder *lengths = &list.joined.tables[SLICE_LENGTHS];
        if (lengths->size_bytes > list.budget_bytes / USUAL_SLICES / 2)
            lengths->size_bytes = 0;
        forget(largest);
        keep(largest, &list.joined);
    }
}

uint64_t slice_list_add(struct slice_draft *draft, size_t budget_bytes)
{
    struct kept_slice *added = &list.all[list.n_slices++];
    *added = (struct kept_slice){ .shift = list.shift };
    list.budget_bytes = budget_bytes;
    keep(added, draft);
    size_t added_bytes = added->bytes.size_bytes;
    steer(added_bytes);
    thin(OPEN_TIME_STEPS);
    fit(BUDGETS_IN_MEMORY * budget_bytes);
    return (uint64_t)added_bytes * JOIN_WORK_PER_BYTE;
}

bool slice_list_is_empty(void)
{
    return !list.n_slices;
}

void slice_list_clear(void)
{
    while (list.n_slices)
        forget(&list.all[--list.n_slices]);
    slice_draft_clear(&list.joined);
}

void slice_list_restart(void)
{
    pool_clear(&list.sealed_bounds);
    list.shift = NO_SHIFT;
}

static uint64_t bound_at(size_t number)
{
    uint32_t n_sealed = list.sealed_bounds.n_items;
    return number < n_sealed ? *(const uint64_t *)pool_at(&list.sealed_bounds, (uint32_t)number)
                             : list.all[number - n_sealed].slice.head.clock;
}

uint64_t slice_list_bound_before(uint64_t clock)
{
    size_t n_before = 0;
    for (size_t end = list.sealed_bounds.n_items + list.n_slices; n_before < end;) {
        size_t middle = n_before + (end - n_before) / 2;
        if (bound_at(middle) < clock)
            n_before = middle + 1;
        else
            end = middle;
    }
    return n_before ? bound_at(n_before - 1) : 0;
}

void slice_list_save(struct segment *out)
{
    if (out->is_sealing && list.n_slices)
        thin(SEALED_TIME_STEPS);
    /* A sealed segment is a slice by itself. */
    if (out->is_sealing && list.n_slices == 1)
        slice_list_clear();
    if (out->kind != SAVE_UPDATE)
        fit(list.budget_bytes);
    for (struct kept_slice *kept = list.all; kept < list.all + list.n_slices; kept++) {
        if (out->is_sealing)
            *(uint64_t *)pool_add(&list.sealed_bounds) = kept->slice.head.clock;
        if (kept->is_saved && out->kind == SAVE_UPDATE)
            continue;
        encode_raw(segment_begin_record(out, RECORD_SLICE), kept->bytes.bytes,
                   kept->bytes.size_bytes);
        segment_end_record(out);
        kept->is_saved = true;
    }
    if (out->is_sealing)
        slice_list_clear();
}
