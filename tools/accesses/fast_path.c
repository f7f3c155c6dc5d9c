#include "tools/accesses/fast_path.h"

#include "core/calls/running.h"
#include "core/heap/block_use.h"
#include "core/valgrind/room.h"

enum {
    SCRAP_SLOT = SCRAP_ROW << FAST_PATH_OPENNESS_BITS | OPEN_FOR_ALL,
    /* Opening does not pay for a page that is hardly used before another lane takes it. */
    MISSES_TO_CLAIM = 16,
    /* As much is opened at once. */
    STRETCH_BYTES = 256,
    MAX_STORED_PAGES = 1 << 14,
    N_PLACES = 1 << 16,
};
_Static_assert((int)ROW_BYTES == 1 << INDEX_GRANULE_LOG2, "a slot stands for one of the index's");
_Static_assert(MAX_ROWS << FAST_PATH_OPENNESS_BITS <= UINT16_MAX + 1, "a slot has room for a row");

struct fast_path_page fast_path_pages[MAX_STORED_PAGES];
uint32_t *fast_path_table;

/* What is open for a page, whether or not it is suspended. Pages compete for N_PLACES of these. */
struct tenancy {
    UWord number;
    /* NULL if the place is vacant. */
    const struct lane *lane;
    /* NULL until the place has had one. It stays for the next tenant. */
    struct fast_path_page *page;
    /* Those of other pages or lanes. 0 unless the place is in `used`. */
    uint8_t n_misses;
    bool is_in_active;
};

struct places {
    uint16_t items[N_PLACES];
    size_t n_items;
};

static struct {
    bool is_shelved;
    size_t n_stored;
    /* By its first slot: where a shared page was. */
    uint16_t shared[UINT16_MAX + 1];
    struct tenancy tenancies[N_PLACES];
    /* Since all were last closed; and since the lane last changed. */
    struct places used;
    struct places active;
} fast_path;

static struct tenancy *tenancy_of(UWord number)
{
    return &fast_path.tenancies[number % N_PLACES];
}

static void shut(const struct tenancy *tenancy)
{
    fast_path_table[tenancy->number] = 0;
}

void fast_path_suspend(void)
{
    while (fast_path.active.n_items) {
        struct tenancy *tenancy = tenancy_of(fast_path.active.items[--fast_path.active.n_items]);
        shut(tenancy);
        tenancy->is_in_active = false;
    }
}

static void activate(UWord number)
{
    struct tenancy *tenancy = tenancy_of(number);
    if (tenancy->is_in_active)
        shut(tenancy);
    else
        fast_path.active.items[fast_path.active.n_items++] = (uint16_t)(number % N_PLACES);
    tenancy->is_in_active = true;
    tenancy->number = number;
    tenancy->lane = running.lane;
    fast_path_table[number] = (uint32_t)((char *)tenancy->page - (char *)fast_path_pages);
}

static bool is_active(UWord number)
{
    return fast_path_table[number] != 0;
}

void fast_path_resume(Addr address)
{
    UWord number = address / FAST_PATH_PAGE_BYTES;
    const struct tenancy *tenancy = tenancy_of(number);
    if (tenancy->number != number || !tenancy->lane || is_active(number))
        return;
    const struct fast_path_page *page = tenancy->page;
    if (tenancy->lane == running.lane || (page->is_shared && page->slots[0] == SCRAP_SLOT))
        activate(number);
}

static __attribute__((noinline)) void close_all(void)
{
    fast_path_suspend();
    while (fast_path.used.n_items)
        *tenancy_of(fast_path.used.items[--fast_path.used.n_items]) = (struct tenancy){ 0 };
    fast_path.n_stored = 1;
}

/* The two large arrays are static, so that machine code reaches them by 32-bit addresses. */
bool fast_path_prepare(void)
{
    size_t table_bytes = fast_path_table ? 0 : FAST_PATH_PAGES * sizeof *fast_path_table;
    size_t shelved_bytes = fast_path.is_shelved ? sizeof fast_path_pages + sizeof rows_counts : 0;
    if (!platform_has_room(table_bytes + shelved_bytes))
        return false;
    if (fast_path.is_shelved && !(room_unshelve(fast_path_pages, sizeof fast_path_pages) &&
                                  room_unshelve(rows_counts, sizeof rows_counts)))
        return false;
    fast_path.is_shelved = false;
    if (!fast_path_table)
        fast_path_table = platform_map_pages(table_bytes);
    return true;
}

void fast_path_give_back(void)
{
    if (fast_path_table)
        platform_unmap_pages(fast_path_table, FAST_PATH_PAGES * sizeof *fast_path_table);
    fast_path_table = NULL;
    if (fast_path.is_shelved)
        return;
    fast_path.is_shelved = true;
    room_shelve(fast_path_pages, sizeof fast_path_pages);
    room_shelve(rows_counts, sizeof rows_counts);
}

__attribute__((noinline)) void fast_path_reset(void)
{
    close_all();
    rows_reset();
}

void fast_path_close_block(const struct live_block *block, bool is_ending)
{
    UWord granule = block->address / ROW_BYTES;
    UWord stop = (block->address + block->size_bytes - (block->size_bytes != 0)) / ROW_BYTES + 1;
    if (RARELY_TRUE(stop - granule > N_PLACES * FAST_PATH_SLOTS)) {
        close_all();
        return;
    }
    /* The allocator is about to use it. */
    uint16_t slot = is_ending && block_index_has_whole_granules(block) ? SCRAP_SLOT : CLOSED;
    for (UWord end; granule < stop; granule = end) {
        UWord number = granule / FAST_PATH_SLOTS;
        end = number == stop / FAST_PATH_SLOTS ? stop : (number + 1) * FAST_PATH_SLOTS;
        struct tenancy *tenancy = tenancy_of(number);
        if (tenancy->number != number || !tenancy->lane)
            continue;
        struct fast_path_page *page = tenancy->page;
        if (page->is_shared || end - granule == FAST_PATH_SLOTS) {
            shut(tenancy);
            tenancy->lane = NULL;
            continue;
        }
        while (granule < end)
            page->slots[granule++ % FAST_PATH_SLOTS] = slot;
    }
}

static __attribute__((noinline)) struct fast_path_page *fill(struct fast_path_page *page,
                                                             uint32_t slot, bool is_shared)
{
    if (slot == CLOSED)
        VG_(memset)(page->slots, CLOSED, sizeof page->slots);
    for (size_t i = 0; slot != CLOSED && i < FAST_PATH_SLOTS; i++)
        page->slots[i] = (uint16_t)slot;
    page->is_shared = is_shared;
    return page;
}

/* Whether the address's page is worth opening. If so, there is room for one more page. */
static bool is_worth_opening(Addr address)
{
    UWord number = address / FAST_PATH_PAGE_BYTES;
    if (RARELY_TRUE(number > block_index_last_page))
        return false;
    if (RARELY_TRUE(fast_path.n_stored == MAX_STORED_PAGES))
        close_all();
    if (LIKELY_TRUE(is_active(number)))
        return true;
    struct tenancy *tenancy = tenancy_of(number);
    if (!tenancy->n_misses)
        fast_path.used.items[fast_path.used.n_items++] = (uint16_t)(number % N_PLACES);
    tenancy->n_misses = (uint8_t)(tenancy->n_misses % MISSES_TO_CLAIM + 1);
    return tenancy->n_misses == MISSES_TO_CLAIM;
}

/* Returns the page if its slots are yet to be filled in. The first tells what the others are. */
static struct fast_path_page *open_whole_page(Addr address, uint16_t first_slot)
{
    uint16_t *place = &fast_path.shared[first_slot];
    struct fast_path_page *page = &fast_path_pages[*place];
    bool is_new = *place >= fast_path.n_stored || !page->is_shared || page->slots[0] != first_slot;
    if (is_new) {
        *place = (uint16_t)fast_path.n_stored++;
        page = fill(&fast_path_pages[*place], first_slot, true);
    }
    UWord number = address / FAST_PATH_PAGE_BYTES;
    tenancy_of(number)->page = page;
    activate(number);
    return is_new ? page : NULL;
}

static uint16_t *own_slot(Addr address)
{
    UWord number = address / FAST_PATH_PAGE_BYTES;
    struct fast_path_page **page = &tenancy_of(number)->page;
    if (RARELY_TRUE(!*page || (*page)->is_shared)) {
        *page = fill(&fast_path_pages[fast_path.n_stored++], CLOSED, false);
        activate(number);
    } else if (RARELY_TRUE(!is_active(number))) {
        fill(*page, CLOSED, false);
        activate(number);
    }
    return &(*page)->slots[address / ROW_BYTES % FAST_PATH_SLOTS];
}

void fast_path_open_unused(Addr address)
{
    if (!is_worth_opening(address))
        return;
    if (block_index_is_page_of(address, NO_BLOCK))
        open_whole_page(address, SCRAP_SLOT);
    else
        *own_slot(address) = SCRAP_SLOT;
}

/* Whether accesses that start before `end` tell nothing new about the block's use. */
static bool is_worn_to(const struct live_block *block, Addr end)
{
    return block_use_has_reached(block, end - block->address - 1 + ROW_MAX_ACCESS_BYTES);
}

static uint16_t slot_for(const struct live_block *block, uint32_t row)
{
    return (uint16_t)(row << FAST_PATH_OPENNESS_BITS |
                      (block->was_read ? OPEN_FOR_ALL : OPEN_FOR_WRITES));
}

/* Whether the page's rows follow from its first. */
static bool is_periodic(const struct live_block *block, Addr page_start)
{
    UWord offset = page_start - block->address;
    return page_start >= block->address && offset >= counters_head_bytes &&
           offset + FAST_PATH_PAGE_BYTES + ROW_MAX_ACCESS_BYTES <= block->size_bytes &&
           is_worn_to(block, page_start + FAST_PATH_PAGE_BYTES);
}

static void open_stretch(Addr start, uint32_t number, struct access_counters *counters)
{
    const struct live_block *block = &live_blocks[number];
    bool is_alone = block_index_has_whole_granules(block) && !block->has_pieces;
    Addr end = start + STRETCH_BYTES;
    Addr block_end = block->address + block->size_bytes;
    end = end < block_end ? end : is_alone ? block_end : VG_ROUNDDN(block_end, ROW_BYTES);
    start = start > block->address ? start : VG_ROUNDUP(block->address, ROW_BYTES);
    if (start >= end)
        return;
    uint16_t *slot = own_slot(start);
    uint32_t row = SCRAP_ROW;
    for (Addr at = start; at < end && is_worn_to(block, at + ROW_BYTES); at += ROW_BYTES, slot++) {
        if (!is_alone && block_index_guess(at) != number)
            continue;
        row = *slot != CLOSED ? (uint32_t)*slot >> FAST_PATH_OPENNESS_BITS
                              : rows_find(counters, at - block->address, block->size_bytes, row);
        *slot = slot_for(block, row);
    }
}

void fast_path_open(Addr address, uint32_t number, struct access_counters *counters)
{
    const struct live_block *block = &live_blocks[number];
    if (!is_worn_to(block, VG_ROUNDDN(address, ROW_BYTES) + ROW_BYTES))
        return;
    if (RARELY_TRUE(rows_count_spare() < FAST_PATH_SLOTS))
        fast_path_reset();
    if (!is_worth_opening(address))
        return;
    Addr page_start = VG_ROUNDDN(address, FAST_PATH_PAGE_BYTES);
    if (is_periodic(block, page_start) && block_index_is_page_of(address, number)) {
        UWord offset = page_start - block->address;
        uint32_t row = rows_find(counters, offset, block->size_bytes, SCRAP_ROW);
        struct fast_path_page *page = open_whole_page(address, slot_for(block, row));
        for (UWord i = 1; page && i < FAST_PATH_SLOTS; i++) {
            row = rows_find(counters, offset + i * ROW_BYTES, block->size_bytes, row);
            page->slots[i] = slot_for(block, row);
        }
    } else {
        open_stretch(VG_ROUNDDN(address, STRETCH_BYTES), number, counters);
    }
}
