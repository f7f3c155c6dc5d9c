#include "tools/accesses/accesses.h"

#include "core/base/array.h"
#include "core/base/quantity.h"
#include "core/code/function_name.h"
#include "core/ir/emit.h"
#include "core/ir/memory_use.h"
#include "core/ir/origins.h"
#include "tools/accesses/express.h"
#include "tools/heap/block_index.h"
#include "tools/heap/custody.h"
#include "tools/heap/wear.h"

enum {
    MAX_MAP_BYTES = 64 << 20,
    /* Too few to overflow a row, with the rest of a time slice. */
    DRAIN_INSTRUCTIONS = 1 << 30,
};

struct element_rule {
    /* NULL for every site. */
    const char *glob;
    UWord size_bytes;
};

static struct {
    bool is_on;
    bool was_ever_on;
    uint64_t drained_clock;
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

/* Returns the block's counters; NULL if the access is not counted. */
static inline struct access_counters *count(uint32_t number, Addr address, UWord size_bytes,
                                            enum access_kind kind)
{
    struct live_block *block = &live_blocks[number];
    UWord start = address - block->address;
    if (start >= block->size_bytes || !heap_is_outside_allocator)
        return NULL;
    struct heap_site *site = block->site;
    if (RARELY_TRUE(!site->counters || site->counters->lane != running.lane))
        site->counters = counters_find(COUNTED_ACCESSES, site, running.lane, element_size_of);
    /* String functions read past a block's end, and only its own bytes count. */
    UWord end = size_bytes < block->size_bytes - start ? start + size_bytes : block->size_bytes;
    wear_add(block, kind == ACCESS_READ, end);
    counters_add(site->counters, kind, start, end, 1);
    return site->counters;
}

static __attribute__((noinline)) void count_slowly(Addr address, UWord size_bytes,
                                                   enum access_kind kind)
{
    /* Code that was translated before `disable` may still be running. */
    if (!accesses.is_on)
        return;
    uint32_t number = block_index_guess(address);
    if (address - live_blocks[number].address >= live_blocks[number].size_bytes && number)
        number = block_index_find(address);
    struct access_counters *counters = count(number, address, size_bytes, kind);
    if (counters)
        express_open(address, number, counters);
    else if (block_index_guess(address) == NO_BLOCK)
        express_open_unused(address);
}

#define DEFINE_PROBE(name, kind, size_log2)                  \
    static void name##_##size_log2(Addr address)             \
    {                                                        \
        if (!express_count(address, kind, size_log2))        \
            count_slowly(address, 1U << (size_log2), kind);  \
    }
#define DEFINE_PROBES(size_log2)                  \
    DEFINE_PROBE(on_read, ACCESS_READ, size_log2) \
    DEFINE_PROBE(on_write, ACCESS_WRITE, size_log2)

DEFINE_PROBES(0)
DEFINE_PROBES(1)
DEFINE_PROBES(2)
DEFINE_PROBES(3)
DEFINE_PROBES(4)
DEFINE_PROBES(5)

static void add_probe(IRSB *out, const struct memory_use *use, enum access_kind kind)
{
    static void (*const probes[N_ACCESS_KINDS][ROW_SIZES])(Addr) = {
        { on_read_0, on_read_1, on_read_2, on_read_3, on_read_4, on_read_5 },
        { on_write_0, on_write_1, on_write_2, on_write_3, on_write_4, on_write_5 },
    };
    UWord size_bytes = (UWord)use->size_bytes;
    if (size_bytes <= ROW_MAX_ACCESS_BYTES && __builtin_popcountl(size_bytes) == 1)
        emit_call(out, use->guard, "on_access", probes[kind][__builtin_ctzl(size_bytes)],
                  mkIRExprVec_1(use->address));
    else
        emit_call(out, use->guard, HELPER(count_slowly),
                  mkIRExprVec_3(use->address, emit_word(size_bytes), emit_word(kind)));
}

static void instrument_access(IRSB *out, const struct memory_use *use)
{
    if (origins_of(use->address) != ORIGIN_ANYWHERE)
        return;
    if (use->is_read)
        add_probe(out, use, ACCESS_READ);
    if (use->is_written)
        add_probe(out, use, ACCESS_WRITE);
}

static void kernel_access(Addr address, UWord size_bytes, bool is_write)
{
    count(block_index_find(address), address, size_bytes, is_write ? ACCESS_WRITE : ACCESS_READ);
}

static void resuming(struct thread *thread)
{
    (void)thread;
    if (running.clock - accesses.drained_clock < DRAIN_INSTRUCTIONS)
        return;
    rows_drain();
    accesses.drained_clock = running.clock;
}

bool accesses_may_count_miss(Addr address)
{
    return accesses.is_on && block_index_guess(address) != NO_BLOCK;
}

void accesses_count_miss(Addr address, bool misses_last_level)
{
    const struct live_block *block = &live_blocks[block_index_find(address)];
    UWord offset = address - block->address;
    if (offset >= block->size_bytes || !heap_is_outside_allocator)
        return;
    struct access_counters *counters =
        counters_find(COUNTED_MISSES, block->site, running.lane, element_size_of);
    counters_add(counters, FIRST_LEVEL_MISS, offset, offset + 1, 1);
    if (misses_last_level)
        counters_add(counters, LAST_LEVEL_MISS, offset, offset + 1, 1);
}

static void set_enabled(bool is_on)
{
    accesses.is_on = is_on;
    accesses.was_ever_on = true;
    express_reset();
    custody_observe(is_on ? express_close_block : NULL);
    if (is_on)
        block_index_hold();
    else
        block_index_release();
}

static void save(struct segment *out)
{
    if (!accesses.was_ever_on)
        return;
    rows_drain();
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
    .lane_changed = express_close_all,
    .resuming = resuming,
    .save = save,
};
