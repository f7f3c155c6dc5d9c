#include "tools/resident/census.h"

#include "core/heap/allocator_memory.h"
#include "core/heap/ledger.h"
#include "core/heap/live_blocks.h"
#include "core/heap/mappings.h"
#include "core/valgrind/api.h"

#include <pub_tool_aspacehl.h>

enum {
    ENTRIES_PER_READ = 4096,
    /* The bits of a page's entry in the page map. */
    PAGE_IS_PRESENT = 63,
    PAGE_IS_OF_FILE = 61,
    PAGE_IS_EXCLUSIVE = 56,
};

struct site_sum {
    struct table_link link;
    const struct heap_site *site;
    uint64_t reserved_bytes;
};

struct count {
    struct census *census;
    /* The values have an enum memory_part for each page of the range. */
    struct range_set segments;
    uint8_t *parts;
    size_t n_pages;
    struct table sums_by_site;
    struct pool sums;
};

static bool has_address(const struct range_set *set, size_t *place, Addr page)
{
    while (*place < set->n_items && set->items[*place].end <= page)
        ++*place;
    return *place < set->n_items && set->items[*place].start < page + VKI_PAGE_SIZE;
}

/* A page that was only read is the kernel's page of zeros. The map does not tell that from one that
 * is shared since a fork. */
static bool is_resident(uint64_t entry, bool shares_pages)
{
    return entry >> PAGE_IS_PRESENT &&
           (shares_pages || (entry >> PAGE_IS_OF_FILE & 1) || (entry >> PAGE_IS_EXCLUSIVE & 1));
}

static bool classify(const struct count *count, const struct range *range, int page_map,
                     const struct range_set *stacks, bool shares_pages)
{
    static uint64_t entries[ENTRIES_PER_READ];
    const NSegment *segment = VG_(am_find_nsegment)(range->start);
    const HChar *path = VG_(am_get_filename)(segment);
    bool is_file = segment->kind == SkFileC && !(path && VG_(strncmp)(path, "/dev/zero", 9) == 0);
    const struct range_set *heap = allocator_memory_ranges();
    size_t in_stacks = range_set_seek(stacks, range->start);
    size_t in_heap = range_set_seek(heap, range->start);
    size_t n_pages = (range->end - range->start) / VKI_PAGE_SIZE;
    for (size_t i = 0; i < n_pages; i++) {
        Addr page = range->start + i * VKI_PAGE_SIZE;
        size_t n_entries = n_pages - i < ENTRIES_PER_READ ? n_pages - i : ENTRIES_PER_READ;
        if (i % ENTRIES_PER_READ == 0 &&
            platform_read_at(page_map, entries, n_entries * sizeof *entries,
                             (uint64_t)(page / VKI_PAGE_SIZE) * sizeof *entries))
            return false;
        enum memory_part part = !is_resident(entries[i % ENTRIES_PER_READ], shares_pages)
                                    ? MEMORY_RESERVED
                                : has_address(stacks, &in_stacks, page) ? MEMORY_STACKS
                                : is_file                               ? MEMORY_FILES
                                : has_address(heap, &in_heap, page)     ? MEMORY_SLACK
                                                                        : MEMORY_OTHER;
        ((uint8_t *)range->value)[i] = (uint8_t)part;
        count->census->bytes[part] += VKI_PAGE_SIZE;
    }
    return true;
}

static size_t sum_hash(const void *item)
{
    return hash_pair((uintptr_t)((const struct site_sum *)item)->site, 0);
}

static struct site_sum *sum_for(struct count *count, const struct heap_site *site)
{
    TABLE_FOR_MATCHES (struct site_sum, sum, &count->sums_by_site, hash_pair((uintptr_t)site, 0))
        if (sum->site == site)
            return sum;
    struct site_sum *sum = pool_add(&count->sums);
    sum->site = site;
    table_add(&count->sums_by_site, sum);
    return sum;
}

/* `place` is a guess at its segment, and gets the last that it lies in. */
static void count_range(struct count *count, struct range held, bool is_block, size_t *place)
{
    const struct range_set *segments = &count->segments;
    if (*place >= segments->n_items || held.start < segments->items[*place].start ||
        held.start >= segments->items[*place].end)
        *place = range_set_seek(segments, held.start);
    uint64_t reserved_bytes = 0;
    for (size_t i = *place; i < segments->n_items && segments->items[i].start < held.end; i++) {
        const struct range *segment = &segments->items[ *place = i];
        Addr end = held.end < segment->end ? held.end : segment->end;
        for (Addr next = held.start > segment->start ? held.start : segment->start; next < end;) {
            Addr stop = VG_PGROUNDDN(next) + VKI_PAGE_SIZE;
            UWord n_bytes = (stop < end ? stop : end) - next;
            uint8_t part =
                ((const uint8_t *)segment->value)[(next - segment->start) / VKI_PAGE_SIZE];
            uint64_t *bytes = count->census->bytes;
            if (part == MEMORY_RESERVED) {
                reserved_bytes += n_bytes;
            } else if (is_block && bytes[part] >= n_bytes) {
                bytes[part] -= n_bytes;
                bytes[MEMORY_BLOCKS] += n_bytes;
            }
            next = stop;
        }
    }
    if (reserved_bytes && platform_has_room(0))
        sum_for(count, held.value)->reserved_bytes += reserved_bytes;
}

static void count_heap(struct count *count)
{
    table_init(&count->sums_by_site, sum_hash);
    size_t place = 0;
    for (uint32_t number = FIRST_BLOCK; number < live_blocks_end(); number++) {
        const struct live_block *block = &live_blocks[number];
        if (block->site && !block->parent)
            count_range(
                count,
                (struct range){ block->address, block->address + block->size_bytes, block->site },
                true, &place);
    }
    for (size_t i = 0; i < mappings_pages()->n_items; i++)
        count_range(count, mappings_pages()->items[i], false, &place);
    for (uint32_t i = 0; i < count->sums.n_items; i++) {
        const struct site_sum *sum = pool_at(&count->sums, i);
        ledger_encode_site(&count->census->sites, sum->site);
        encode_number(&count->census->sites, sum->reserved_bytes);
    }
    table_clear(&count->sums_by_site);
    pool_clear(&count->sums);
}

/* False if there is no room for their pages. */
static bool list_segments(struct count *count)
{
    Int n_segments = 0;
    Addr *starts = VG_(get_segment_starts)(SkFileC | SkAnonC | SkShmC, &n_segments);
    struct range *ranges = platform_alloc("resident.segments", sizeof *ranges * (size_t)n_segments);
    count->segments = (struct range_set){ ranges, (size_t)n_segments, (size_t)n_segments };
    for (Int i = 0; i < n_segments; i++) {
        ranges[i] = (struct range){ starts[i], VG_(am_find_nsegment)(starts[i])->end + 1 };
        count->n_pages += (ranges[i].end - ranges[i].start) / VKI_PAGE_SIZE;
    }
    platform_free(starts);
    if (!platform_has_room(count->n_pages))
        return false;
    uint8_t *next = count->parts = platform_alloc("resident.pages", count->n_pages);
    for (Int i = 0; i < n_segments; i++) {
        ranges[i].value = next;
        next += (ranges[i].end - ranges[i].start) / VKI_PAGE_SIZE;
    }
    return true;
}

bool census_take(struct census *census, int page_map, const struct range_set *stacks,
                 bool shares_pages)
{
    *census = (struct census){ 0 };
    struct count count = { census, .sums = { "resident.sum", sizeof(struct site_sum) } };
    bool is_good = list_segments(&count);
    for (size_t i = 0; is_good && i < count.segments.n_items; i++)
        is_good = classify(&count, &count.segments.items[i], page_map, stacks, shares_pages);
    if (is_good)
        count_heap(&count);
    platform_free(count.parts);
    platform_free(count.segments.items);
    return is_good;
}
