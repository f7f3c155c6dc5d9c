#include "tools/accesses/accesses.h"

#include "core/base/quantity.h"
#include "core/heap/block_index.h"
#include "core/heap/listeners.h"
#include "tools/accesses/elements.h"
#include "tools/accesses/fast_path.h"
#include "tools/accesses/logged.h"
#include "tools/accesses/probes.h"
#include "tools/accesses/slow_path.h"

static struct {
    bool was_ever_on;
    uint64_t drained_clock;
} accesses;

static void kernel_access(Addr address, UWord size_bytes, bool is_write)
{
    slow_path_count(address, size_bytes, is_write ? ACCESS_WRITE : ACCESS_READ);
}

static void resuming(struct thread *thread)
{
    (void)thread;
    if (running.clock - accesses.drained_clock < ROWS_DRAIN_INSTRUCTIONS)
        return;
    rows_drain();
    accesses.drained_clock = running.clock;
}

static void count_miss(const struct live_block *block, UWord offset, bool misses_last_level)
{
    struct access_counters *counters =
        counters_find(COUNTED_MISSES, block->site, running.lane, elements_size_of);
    elements_see_block(counters, block->size_bytes);
    counters_add(counters, FIRST_LEVEL_MISS, offset, offset + 1, 1);
    if (misses_last_level)
        counters_add(counters, LAST_LEVEL_MISS, offset, offset + 1, 1);
}

static bool prepare(void)
{
    if (!block_index_try_hold())
        return false;
    counters_are_starved = false;
    if (fast_path_prepare())
        return true;
    block_index_release();
    return false;
}

static bool is_starved(void)
{
    return counters_are_starved;
}

static void set_enabled(bool is_on)
{
    static struct heap_listener listener = { .changing = fast_path_close_block,
                                             .missed = count_miss,
                                             .sees_accesses = true };
#if HAS_COPYING_ENGINE
    logged_init();
#endif
    accesses.was_ever_on = true;
    fast_path_reset();
    heap_listen(&listener, is_on);
    if (!is_on)
        block_index_release();
}

static void save(struct segment *out)
{
    if (!accesses.was_ever_on)
        return;
    /* Generated code does not say which rows it adds to. Closing them spares the next save. */
    if (rows_drain())
        fast_path_reset();
    encode_number(segment_begin_record(out, RECORD_ACCESS_LIMIT), counters_head_bytes);
    segment_end_record(out);
    counters_save(COUNTED_ACCESSES, out);
    counters_save(COUNTED_MISSES, out);
}

static void slice_details(struct slice_draft *draft)
{
    /* A fraction of the real work, since the run is slower too. */
    enum {
        WORK_PER_ROW = 90
    };
    if (!accesses.was_ever_on)
        return;
    rows_drain();
    draft->work += (uint64_t)(MAX_ROWS - rows_count_spare()) * WORK_PER_ROW;
    for (enum counted counted = 0; counted < N_COUNTED; counted++)
        counters_slice(counted, draft);
}

static const char *set_offsets(const char *value)
{
    uint64_t size_bytes = 0;
    if (!quantity_parse(value, QUANTITY_BYTES, &size_bytes) || size_bytes > MAX_MAP_BYTES)
        return "a size of at most 64M";
    counters_head_bytes = (UWord)size_bytes;
    return NULL;
}

static void start(unsigned slot)
{
    (void)slot;
    counters_init();
}

const struct module accesses_analysis = {
    .name = "accesses",
    .options =
        (const struct tool_option[]){
            { "offsets", "SIZE", "count accesses by offset in this much of each block [4096]",
              set_offsets },
            { "element-size", "[FUNCTION:]SIZE", "fold later offsets of its blocks by this size",
              elements_declare },
            { 0 },
        },
    .start = start,
    .prepare = prepare,
    .set_enabled = set_enabled,
    .is_starved = is_starved,
    .give_back = fast_path_give_back,
    .instrument_access = probes_add,
#if HAS_COPYING_ENGINE
    .allows_copying = true,
    .see_accesses = logged_count,
#endif
    .kernel_access = kernel_access,
    .lane_changed = fast_path_suspend,
    .resuming = resuming,
    .save = save,
    .slice_details = slice_details,
};
