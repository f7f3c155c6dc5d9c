#include "tools/accesses/accesses.h"

#include "core/base/array.h"
#include "core/base/quantity.h"
#include "core/code/function_name.h"
#include "core/ir/emit.h"
#include "core/ir/memory_use.h"
#include "core/ir/origins.h"
#include "tools/accesses/counters.h"
#include "tools/heap/block_index.h"
#include "tools/heap/custody.h"
#include "tools/heap/heap.h"

enum {
    MAX_MAP_BYTES = 64 << 20
};

struct element_rule {
    /* NULL for every site. */
    const char *glob;
    UWord size_bytes;
};

static struct {
    bool is_on;
    bool was_ever_on;
    struct element_rule *rules;
    size_t n_rules;
    size_t rules_capacity;
} accesses;

static bool is_called_from(const struct cell *cell, const char *glob)
{
    for (uint32_t node = cell->node; node != ROOT_NODE; node = contexts_parent_of(node))
        if (function_name_matches(code_map_function_by_id(contexts_function_of(node)), glob))
            return true;
    return false;
}

static UWord element_size_of(const struct heap_site *site)
{
    for (size_t i = accesses.n_rules; i-- > 0;)
        if (!accesses.rules[i].glob || is_called_from(site->cell, accesses.rules[i].glob))
            return accesses.rules[i].size_bytes;
    return site->element_bytes <= counters_head_bytes ? site->element_bytes : 0;
}

static inline __attribute__((always_inline)) void
count(struct live_block *block, enum access_kind kind, UWord start, UWord end)
{
    uint32_t *reach = kind == ACCESS_READ ? &block->read_reach : &block->write_reach;
    if (RARELY_TRUE(end > *reach))
        *reach = end < UINT32_MAX ? (uint32_t)end : UINT32_MAX;
    counters_add(block->counters, kind, start, end);
}

static __attribute__((noinline)) void count_slowly(Addr address, UWord size_bytes,
                                                   enum access_kind kind)
{
    struct live_block *block = &live_blocks[block_index_find(address)];
    UWord start = address - block->address;
    /* A block that was translated before `disable` may still be running. */
    if (start >= block->size_bytes || !accesses.is_on || heap_is_inside_allocator())
        return;
    heap_lane_outside_allocator = running.lane;
    if (!block->counters || block->counters->lane != running.lane)
        block->counters =
            counters_find(COUNTED_ACCESSES, block->site, running.lane, element_size_of);
    /* String functions read past a block's end, and only its own bytes count. */
    count(block, kind, start,
          size_bytes < block->size_bytes - start ? start + size_bytes : block->size_bytes);
}

static inline __attribute__((always_inline)) void on_access(Addr address, UWord size_bytes,
                                                            enum access_kind kind)
{
    uint32_t number = block_index_guess(address);
    if (number == NO_BLOCK)
        return;
    struct live_block *block = &live_blocks[number];
    UWord start = address - block->address;
    if (LIKELY_TRUE(start + size_bytes <= block->size_bytes && block->counters &&
                    block->counters->lane == heap_lane_outside_allocator))
        count(block, kind, start, start + size_bytes);
    else
        count_slowly(address, size_bytes, kind);
}

static void on_read(Addr address, UWord size_bytes)
{
    on_access(address, size_bytes, ACCESS_READ);
}

static void on_write(Addr address, UWord size_bytes)
{
    on_access(address, size_bytes, ACCESS_WRITE);
}

static void instrument_access(IRSB *out, const struct memory_use *use)
{
    if (origins_of(use->address) != ORIGIN_ANYWHERE)
        return;
    IRExpr *size_bytes = emit_word((UWord)use->size_bytes);
    if (use->is_read)
        emit_call(out, use->guard, HELPER(on_read), mkIRExprVec_2(use->address, size_bytes));
    if (use->is_written)
        emit_call(out, use->guard, HELPER(on_write), mkIRExprVec_2(use->address, size_bytes));
}

static void kernel_access(Addr address, UWord size_bytes, bool is_write)
{
    count_slowly(address, size_bytes, is_write ? ACCESS_WRITE : ACCESS_READ);
}

bool accesses_may_count_miss(Addr address)
{
    return accesses.is_on && block_index_guess(address) != NO_BLOCK;
}

void accesses_count_miss(Addr address, bool misses_last_level)
{
    const struct live_block *block = &live_blocks[block_index_find(address)];
    UWord offset = address - block->address;
    if (offset >= block->size_bytes || heap_is_inside_allocator())
        return;
    struct access_counters *counters =
        counters_find(COUNTED_MISSES, block->site, running.lane, element_size_of);
    counters_add(counters, FIRST_LEVEL_MISS, offset, offset + 1);
    if (misses_last_level)
        counters_add(counters, LAST_LEVEL_MISS, offset, offset + 1);
}

static void set_enabled(bool is_on)
{
    accesses.is_on = is_on;
    accesses.was_ever_on = true;
    heap_lane_outside_allocator = NULL;
    custody_set_observed(is_on);
    if (is_on)
        block_index_hold();
    else
        block_index_release();
}

static void save(struct segment *out)
{
    if (!accesses.was_ever_on)
        return;
    encode_number(segment_begin_record(out, RECORD_ACCESS_LIMIT), counters_head_bytes);
    segment_end_record(out);
    counters_save(COUNTED_ACCESSES, out);
    counters_save(COUNTED_MISSES, out);
}

static const char *set_offsets(const char *value)
{
    uint64_t size_bytes = 0;
    if (!quantity_parse(value, QUANTITY_BYTES, &size_bytes) || size_bytes > MAX_MAP_BYTES)
        return "a size of at most 64M";
    counters_head_bytes = (UWord)size_bytes;
    return NULL;
}

static const char *set_element_size(const char *value)
{
    char *glob = VG_(strdup)("accesses.glob", value);
    char *colon = VG_(strrchr)(glob, ':');
    uint64_t size_bytes = 0;
    if (!quantity_parse(colon ? colon + 1 : glob, QUANTITY_BYTES, &size_bytes) || !size_bytes ||
        size_bytes > MAX_MAP_BYTES)
        return "SIZE or FUNCTION:SIZE, from 1 to 64M";
    if (colon)
        *colon = '\0';
    accesses.rules = array_reserve("accesses.rules", accesses.rules, sizeof *accesses.rules,
                                   &accesses.rules_capacity, accesses.n_rules + 1);
    accesses.rules[accesses.n_rules++] =
        (struct element_rule){ colon ? glob : NULL, (UWord)size_bytes };
    return NULL;
}

static void start(unsigned slot)
{
    (void)slot;
    counters_init();
}

const struct analysis accesses_analysis = {
    .name = "accesses",
    .options =
        (const struct tool_option[]){
            { "offsets", "SIZE", "count accesses by offset in this much of each block [4096]",
              set_offsets },
            { "element-size", "[FUNCTION:]SIZE", "fold later offsets of its blocks by this size",
              set_element_size },
            { 0 },
        },
    .start = start,
    .set_enabled = set_enabled,
    .instrument_access = instrument_access,
    .kernel_access = kernel_access,
    .save = save,
};
