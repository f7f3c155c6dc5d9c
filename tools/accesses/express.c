#include "tools/accesses/express.h"

#include "tools/heap/block_index.h"
#include "tools/heap/wear.h"

enum {
    CLOSED = 0,
    SCRAP_SLOT = 2 * SCRAP_ROW + EXPRESS_OPEN_FOR_READS,
    /* Opening does not pay for a page that is hardly used before the lane changes again. */
    MISSES_TO_CLAIM = 16,
    /* As much is opened at once. */
    STRETCH_BYTES = 256,
    MAX_STORED_PAGES = 1 << 14,
    RECENT_SHARED_PAGES = 61,
};
_Static_assert((int)ROW_BYTES == 1 << INDEX_GRANULE_LOG2, "a slot stands for one of the index's");

UWord express_numbers[EXPRESS_PAGES];
struct express_page *express_pages[EXPRESS_PAGES];

static struct {
    struct express_page stored[MAX_STORED_PAGES];
    size_t n_stored;
    uint16_t recent_shared[RECENT_SHARED_PAGES];
    /* By place. 0 unless the place is listed. */
    uint8_t n_misses[EXPRESS_PAGES];
    /* The places that were used since all were last closed. */
    uint16_t listed[EXPRESS_PAGES];
    size_t n_listed;
} express;

/* Leaves a number that belongs elsewhere, and the page's storage for the next to use. */
static void vacate(size_t place)
{
    express_numbers[place] = place == 0;
}

void express_close_all(void)
{
    while (express.n_listed) {
        size_t place = express.listed[--express.n_listed];
        vacate(place);
        express_pages[place] = NULL;
        express.n_misses[place] = 0;
    }
    express.n_stored = 0;
}

void express_reset(void)
{
    vacate(0);
    express_close_all();
    rows_reset();
}

void express_close_block(const struct live_block *block, bool is_ending)
{
    UWord granule = block->address / ROW_BYTES;
    UWord stop = (block->address + block->size_bytes - (block->size_bytes != 0)) / ROW_BYTES + 1;
    if (RARELY_TRUE(stop - granule > EXPRESS_PAGES * EXPRESS_SLOTS)) {
        express_close_all();
        return;
    }
    /* The allocator is about to use it. */
    uint16_t slot = is_ending && block_index_has_whole_granules(block) ? SCRAP_SLOT : CLOSED;
    for (UWord end; granule < stop; granule = end) {
        UWord number = granule / EXPRESS_SLOTS;
        end = number == stop / EXPRESS_SLOTS ? stop : (number + 1) * EXPRESS_SLOTS;
        if (express_numbers[number % EXPRESS_PAGES] != number)
            continue;
        struct express_page *page = express_pages[number % EXPRESS_PAGES];
        if (page->is_shared || end - granule == EXPRESS_SLOTS)
            vacate(number % EXPRESS_PAGES);
        else
            while (granule < end)
                page->slots[granule++ % EXPRESS_SLOTS] = slot;
    }
}

static struct express_page *fill(struct express_page *page, uint32_t slot, bool is_shared)
{
    if (slot == CLOSED)
        VG_(memset)(page->slots, CLOSED, sizeof page->slots);
    for (size_t i = 0; slot != CLOSED && i < EXPRESS_SLOTS; i++)
        page->slots[i] = (uint16_t)slot;
    page->is_shared = is_shared;
    return page;
}

/* Whether the address's page is worth opening. If so, there is room for one more page. */
static bool is_worth_opening(Addr address)
{
    UWord number = address / EXPRESS_PAGE_BYTES;
    size_t place = number % EXPRESS_PAGES;
    if (RARELY_TRUE(express.n_stored == MAX_STORED_PAGES))
        express_close_all();
    if (LIKELY_TRUE(express_numbers[place] == number))
        return true;
    if (!express.n_misses[place])
        express.listed[express.n_listed++] = (uint16_t)place;
    express.n_misses[place] = (uint8_t)(express.n_misses[place] % MISSES_TO_CLAIM + 1);
    return express.n_misses[place] == MISSES_TO_CLAIM;
}

static void open_whole_page(Addr address, uint32_t slot)
{
    uint16_t *recent = &express.recent_shared[slot % RECENT_SHARED_PAGES];
    const struct express_page *known = &express.stored[*recent];
    if (*recent >= express.n_stored || !known->is_shared || known->slots[0] != slot) {
        *recent = (uint16_t)express.n_stored++;
        fill(&express.stored[*recent], slot, true);
    }
    UWord number = address / EXPRESS_PAGE_BYTES;
    express_numbers[number % EXPRESS_PAGES] = number;
    express_pages[number % EXPRESS_PAGES] = &express.stored[*recent];
}

static uint16_t *own_slot(Addr address)
{
    UWord number = address / EXPRESS_PAGE_BYTES;
    struct express_page **page = &express_pages[number % EXPRESS_PAGES];
    if (RARELY_TRUE(!*page || (*page)->is_shared))
        *page = fill(&express.stored[express.n_stored++], CLOSED, false);
    else if (RARELY_TRUE(express_numbers[number % EXPRESS_PAGES] != number))
        fill(*page, CLOSED, false);
    express_numbers[number % EXPRESS_PAGES] = number;
    return &(*page)->slots[address / ROW_BYTES % EXPRESS_SLOTS];
}

void express_open_unused(Addr address)
{
    if (!is_worth_opening(address))
        return;
    if (block_index_is_page_of(address, NO_BLOCK))
        open_whole_page(address, SCRAP_SLOT);
    else
        *own_slot(address) = SCRAP_SLOT;
}

/* Whether accesses that start before `end` tell nothing new about the block's wear. */
static bool is_worn_to(const struct live_block *block, Addr end)
{
    return wear_has_reached(block, end - block->address - 1 + ROW_MAX_ACCESS_BYTES);
}

static uint16_t slot_for(const struct live_block *block, uint32_t row)
{
    return (uint16_t)(2 * row + (block->was_read ? EXPRESS_OPEN_FOR_READS : 0));
}

static bool has_one_row(const struct live_block *block, const struct access_counters *counters,
                        Addr page_start)
{
    UWord offset = page_start - block->address;
    return page_start >= block->address && offset >= counters_head_bytes &&
           !counters->element_bytes &&
           offset + EXPRESS_PAGE_BYTES + ROW_MAX_ACCESS_BYTES <= block->size_bytes &&
           is_worn_to(block, page_start + EXPRESS_PAGE_BYTES);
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
        row = *slot != CLOSED ? *slot / 2U
                              : rows_find(counters, at - block->address, block->size_bytes, row);
        *slot = slot_for(block, row);
    }
}

void express_open(Addr address, uint32_t number, struct access_counters *counters)
{
    const struct live_block *block = &live_blocks[number];
    if (!is_worn_to(block, VG_ROUNDDN(address, ROW_BYTES) + ROW_BYTES))
        return;
    if (RARELY_TRUE(rows_count_spare() < STRETCH_BYTES / ROW_BYTES))
        express_reset();
    if (!is_worth_opening(address))
        return;
    Addr page_start = VG_ROUNDDN(address, EXPRESS_PAGE_BYTES);
    if (has_one_row(block, counters, page_start) && block_index_is_page_of(address, number)) {
        uint32_t row =
            rows_find(counters, page_start - block->address, block->size_bytes, SCRAP_ROW);
        open_whole_page(address, slot_for(block, row));
    } else {
        open_stretch(VG_ROUNDDN(address, STRETCH_BYTES), number, counters);
    }
}
