#include "tools/sharing/sheets.h"

#include "core/base/array.h"
#include "core/format.h"
#include "core/valgrind/system.h"

enum {
    SLAB_BYTES = 2 << 20,
    SLAB_SHEETS = SLAB_BYTES / (sizeof(struct sheet) + SHEET_LINES * sizeof(struct line_tally)),
    CACHE_BYTES = sizeof(struct cached_sheet) << SHEETS_CACHE_LOG2,
    MAX_FREED_IN_CHUNK = 64,
};

struct slab {
    struct line_tally lines[SLAB_SHEETS][SHEET_LINES];
    struct sheet sheets[SLAB_SHEETS];
};

struct sheets sheets;

static struct {
    struct slab **slabs;
    size_t n_slabs;
    size_t capacity;
    /* What the last slab has not given out. */
    size_t n_fresh;
    struct sheet *spare;
    /* Sheets that were kept by the last sweep. */
    size_t n_kept;
    /* Takes the accesses for which there is no room. */
    struct line_tally scrap[SHEET_LINES];
} store;

static size_t sheet_hash(const void *item)
{
    return sheets_hash(((const struct sheet *)item)->chunk);
}

bool sheets_init(void)
{
    if (!platform_has_room(CACHE_BYTES + SLAB_BYTES))
        return false;
    table_init(&sheets.table, sheet_hash);
    sheets.cache = platform_map_pages(CACHE_BYTES);
    sheets.is_full = sheets.is_starved = false;
    return true;
}

void sheets_clear(void)
{
    while (store.n_slabs)
        platform_unmap_pages(store.slabs[--store.n_slabs], SLAB_BYTES);
    store.spare = NULL;
    store.n_fresh = store.n_kept = 0;
    for (unsigned line = 0; line < SHEET_LINES; line++)
        store.scrap[line].carry = 0;
    tally_forget_carries();
    table_clear(&sheets.table);
    platform_unmap_pages(sheets.cache, CACHE_BYTES);
}

static void erase(struct sheet *sheet)
{
    for (struct line_tally *tally = sheet->lines; tally < sheet->lines + SHEET_LINES; tally++) {
        if (RARELY_TRUE(tally->carry))
            tally_erase(tally, UINT64_MAX);
        *tally = (struct line_tally){ 0 };
    }
}

static void drop(struct sheet *sheet)
{
    table_remove(&sheets.table, sheet);
    sheet->next = store.spare;
    store.spare = sheet;
}

bool sheets_drop_if_empty(struct sheet *sheet)
{
    sheet->was_erased = true;
    for (unsigned line = 0; line < SHEET_LINES; line++)
        if (sheet->is_open || sheet->lines[line].bytes)
            return false;
    drop(sheet);
    return true;
}

static void drop_past_in(struct table_link *bucket)
{
    for (struct sheet *each = (struct sheet *)bucket, *next = NULL; each; each = next) {
        next = (struct sheet *)each->link.next;
        if (sheet_is_past(each))
            drop(each);
    }
}

static void sweep(void)
{
    for (size_t i = 0; i <= sheets.table.mask; i++)
        drop_past_in(sheets.table.buckets[i]);
    store.n_kept = sheets.table.n_items;
}

static bool is_within_limit(void)
{
    uint64_t table_bytes = (sheets.table.mask + 1) * sizeof(void *);
    return (uint64_t)(store.n_slabs + 1) * SLAB_BYTES + table_bytes + tally_carry_bytes() +
               sheets.other_bytes <=
           sheets.limit_bytes;
}

/* Tallies are used all over, so all but a small program's go in huge pages. */
static struct slab *map_slab(void)
{
    enum {
        ADVICE_HUGE_PAGES = 14
    };
    if (!store.n_slabs || platform_memory_limit() != UINT64_MAX ||
        !platform_has_room(2 * (size_t)SLAB_BYTES))
        return platform_map_pages(SLAB_BYTES);
    Addr start = (Addr)platform_map_pages(2 * (size_t)SLAB_BYTES);
    Addr aligned = VG_ROUNDUP(start, SLAB_BYTES);
    if (aligned != start)
        platform_unmap_pages((void *)start, aligned - start);
    platform_unmap_pages((void *)(aligned + SLAB_BYTES), start + SLAB_BYTES - aligned);
    system_call(__NR_madvise, aligned, SLAB_BYTES, ADVICE_HUGE_PAGES, 0);
    return (struct slab *)aligned;
}

static void find_more(void)
{
    if (sheets.table.n_items >= 2 * store.n_kept || !is_within_limit())
        sweep();
    /* With little to gain, each sweep would soon be followed by the next. */
    if (store.spare && (is_within_limit() || store.n_kept < store.n_slabs * SLAB_SHEETS / 16 * 15))
        return;
    sheets.is_full = !is_within_limit();
    sheets.is_starved = !sheets.is_full && !platform_has_room(SLAB_BYTES);
    if (sheets.is_full || sheets.is_starved)
        return;
    store.slabs = array_reserve("sharing.slabs", store.slabs, sizeof(struct slab *),
                                &store.capacity, store.n_slabs + 1);
    struct slab *slab = map_slab();
    store.slabs[store.n_slabs++] = slab;
    store.n_fresh = SLAB_SHEETS;
}

/* With empty tallies. NULL if there is no room. */
static struct sheet *take_unused(void)
{
    if (!store.spare && !store.n_fresh && !sheets.is_full && !sheets.is_starved)
        find_more();
    struct sheet *sheet = store.spare;
    if (sheet) {
        store.spare = sheet->next;
        erase(sheet);
    } else if (store.n_fresh) {
        struct slab *slab = store.slabs[store.n_slabs - 1];
        size_t number = SLAB_SHEETS - store.n_fresh--;
        sheet = &slab->sheets[number];
        sheet->lines = slab->lines[number];
    }
    return sheet;
}

static void list_as_open(struct sheet *sheet)
{
    sheet->next = sheet->strand->open_sheets;
    sheet->strand->open_sheets = sheet;
}

/* NULL if there is no room. */
static struct sheet *add_open(struct strand *strand, Addr chunk, bool is_write)
{
    drop_past_in(sheets.table.buckets[sheets_hash(chunk) & sheets.table.mask]);
    struct sheet *sheet = take_unused();
    if (!sheet)
        return NULL;
    sheet->chunk = chunk;
    sheet->strand = strand;
    sheet->freed = (struct freed_block){ 0 };
    sheet->epoch = strand_epoch(strand);
    sheet->thread = (uint16_t)strand->thread;
    sheet->is_write = is_write;
    sheet->is_open = true;
    sheet->was_erased = false;
    list_as_open(sheet);
    table_add(&sheets.table, sheet);
    return sheet;
}

struct line_tally *sheets_open(struct strand *strand, Addr address, bool is_write)
{
    Addr chunk = address / CHUNK_BYTES * CHUNK_BYTES;
    struct sheet *found = NULL;
    FOR_EACH_SHEET (each, chunk)
        if (each->strand == strand && each->is_open && each->is_write == is_write &&
            !each->freed.end) {
            found = each;
            break;
        }
    found = found ? found : add_open(strand, chunk, is_write);
    struct line_tally *lines = found ? found->lines : store.scrap;
    uint64_t key = sheets_key(sheets_salt(strand), address, is_write);
    sheets.cache[sheets_place_in_cache(key)] = (struct cached_sheet){ key, lines };
    return lines;
}

struct sheet *sheets_take_open(struct strand *strand)
{
    struct sheet *sheet = strand->open_sheets;
    if (!sheet)
        return NULL;
    strand->open_sheets = sheet->next;
    __builtin_prefetch(sheet->next);
    uint64_t key = sheets_key(sheets_salt(strand), sheet->chunk, sheet->is_write);
    sheets.cache[sheets_place_in_cache(key)].key = 0;
    return sheet;
}

static bool are_alike(const struct sheet *a, const struct sheet *b)
{
    return a->strand == b->strand && a->is_write == b->is_write && a->is_open == b->is_open &&
           sheets_have_one_block(a, b);
}

/* Finds two closed sheets like that one which can be one. Returns the earlier, or NULL. */
static struct sheet *find_pair(const struct sheet *model, struct sheet **later)
{
    FOR_EACH_SHEET (first, model->chunk) {
        if (!are_alike(first, model))
            continue;
        FOR_EACH_SHEET (second, model->chunk) {
            *later = second;
            if (second != first && are_alike(second, model) && first->epoch <= second->epoch &&
                !order_tells_apart(model->strand, first->epoch, second->epoch))
                return first;
        }
    }
    return NULL;
}

void sheets_close(struct sheet *sheet)
{
    sheet->is_open = false;
    /* A thread that is never joined would leave one for each block that it freed. */
    if (sheet->was_erased && sheets_drop_if_empty(sheet))
        return;
    struct sheet *later = NULL;
    for (struct sheet *earlier = NULL; (earlier = find_pair(sheet, &later)); sheet = later) {
        for (unsigned line = 0; line < SHEET_LINES; line++)
            tally_add_up(&later->lines[line], &earlier->lines[line], UINT64_MAX);
        later->thread = later->thread == earlier->thread ? later->thread : POOLED_THREAD;
        drop(earlier);
    }
}

struct sheet *sheets_for_freed(const struct sheet *model, struct freed_block block)
{
    unsigned n_freed = 0;
    FOR_EACH_SHEET (each, model->chunk) {
        n_freed += each->freed.end && !sheet_is_past(each);
        if (each->strand == model->strand && each->epoch == model->epoch &&
            each->is_write == model->is_write && each->is_open == model->is_open &&
            each->freed.start == block.start && each->freed.end == block.end &&
            each->freed.node == block.node)
            return each;
    }
    struct sheet *sheet = n_freed < MAX_FREED_IN_CHUNK ? take_unused() : NULL;
    if (!sheet)
        return NULL;
    VG_(memcpy)(sheet, model, offsetof(struct sheet, lines));
    sheet->freed = block;
    if (sheet->is_open)
        list_as_open(sheet);
    table_add(&sheets.table, sheet);
    return sheet;
}
