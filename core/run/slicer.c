#include "core/run/slicer.h"

#include "core/calls/meters.h"
#include "core/calls/running.h"
#include "core/code/basic_blocks.h"
#include "core/options.h"
#include "core/record/slice_list.h"
#include "core/record/tally.h"
#include "core/run/slice_blocks.h"
#include "core/run/slice_contexts.h"

enum {
    /* Work is in about nanoseconds. So much of a slice's is free, and as much for its details. Each
     * of the two budgets earns one for so many instructions. */
    FREE_WORK = 12000,
    /* For the loader and the C library's start, which touch much code in few instructions. */
    FIRST_WORK = 400000,
    INSTRUCTIONS_PER_WORK = 100,
    INSTRUCTIONS_PER_DETAIL_WORK = 3000,
    /* Hot contexts are watched anyway, but an analysis has only the details, and a slower run. */
    ANALYSIS_DISCOUNT = 10,
    /* With no more contexts, a save takes their details whatever the budget. */
    FEW_CONTEXTS = 1 << 15,
    /* With more blocks or contexts, a row needs a share of its slice from the start. */
    MANY_ITEMS = 12000,
    CONTEXT_SHARE_LOG2 = 12,
    BLOCK_SHARE_LOG2 = 15,
    /* Asking the time is a system call, so it waits for this much work. */
    INSTRUCTIONS_BETWEEN_LOOKS = 1 << 22,
    LONGEST_RECENT_US = 250000,
    /* Each of these has at least about so many bytes in a file with no slices. */
    FILE_BYTES_PER_BLOCK = 15,
    FILE_BYTES_PER_FUNCTION = 15,
    FILE_BYTES_PER_CONTEXT = 10,
    BUDGET_PERCENT = 170,
};

static struct {
    uint64_t start_us;
    /* Where the open slice began. */
    uint64_t from_clock;
    uint64_t from_collected;
    uint64_t details_from;
    /* When the clock was first and last seen to have moved since then, and how far. */
    uint64_t began_us;
    uint64_t seen_us;
    uint64_t seen_clock;
    uint64_t work;
    uint64_t detail_work;
    unsigned discount;
    /* Memory was short, so the open segment has no slices. */
    bool has_given_up;
    struct slice_draft draft;
} slicer;

void slicer_start(uint64_t start_us)
{
    slicer.start_us = slicer.began_us = slicer.seen_us = start_us;
    slicer.work = slicer.detail_work = 0;
    slicer.discount = 1;
    slice_list_restart();
}

static uint64_t price_of(uint64_t work)
{
    return work > FREE_WORK ? work - FREE_WORK : 0;
}

static bool can_afford_details(void)
{
    return slicer.detail_work + price_of(slice_contexts_scan_work()) / slicer.discount <=
           FIRST_WORK / 2 + running.clock / INSTRUCTIONS_PER_DETAIL_WORK;
}

static size_t budget_bytes(void)
{
    size_t file_bytes = (size_t)basic_blocks_count() * FILE_BYTES_PER_BLOCK +
                        (size_t)code_map_count_functions() * FILE_BYTES_PER_FUNCTION +
                        (size_t)contexts_cells.pool.n_items * FILE_BYTES_PER_CONTEXT;
    return file_bytes / 100 * BUDGET_PERCENT;
}

static uint64_t least_row(uint64_t length, size_t n_items, unsigned share_log2)
{
    uint64_t least = slice_list_least_instructions(length);
    uint64_t share = n_items > MANY_ITEMS ? length >> share_log2 : 0;
    return share > least ? share : least;
}

static void forget_segment(void)
{
    slice_list_clear();
    slice_blocks_forget();
    slice_contexts_forget();
    slice_draft_clear(&slicer.draft);
}

static void add_details(struct slice_draft *draft)
{
    draft->head.details_from = slicer.details_from;
    draft->head.details_to = slicer.details_from = running.clock;
    FOR_EACH_MODULE (each, slice_details)
        (*each)->slice_details(draft);
    meters_slice(draft);
    slicer.discount = draft->work ? ANALYSIS_DISCOUNT : 1;
    slice_contexts_scan(draft, least_row(slicer.details_from - draft->head.details_from,
                                         contexts_cells.pool.n_items, CONTEXT_SHARE_LOG2));
    slicer.detail_work += price_of(draft->work) / slicer.discount;
}

/* Ends the open slice, which is not empty. */
static void take(bool wants_details)
{
    wants_details |= can_afford_details();
    if (!platform_has_room(slice_blocks_growth_bytes() +
                           slice_contexts_growth_bytes(wants_details) + budget_bytes())) {
        slicer.has_given_up = true;
        forget_segment();
        return;
    }
    struct slice_draft *draft = &slicer.draft;
    draft->head =
        (struct slice_head){ slicer.from_clock, running.clock,
                             running_collected() - slicer.from_collected,
                             slicer.began_us - slicer.start_us, slicer.seen_us - slicer.start_us };
    draft->work = 0;
    uint64_t length = running.clock - slicer.from_clock;
    slice_contexts_watch(draft, least_row(length, contexts_cells.pool.n_items, CONTEXT_SHARE_LOG2));
    slice_blocks_scan(draft, least_row(length, slice_blocks_count(), BLOCK_SHARE_LOG2));
    FOR_EACH_MODULE (each, slice)
        (*each)->slice(draft);
    tally_slice(draft);
    uint64_t work = draft->work;
    draft->work = 0;
    if (wants_details)
        add_details(draft);
    slicer.work += price_of(work + slice_list_add(draft, budget_bytes()));
    running_after_save();
    slicer.from_clock = slicer.seen_clock = running.clock;
    slicer.from_collected = running_collected();
}

static bool has_open_slice(void)
{
    return running.clock > slicer.from_clock && options.keeps_slices && !slicer.has_given_up;
}

static void note_time(uint64_t now_us)
{
    if (running.clock == slicer.seen_clock)
        return;
    if (slicer.seen_clock == slicer.from_clock)
        slicer.began_us = now_us;
    slicer.seen_us = now_us;
    slicer.seen_clock = running.clock;
}

/* A long wait is noticed only at the first look after it. What ran since then is little, and goes
 * with what came before the wait. */
void slicer_see_time(uint64_t now_us)
{
    bool has_waited =
        slicer.seen_clock > slicer.from_clock && now_us - slicer.seen_us > LONGEST_RECENT_US;
    if (has_waited && has_open_slice())
        take(contexts_cells.pool.n_items <= FEW_CONTEXTS);
    note_time(now_us);
    if (has_open_slice() && now_us - slicer.began_us > LONGEST_RECENT_US)
        take(false);
}

static uint64_t due_clock(void)
{
    unsigned width_log2 = slice_list_width_log2(running.clock);
    uint64_t on_grid = ((slicer.from_clock >> width_log2) + 1) << width_log2;
    uint64_t paid =
        slicer.work > FIRST_WORK ? (slicer.work - FIRST_WORK) * INSTRUCTIONS_PER_WORK : 0;
    return on_grid > paid ? on_grid : paid;
}

uint64_t slicer_check(void)
{
    if (!options.keeps_slices || slicer.has_given_up)
        return UINT64_MAX;
    uint64_t due = due_clock();
    if (running.clock >= due || running.clock - slicer.seen_clock >= INSTRUCTIONS_BETWEEN_LOOKS) {
        slicer_see_time(system_monotonic_us());
        if (running.clock >= due && has_open_slice())
            take(false);
        due = due_clock();
    }
    return due > running.clock ? due - running.clock : UINT64_MAX;
}

void slicer_before_save(enum save_kind kind)
{
    if (!has_open_slice() || (kind == SAVE_SEAL && slice_list_is_empty()))
        return;
    note_time(system_monotonic_us());
    take(contexts_cells.pool.n_items <= FEW_CONTEXTS);
}

void slicer_save(struct segment *out)
{
    slice_list_save(out);
    if (!out->is_sealing)
        return;
    forget_segment();
    slicer.has_given_up = false;
    slicer.from_clock = slicer.details_from = slicer.seen_clock = running.clock;
    slicer.from_collected = running_collected();
}
