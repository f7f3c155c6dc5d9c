/* A shadow of the address space with one slot per granule, and not a hash table: blocks that the
 * program uses together then have their slots together, and a look-up meets no strangers. */
#include "tools/heap/live_blocks.h"

#include "core/base/array.h"
#include "core/base/table.h"

enum {
    GRANULE_LOG2 = 4,
    PAGE_LOG2 = 12,
    SLOTS_PER_PAGE = 1 << (PAGE_LOG2 - GRANULE_LOG2),
};

struct shadow_page {
    struct table_link link;
    uintptr_t number;
    uint32_t n_blocks;
    uint32_t slots[SLOTS_PER_PAGE];
};

static struct {
    struct table pages;
    struct shadow_page *last_page;
    uint32_t n_numbers;
    size_t capacity;
    uint32_t spare;
} blocks;

struct live_block *live_blocks;

static size_t page_hash(const void *item)
{
    return ((const struct shadow_page *)item)->number;
}

static uint32_t new_number(void)
{
    live_blocks = array_reserve("heap.blocks", live_blocks, sizeof *live_blocks, &blocks.capacity,
                                blocks.n_numbers + 1);
    live_blocks[blocks.n_numbers] = (struct live_block){ 0 };
    return blocks.n_numbers++;
}

void live_blocks_init(void)
{
    table_init(&blocks.pages, page_hash);
    while (blocks.n_numbers < FIRST_BLOCK)
        new_number();
}

uint32_t live_blocks_end(void)
{
    return blocks.n_numbers;
}

/* An empty page stays until another is used, because most blocks are soon replaced. */
static struct shadow_page *use_page(struct shadow_page *page)
{
    struct shadow_page *left = blocks.last_page;
    if (left && !left->n_blocks) {
        table_remove(&blocks.pages, left);
        platform_free(left);
    }
    return blocks.last_page = page;
}

static struct shadow_page *find_page(uintptr_t address)
{
    uintptr_t number = address >> PAGE_LOG2;
    if (blocks.last_page && blocks.last_page->number == number)
        return blocks.last_page;
    TABLE_FOR_MATCHES (struct shadow_page, page, &blocks.pages, number)
        if (page->number == number)
            return use_page(page);
    return NULL;
}

static uint32_t *slot_of(struct shadow_page *page, uintptr_t address)
{
    return &page->slots[(address >> GRANULE_LOG2) % SLOTS_PER_PAGE];
}

uint32_t live_blocks_add(const struct live_block *block)
{
    struct shadow_page *page = find_page(block->address);
    if (!page) {
        page = use_page(platform_alloc("heap.shadow", sizeof *page));
        page->number = block->address >> PAGE_LOG2;
        table_add(&blocks.pages, page);
    }
    uint32_t number = blocks.spare ? blocks.spare : new_number();
    blocks.spare = live_blocks[number].next;
    uint32_t *slot = slot_of(page, block->address);
    live_blocks[number] = *block;
    live_blocks[number].next = *slot;
    *slot = number;
    page->n_blocks++;
    return number;
}

void live_blocks_remove(uint32_t number)
{
    struct live_block *block = &live_blocks[number];
    struct shadow_page *page = find_page(block->address);
    INVARIANT(page);
    uint32_t *place = slot_of(page, block->address);
    while (*place != number)
        place = &live_blocks[*place].next;
    *place = block->next;
    page->n_blocks--;
    block->site = NULL;
    block->size_bytes = 0;
    block->next = blocks.spare;
    blocks.spare = number;
}

static uint32_t first_in_granule(uintptr_t address)
{
    struct shadow_page *page = find_page(address);
    return page ? *slot_of(page, address) : NO_BLOCK;
}

uint32_t live_blocks_find(uintptr_t address, uint32_t owner)
{
    uint32_t number = first_in_granule(address);
    while (number && (live_blocks[number].address != address || live_blocks[number].owner != owner))
        number = live_blocks[number].next;
    return number;
}

static bool starts_in(uint32_t number, uintptr_t start, uintptr_t end)
{
    return live_blocks[number].site && live_blocks[number].address >= start &&
           live_blocks[number].address < end;
}

/* By ascending number, because a visit may change the granule's chain. */
static uint32_t next_in_granule(uintptr_t address, uint32_t after)
{
    uint32_t lowest = NO_BLOCK;
    for (uint32_t number = first_in_granule(address); number; number = live_blocks[number].next)
        if (number > after && (!lowest || number < lowest))
            lowest = number;
    return lowest;
}

void live_blocks_visit(uintptr_t start, uintptr_t end,
                       void (*visit)(uint32_t number, void *context), void *context)
{
    if (start < end && (end - start) >> GRANULE_LOG2 > blocks.n_numbers) {
        for (uint32_t number = FIRST_BLOCK; number < blocks.n_numbers; number++)
            if (starts_in(number, start, end))
                visit(number, context);
        return;
    }
    for (uintptr_t at = start >> GRANULE_LOG2 << GRANULE_LOG2; at < end; at += 1 << GRANULE_LOG2)
        for (uint32_t number = NO_BLOCK; (number = next_in_granule(at, number));)
            if (starts_in(number, start, end))
                visit(number, context);
}
