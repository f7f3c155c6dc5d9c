#include "core/heap/heap_module.h"

#include "core/calls/running.h"
#include "core/heap/allocator_calls.h"
#include "core/heap/lifecycle.h"
#include "core/heap/listeners.h"
#include "core/heap/mappings.h"
#include "core/heap/whole_calls.h"

/* The values of --alloc-fn, encoded. Reports do the folding, because they know inlined frames. */
static struct encoder wrappers;

static void start(unsigned slot)
{
    allocator_calls_init(slot);
    whole_calls_init(slot);
    ledger_init();
    live_blocks_init();
}

static uint8_t role_of(const struct function *function)
{
    return mappings_replace_heap() || live_blocks_are_given_up() ? 0
                                                                 : allocators_identify(function);
}

static bool can_wait(uint8_t role)
{
    const struct allocator *allocator = &allocators_by_identity[role];
    FOR_EACH_HEAP_LISTENER (each, exceeded)
        return false;
    return allocator->is_plain && allocator->size_argument <= MAX_WAITING_ARGUMENTS &&
           allocator->count_argument <= MAX_WAITING_ARGUMENTS &&
           allocator->block_argument <= MAX_WAITING_ARGUMENTS &&
           allocator->pool_argument <= MAX_WAITING_ARGUMENTS &&
           allocator->place_argument <= MAX_WAITING_ARGUMENTS;
}

/* Also called at each change of stack. */
static void choose_lane(const struct thread *thread, struct lane_key *key)
{
    (void)thread, (void)key;
    allocator_calls_look();
}

static void save(struct segment *out)
{
    struct encoder *record = segment_begin_record(out, RECORD_HEAP_SETTINGS);
    encode_number(record, mappings_replace_heap());
    encode_raw(record, wrappers.bytes, wrappers.size_bytes);
    segment_end_record(out);
    ledger_save(out, running.clock);
}

static const char *set_wrapper(const char *value)
{
    encode_string(&wrappers, value);
    return *value ? NULL : "a function's name, or a glob";
}

const struct module heap_module = {
    .name = "heap",
    .options =
        (const struct tool_option[]){
            { "alloc-fn", "FUNCTION", "fold this wrapper out of allocation stacks", set_wrapper },
            { "allocator", "FUNCTION:size=N", "watch a custom allocator or pool; see allocators.md",
              allocators_declare },
            { 0 },
        },
    .start = start,
    .role_of = role_of,
    .entered = allocator_calls_enter,
    .can_wait = can_wait,
    .take_whole_calls = whole_calls_take,
    .choose_lane = choose_lane,
    .save = save,
    .slice = ledger_slice,
    .forked = ledger_inherit,
};
