#include "core/heap/block_index.h"

#include "core/base/array.h"
#include "core/base/recycler.h"
#include "core/record/tally.h"

enum {
    GRANULE_BYTES = 1 << INDEX_GRANULE_LOG2,
    PAGE_BYTES = 1 << INDEX_PAGE_LOG2,
    /* Valgrind keeps the program below 128 GiB, unless that asks for a fixed address. */
    MAX_PAGES = 1 << (sizeof(void *) == 8 ? 25 : 20),
    /* It also fills the addresses from below, so under a limit on memory fewer are in use. Then the
     * index covers at least 2 GiB, and five times the limit; that takes at most a 48th of it. */
    MIN_PAGES = 1 << (sizeof(void *) == 8 ? 19 : 20),
    LIMIT_BYTES_PER_PAGE = 384,
    /* The most that a block takes, besides the pages inside a piece. */
    BLOCK_COST_BYTES = 2 * RECYCLER_CHUNK_BYTES,
    /* The inside of a larger block is entered page by page, as it is used. */
    MAX_EAGER_PAGES = 4096,
};

struct huge_block {
    uintptr_t first_page;
    uintptr_t end_page;
    struct index_page *inside;
};

uintptr_t block_index_last_page;
struct index_page **block_index_pages;
uintptr_t block_index_lowest = UINTPTR_MAX, block_index_highest;

static struct {
    unsigned n_holders;
    struct index_page nothing;
    struct huge_block *huge;
    size_t n_huge;
    size_t huge_capacity;
    bool has_unaligned;
} shadow = { .nothing.is_shared = true };

static struct index_page *page_at(uintptr_t page)
{
    struct index_page **entry = &block_index_pages[page];
    for (size_t i = shadow.n_huge; !*entry && i-- > 0;)
        if (page >= shadow.huge[i].first_page && page < shadow.huge[i].end_page)
            *entry = shadow.huge[i].inside;
    return *entry ? *entry : (*entry = &shadow.nothing);
}

static struct index_page *own_page(uintptr_t page)
{
    if (page_at(page)->is_shared)
        block_index_pages[page] = index_page_new(index_page_get(block_index_pages[page], 0), false);
    return block_index_pages[page];
}

/* Sets the slots of the granules that begin in [start, end). */
static void fill(uintptr_t start, uintptr_t end, uint32_t number)
{
    uintptr_t end_granule = (end + GRANULE_BYTES - 1) / GRANULE_BYTES;
    for (uintptr_t granule = (start + GRANULE_BYTES - 1) / GRANULE_BYTES; granule < end_granule;) {
        uintptr_t first = granule % INDEX_SLOTS;
        uintptr_t n_left = end_granule - granule;
        uintptr_t n_here = n_left < INDEX_SLOTS - first ? n_left : INDEX_SLOTS - first;
        index_page_set(own_page(granule / INDEX_SLOTS), first, first + n_here, number);
        granule += n_here;
    }
}

/* A block's whole pages are [first, end); equal if it has none. */
struct extent {
    uintptr_t start;
    uintptr_t stop;
    uintptr_t first;
    uintptr_t end;
};

static bool measure(const struct live_block *block, struct extent *extent)
{
    uintptr_t stop = block->address + (block->size_bytes ? block->size_bytes : 1);
    *extent = (struct extent){ block->address, stop, (block->address + PAGE_BYTES - 1) / PAGE_BYTES,
                               stop / PAGE_BYTES };
    /* A piece writes its own slots, so that its parent's pages stay as they are. */
    if (extent->first >= extent->end || block->parent)
        extent->first = extent->end = 0;
    return stop > block->address && stop / PAGE_BYTES <= block_index_last_page;
}

static void fill_edges(const struct extent *extent, uint32_t number)
{
    fill(extent->start, extent->end ? extent->first * PAGE_BYTES : extent->stop, number);
    if (extent->end)
        fill(extent->end * PAGE_BYTES, extent->stop, number);
}

/* Returns a shared page that it has replaced, if there was one with a block. */
static struct index_page *set_inside(const struct extent *extent, struct index_page *inside)
{
    struct index_page *replaced = NULL;
    for (uintptr_t page = extent->first; page < extent->end; page++) {
        struct index_page *old = block_index_pages[page];
        if (old && !old->is_shared)
            index_page_free(old);
        else if (old && old != &shadow.nothing)
            replaced = old;
        block_index_pages[page] = inside;
    }
    return replaced;
}

static bool is_huge(const struct extent *extent)
{
    return extent->end - extent->first > MAX_EAGER_PAGES;
}

static void forget_pages(uintptr_t first, uintptr_t end)
{
    platform_zero_pages(&block_index_pages[first], (end - first) * sizeof(void *));
}

/* By whole pages, so that fill_small need not. */
static void widen_bounds(const struct extent *extent)
{
    uintptr_t start = extent->start / PAGE_BYTES * PAGE_BYTES;
    uintptr_t last = extent->stop | (PAGE_BYTES - 1);
    block_index_lowest = start < block_index_lowest ? start : block_index_lowest;
    block_index_highest = last > block_index_highest ? last : block_index_highest;
}

static __attribute__((noinline)) void add_any(uint32_t number)
{
    struct extent extent;
    if (!measure(&live_blocks[number], &extent)) {
        tally_add(TALLY_UNINDEXED_BLOCKS);
        return;
    }
    widen_bounds(&extent);
    fill_edges(&extent, number);
    if (extent.start % GRANULE_BYTES) {
        shadow.has_unaligned = true;
        struct index_page *page = own_page(extent.start / PAGE_BYTES);
        size_t slot = extent.start / GRANULE_BYTES % INDEX_SLOTS;
        uint32_t before = index_page_get(page, slot);
        /* Its parent would pass for the answer. */
        if (before == NO_BLOCK || before == live_blocks[number].parent)
            index_page_set(page, slot, slot + 1, UNALIGNED_BLOCK);
    }
    if (is_huge(&extent)) {
        shadow.huge = array_reserve("heap.huge", shadow.huge, sizeof *shadow.huge,
                                    &shadow.huge_capacity, shadow.n_huge + 1);
        shadow.huge[shadow.n_huge++] =
            (struct huge_block){ extent.first, extent.end, index_page_new(number, true) };
        forget_pages(extent.first, extent.end);
    } else if (extent.end) {
        set_inside(&extent, index_page_new(number, true));
    }
}

static bool holds(uint32_t number, uintptr_t address)
{
    const struct live_block *block = &live_blocks[number];
    return block->site &&
           (address == block->address || address - block->address < block->size_bytes);
}

struct starters {
    uint32_t leaving;
    bool has_other;
};

static void note_starter(uint32_t number, void *context)
{
    struct starters *starters = context;
    starters->has_other |= number != starters->leaving;
}

/* For a granule whose slot is not another block's. A search from UNALIGNED_BLOCK finds a parent
 * only through a piece that begins there, so the mark must not outlast the pieces. */
static void settle_granule(uintptr_t address, uint32_t leaving)
{
    uintptr_t start = address / GRANULE_BYTES * GRANULE_BYTES;
    struct starters starters = { leaving };
    live_blocks_visit(start + 1, start + GRANULE_BYTES, note_starter, &starters);
    uint32_t around = live_blocks[leaving].parent;
    while (around && !holds(around, start))
        around = live_blocks[around].parent;
    fill(start, start + 1, starters.has_other ? UNALIGNED_BLOCK : around);
}

static __attribute__((noinline)) void remove_any(uint32_t number)
{
    struct extent extent;
    if (!measure(&live_blocks[number], &extent))
        return;
    fill_edges(&extent, live_blocks[number].parent);
    if (shadow.has_unaligned && extent.stop % GRANULE_BYTES &&
        extent.stop / GRANULE_BYTES * GRANULE_BYTES >= extent.start)
        settle_granule(extent.stop, number);
    if (extent.start % GRANULE_BYTES && block_index_guess(extent.start) == UNALIGNED_BLOCK)
        settle_granule(extent.start, number);
    if (!is_huge(&extent)) {
        struct index_page *inside = set_inside(&extent, &shadow.nothing);
        if (inside && index_page_get(inside, 0) == number)
            index_page_free(inside);
        return;
    }
    for (size_t i = 0; i < shadow.n_huge; i++) {
        if (index_page_get(shadow.huge[i].inside, 0) == number) {
            index_page_free(shadow.huge[i].inside);
            shadow.huge[i] = shadow.huge[--shadow.n_huge];
        }
    }
    forget_pages(extent.first, extent.end);
}

/* The short way, for an aligned block within a page that has others. False if it is not one. */
static inline __attribute__((always_inline)) bool fill_small(const struct live_block *block,
                                                             uint32_t number)
{
    uintptr_t offset = block->address % PAGE_BYTES;
    if (RARELY_TRUE(shadow.has_unaligned || offset % GRANULE_BYTES || !block->size_bytes ||
                    block->size_bytes >= PAGE_BYTES - offset ||
                    block->address / PAGE_BYTES > block_index_last_page))
        return false;
    struct index_page *page = block_index_pages[block->address / PAGE_BYTES];
    if (RARELY_TRUE(!page || page->is_shared))
        return false;
    index_page_set(page, offset / GRANULE_BYTES,
                   (offset + block->size_bytes + GRANULE_BYTES - 1) / GRANULE_BYTES, number);
    return true;
}

void block_index_add(uint32_t number)
{
    if (!fill_small(&live_blocks[number], number))
        add_any(number);
}

void block_index_remove(uint32_t number)
{
    if (!fill_small(&live_blocks[number], live_blocks[number].parent))
        remove_any(number);
}

struct search {
    uintptr_t address;
    uint32_t found;
};

static void consider(uint32_t number, void *context)
{
    struct search *search = context;
    while (number && !holds(number, search->address))
        number = live_blocks[number].parent;
    if (number && (!search->found || live_blocks[number].parent == search->found))
        search->found = number;
}

__attribute__((noinline)) uint32_t block_index_find(uintptr_t address)
{
    if (!shadow.n_holders || address / PAGE_BYTES > block_index_last_page)
        return NO_BLOCK;
    uintptr_t granule_start = address / GRANULE_BYTES * GRANULE_BYTES;
    uint32_t number =
        index_page_get(page_at(address / PAGE_BYTES), address / GRANULE_BYTES % INDEX_SLOTS);
    if (number == NO_BLOCK || holds(number, address))
        return number;
    struct search search = { address, NO_BLOCK };
    consider(number, &search);
    if (shadow.has_unaligned)
        live_blocks_visit(granule_start, granule_start + GRANULE_BYTES, consider, &search);
    return search.found;
}

bool block_index_is_page_of(uintptr_t address, uint32_t number)
{
    if (address / PAGE_BYTES > block_index_last_page)
        return number == NO_BLOCK;
    const struct index_page *page = page_at(address / PAGE_BYTES);
    return page->is_shared && index_page_get(page, 0) == number;
}

bool block_index_has_whole_granules(const struct live_block *block)
{
    return !shadow.has_unaligned && !block->parent;
}

static unsigned depth_of(uint32_t number)
{
    unsigned depth = 0;
    while ((number = live_blocks[number].parent))
        depth++;
    return depth;
}

static uintptr_t count_pages_to_cover(void)
{
    uint64_t n_affordable = platform_memory_limit() / LIMIT_BYTES_PER_PAGE;
    uintptr_t n_pages = MAX_PAGES;
    while (n_pages > MIN_PAGES && n_pages > n_affordable)
        n_pages /= 2;
    return n_pages;
}

static void map_table(void)
{
    if (block_index_pages)
        return;
    block_index_last_page = count_pages_to_cover() - 1;
    block_index_pages = platform_map_pages((block_index_last_page + 1) * sizeof(void *));
}

static bool has_room_for(const struct live_block *block)
{
    size_t n_own_pages = block->parent ? block->size_bytes / PAGE_BYTES : 0;
    return platform_has_room(BLOCK_COST_BYTES + n_own_pages * sizeof(struct index_page));
}

static bool add_all(bool may_fail)
{
    bool has_deeper = true;
    for (unsigned depth = 0; has_deeper; depth++) {
        has_deeper = false;
        for (uint32_t number = FIRST_BLOCK; number < live_blocks_end(); number++) {
            if (!live_blocks[number].site)
                continue;
            has_deeper |= depth_of(number) > depth;
            if (depth_of(number) != depth)
                continue;
            if (may_fail && !has_room_for(&live_blocks[number]))
                return false;
            block_index_add(number);
        }
    }
    return true;
}

static bool prepare_table(void)
{
    size_t size_bytes = block_index_pages ? 0 : count_pages_to_cover() * sizeof(void *);
    if (live_blocks_are_given_up() || !platform_has_room(size_bytes))
        return false;
    map_table();
    return true;
}

void block_index_hold(void)
{
    map_table();
    if (!shadow.n_holders++)
        add_all(false);
}

bool block_index_try_hold(void)
{
    if (!prepare_table())
        return false;
    if (shadow.n_holders++ || add_all(true))
        return true;
    block_index_release();
    return false;
}

void block_index_forget_all(void)
{
    if (block_index_pages)
        forget_pages(0, block_index_last_page + 1);
    index_page_free_all();
    shadow.n_huge = 0;
}

void block_index_release(void)
{
    if (!--shadow.n_holders)
        block_index_forget_all();
}

bool block_index_is_held(void)
{
    return shadow.n_holders != 0;
}
