/* A shadow of the address space with one slot per granule, and not a hash table: blocks that the
 * program uses together then have their slots together, and a look-up meets no strangers. */
#include "tools/heap/live_blocks.h"

#include "core/base/pool.h"
#include "core/base/table.h"

enum {
    GRANULE_LOG2 = 4,
    PAGE_LOG2 = 12,
    SLOTS_PER_PAGE = 1 << (PAGE_LOG2 - GRANULE_LOG2),
    NO_ENTRY = 0,
};

struct entry {
    struct live_block block;
    /* The next block that starts in the same granule, or the next spare entry. */
    uint32_t next;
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
    struct pool entries;
    uint32_t spare;
} blocks = { .entries = { "heap.block", sizeof(struct entry) } };

static size_t page_hash(const void *item)
{
    return ((const struct shadow_page *)item)->number;
}

void live_blocks_init(void)
{
    table_init(&blocks.pages, page_hash);
    pool_add(&blocks.entries);
}

static struct entry *entry_at(uint32_t number)
{
    return pool_at(&blocks.entries, number);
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

void live_blocks_add(struct live_block block)
{
    struct shadow_page *page = find_page(block.address);
    if (!page) {
        page = use_page(platform_alloc("heap.shadow", sizeof *page));
        page->number = block.address >> PAGE_LOG2;
        table_add(&blocks.pages, page);
    }
    uint32_t number = blocks.spare;
    if (number == NO_ENTRY) {
        number = blocks.entries.n_items;
        pool_add(&blocks.entries);
    }
    struct entry *entry = entry_at(number);
    blocks.spare = entry->next;
    uint32_t *slot = slot_of(page, block.address);
    *entry = (struct entry){ block, *slot };
    *slot = number;
    page->n_blocks++;
}

bool live_blocks_take(uintptr_t address, struct live_block *taken)
{
    struct shadow_page *page = find_page(address);
    if (!page)
        return false;
    uint32_t *place = slot_of(page, address);
    while (*place != NO_ENTRY && entry_at(*place)->block.address != address)
        place = &entry_at(*place)->next;
    uint32_t number = *place;
    if (number == NO_ENTRY)
        return false;
    struct entry *entry = entry_at(number);
    *taken = entry->block;
    *place = entry->next;
    entry->next = blocks.spare;
    blocks.spare = number;
    page->n_blocks--;
    return true;
}
