#include "tools/leaks/pointers.h"

#include "core/calls/threads.h"
#include "core/heap/allocator_memory.h"
#include "core/heap/block_index.h"
#include "core/heap/mappings.h"
#include "core/valgrind/seccomp.h"
#include "core/valgrind/system.h"

#include <pub_tool_aspacehl.h>
#include <pub_tool_debuginfo.h>

enum {
    CHUNK_BYTES = 1 << 12,
    /* In a larger stretch, it pays to ask which pages were ever touched. */
    MIN_SPARSE_BYTES = 16 << 20,
    BATCH_WORDS = 128,
    BLOCKS_AHEAD = 8,
    PAGE_MAP_ENTRIES = 4096,
    /* Of a page's entry in /proc/self/pagemap: present, or swapped. */
    PAGE_IN_USE_SHIFT = 62,
};

static struct {
    pointer_visitor visit;
    struct pointer origin;
} scan;

/* Words of blocks that may be pointers. */
static struct {
    /* NULL unless they are being gathered. */
    link_visitor visit;
    uint32_t source;
    size_t n_words;
    struct batched_word {
        Addr value;
        UWord offset;
        uint32_t source;
    } words[BATCH_WORDS];
} batch;

/* glibc's free lists point at chunk headers, and a header overlaps the end of the block before. */
static bool is_free_list_link(const struct pointer *pointer)
{
    const struct live_block *block = &live_blocks[pointer->target];
    if (pointer->holder != HOLDER_MEMORY || pointer->value == block->address ||
        pointer->value % (2 * sizeof(Addr)) ||
        block->address + block->size_bytes - pointer->value > sizeof(Addr))
        return false;
    const HChar *name = VG_(am_get_filename)(VG_(am_find_nsegment)(pointer->address));
    return (name && VG_(strstr)(name, "/libc.so")) ||
           (VG_(get_datasym_and_offset)(VG_(current_DiEpoch)(), pointer->address, &name,
                                        &(PtrdiffT){ 0 }) &&
            VG_(strcmp)(name, "main_arena") == 0);
}

static inline void consider(Addr value, Addr address)
{
    uint32_t target = block_index_guess(value) == NO_BLOCK ? NO_BLOCK : block_index_find(value);
    if (!target)
        return;
    struct pointer pointer = scan.origin;
    pointer.value = value;
    pointer.target = target;
    pointer.address = address;
    if (!is_free_list_link(&pointer))
        scan.visit(&pointer);
}

static const struct index_page *index_page_of(Addr value)
{
    return block_index_pages[(value >> INDEX_PAGE_LOG2) & block_index_last_page];
}

/* A look-up misses the cache three times in a row. Taken level by level, many wait together. */
static void resolve_batch(void)
{
    const struct batched_word *end = batch.words + batch.n_words;
    for (const struct batched_word *word = batch.words; word < end; word++)
        __builtin_prefetch(index_page_of(word->value));
    for (const struct batched_word *word = batch.words; word < end; word++) {
        const struct index_page *page = index_page_of(word->value);
        if (page && page->slots)
            __builtin_prefetch(&page->slots[(word->value >> INDEX_GRANULE_LOG2) % INDEX_SLOTS]);
    }
    for (const struct batched_word *word = batch.words; word < end; word++) {
        const struct live_block *block = &live_blocks[block_index_guess(word->value)];
        __builtin_prefetch(block);
        __builtin_prefetch(&block->next);
    }
    for (const struct batched_word *word = batch.words; word < end; word++) {
        uint32_t target = block_index_find(word->value);
        if (target)
            batch.visit(word->source, word->offset, target);
    }
    batch.n_words = 0;
}

static void gather_words(const Addr *words, Addr start, Addr end)
{
    for (Addr address = start; address + sizeof(Addr) <= end; address += sizeof(Addr), words++) {
        if (*words < block_index_lowest || *words > block_index_highest)
            continue;
        batch.words[batch.n_words++] =
            (struct batched_word){ *words, address - live_blocks[batch.source].address,
                                   batch.source };
        if (batch.n_words == BATCH_WORDS)
            resolve_batch();
    }
}

static void scan_words(const Addr *words, Addr start, Addr end)
{
    if (batch.visit)
        gather_words(words, start, end);
    else
        for (Addr address = start; address + sizeof(Addr) <= end; address += sizeof(Addr))
            consider(*words++, address);
}

/* Reading past the file's end would raise SIGBUS, so the kernel does the reading. */
static void scan_file_pages(Addr start, Addr end)
{
    static Addr words[CHUNK_BYTES / sizeof(Addr)];
    for (Addr stop = 0; start < end; start = stop) {
        stop = VG_ROUNDDN(start, CHUNK_BYTES) + CHUNK_BYTES;
        stop = stop < end ? stop : end;
        long result = client_read_by_kernel(start, words, stop - start);
        if (result != -VKI_EFAULT)
            scan_words(result < 0 ? (const Addr *)start : words, start, stop);
    }
}

static void scan_anonymous_pages(Addr start, Addr end)
{
    static uint64_t entries[PAGE_MAP_ENTRIES];
    int fd = end - start < MIN_SPARSE_BYTES || seccomp_has_filter()
                 ? -1
                 : VG_(fd_open)("/proc/self/pagemap", VKI_O_RDONLY, 0);
    while (
        fd >= 0 && start < end &&
        !platform_read_at(fd, entries, sizeof entries, start / VKI_PAGE_SIZE * sizeof *entries)) {
        for (size_t i = 0; i < PAGE_MAP_ENTRIES && start < end; i++) {
            Addr stop = VG_PGROUNDDN(start) + VKI_PAGE_SIZE;
            if (entries[i] >> PAGE_IN_USE_SHIFT)
                scan_words((const Addr *)start, start, stop < end ? stop : end);
            start = stop;
        }
    }
    if (fd >= 0)
        VG_(close)(fd);
    scan_words((const Addr *)start, start, end);
}

static void scan_range(Addr start, Addr end)
{
    for (start = VG_ROUNDUP(start, sizeof(Addr)); start < end;) {
        const NSegment *segment = VG_(am_find_nsegment)(start);
        if (!segment)
            return;
        Addr stop = segment->end < end ? segment->end + 1 : end;
        if (segment->hasR && segment->kind == SkAnonC)
            scan_anonymous_pages(start, stop);
        else if (segment->hasR && (segment->kind == SkFileC || segment->kind == SkShmC))
            scan_file_pages(start, stop);
        start = stop;
    }
}

void pointers_from_block(uint32_t number, pointer_visitor visit)
{
    scan.visit = visit;
    scan.origin = (struct pointer){ .holder = HOLDER_BLOCK };
    scan_range(live_blocks[number].address,
               live_blocks[number].address + live_blocks[number].size_bytes);
}

void pointers_from_all_blocks(link_visitor visit)
{
    batch.visit = visit;
    for (batch.source = FIRST_BLOCK; batch.source < live_blocks_end(); batch.source++) {
        const struct live_block *block = &live_blocks[batch.source];
        if (batch.source + BLOCKS_AHEAD < live_blocks_end())
            __builtin_prefetch((const void *)block[BLOCKS_AHEAD].address);
        if (block->site && !block->has_pieces)
            scan_range(block->address, block->address + block->size_bytes);
    }
    resolve_batch();
    batch.visit = NULL;
}

static void scan_register(ThreadId tid, const HChar *name, UWord value)
{
    scan.origin = (struct pointer){ .holder = HOLDER_REGISTER, .tid = tid, .register_name = name };
    consider(value, 0);
}

/* Adds each stack to `done`. */
static void scan_threads(struct range_set *done, bool with_red_zone)
{
    VG_(apply_to_GP_regs)(scan_register);
    for (ThreadId tid = 1; tid < VG_N_THREADS; tid++) {
        if (!threads_find(tid))
            continue;
        Addr end = VG_(thread_get_stack_max)(tid) + 1;
        Addr start = end - VG_(thread_get_stack_size)(tid);
        Addr live = VG_(get_SP)(tid) - (with_red_zone ? VG_STACK_REDZONE_SZB : 0);
        /* On another stack just now, so all of this one may be in use. */
        if (live < start || live >= end)
            continue;
        scan.origin = (struct pointer){ .holder = HOLDER_STACK, .tid = tid };
        scan_range(live, end);
        range_set_add(done, (struct range){ start, end, NULL }, 0);
    }
}

static bool is_root(const NSegment *segment)
{
    const HChar *path = VG_(am_get_filename)(segment);
    bool is_device = path && VG_(strncmp)(path, "/dev/", 5) == 0 &&
                     !VG_(strstr)(path, "/dev/zero") && !VG_(strstr)(path, "/dev/shm/");
    return segment->hasW && !is_device && !(path && mappings_is_allocator_library(path));
}

static void scan_outside(Addr start, Addr end, const struct range_set *excluded)
{
    for (size_t i = range_set_seek(excluded, start);
         i < excluded->n_items && excluded->items[i].start < end; i++) {
        scan_range(start, excluded->items[i].start);
        start = excluded->items[i].end;
    }
    scan_range(start, end);
}

/* The zero-filled data of allocator libraries, which has no file's name. */
static void exclude_allocator_data(struct range_set *excluded)
{
    for (const DebugInfo *info = NULL; (info = VG_(next_DebugInfo)(info));) {
        Addr start = VG_(DebugInfo_get_bss_avma)(info);
        if (mappings_is_allocator_library(VG_(DebugInfo_get_filename)(info)))
            range_set_add(excluded,
                          (struct range){ start, start + VG_(DebugInfo_get_bss_size)(info), NULL },
                          0);
    }
}

size_t pointers_cost_bytes(void)
{
    /* A copy that doubles as it grows. */
    return 3 * allocator_memory_ranges()->n_items * sizeof(struct range);
}

const char *pointers_why_no_scan(void)
{
    return live_blocks_are_given_up() ? "memory ran short earlier, and the heap was given up"
                                      : "there is not enough memory for it";
}

void pointers_from_roots(pointer_visitor visit, bool with_red_zone)
{
    scan.visit = visit;
    struct range_set excluded = { 0 };
    for (size_t i = 0; i < allocator_memory_ranges()->n_items; i++)
        range_set_add(&excluded, allocator_memory_ranges()->items[i], 0);
    exclude_allocator_data(&excluded);
    scan_threads(&excluded, with_red_zone);

    scan.origin = (struct pointer){ .holder = HOLDER_MEMORY };
    Int n_segments = 0;
    Addr *starts = VG_(get_segment_starts)(SkFileC | SkAnonC | SkShmC, &n_segments);
    for (Int i = 0; i < n_segments; i++) {
        const NSegment *segment = VG_(am_find_nsegment)(starts[i]);
        if (is_root(segment))
            scan_outside(segment->start, segment->end + 1, &excluded);
    }
    platform_free(starts);
    platform_free(excluded.items);
}
