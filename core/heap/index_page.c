#include "core/heap/index_page.h"

#include "core/base/recycler.h"

enum {
    /* So few are searched and moved in no time. */
    FEW_RUNS = 6,
    /* Bounds the memory that is spent only for speed. */
    MAX_BUSY_PAGES = 2048,
};

static unsigned n_busy_pages;
static struct recycler pages;
static struct recycler arrays;

struct index_page *index_page_new(uint32_t number, bool is_shared)
{
    struct index_page *page = recycler_take(&pages, sizeof *page);
    page->slots = NULL;
    page->is_shared = is_shared;
    page->n_runs = page->n_changes = 0;
    page->run_numbers[0] = number;
    return page;
}

void index_page_free(struct index_page *page)
{
    n_busy_pages -= page->n_changes == UINT8_MAX;
    if (page->slots)
        recycler_give(&arrays, page->slots);
    recycler_give(&pages, page);
}

void index_page_free_all(void)
{
    n_busy_pages = 0;
    recycler_clear(&pages);
    recycler_clear(&arrays);
}

static size_t end_of_run(const struct index_page *page, size_t run)
{
    return run < page->n_runs ? page->run_ends[run] : INDEX_SLOTS;
}

static void spread_out(struct index_page *page)
{
    page->slots = recycler_take(&arrays, INDEX_SLOTS * sizeof *page->slots);
    for (size_t run = 0, slot = 0; run <= page->n_runs; run++)
        while (slot < end_of_run(page, run))
            page->slots[slot++] = page->run_numbers[run];
}

/* Moves the runs from `from` to the last, so that they begin at `to`. */
static void move_runs(struct index_page *page, size_t from, size_t to)
{
    size_t n_ends = page->n_runs - from;
    page->n_runs = (uint8_t)(to + n_ends);
    if (to < from) {
        for (size_t i = 0; i < n_ends; i++) {
            page->run_ends[to + i] = page->run_ends[from + i];
            page->run_numbers[to + i] = page->run_numbers[from + i];
        }
        page->run_numbers[to + n_ends] = page->run_numbers[from + n_ends];
    } else if (to > from) {
        page->run_numbers[to + n_ends] = page->run_numbers[from + n_ends];
        for (size_t i = n_ends; i-- > 0;) {
            page->run_ends[to + i] = page->run_ends[from + i];
            page->run_numbers[to + i] = page->run_numbers[from + i];
        }
    }
}

static bool becomes_busy(struct index_page *page)
{
    if (page->n_runs <= FEW_RUNS || n_busy_pages == MAX_BUSY_PAGES || ++page->n_changes < UINT8_MAX)
        return false;
    n_busy_pages++;
    return true;
}

/* False if it has become an array instead. */
static __attribute__((noinline)) bool set_run(struct index_page *page, size_t start, size_t end,
                                              uint32_t number)
{
    if (page->n_runs + 2 > INDEX_MAX_RUNS || becomes_busy(page)) {
        spread_out(page);
        return false;
    }
    /* The runs that hold the slots just before and just after. */
    size_t before = 0;
    while (end_of_run(page, before) < start)
        before++;
    size_t after = before;
    while (after < page->n_runs && page->run_ends[after] <= end)
        after++;
    bool keeps_before = start && page->run_numbers[before] != number;
    bool keeps_after = end < INDEX_SLOTS && page->run_numbers[after] != number;
    size_t run = before + keeps_before;
    move_runs(page, after, run + keeps_after);
    if (keeps_before)
        page->run_ends[before] = (uint8_t)start;
    if (keeps_after)
        page->run_ends[run] = (uint8_t)end;
    page->run_numbers[run] = number;
    return true;
}

void index_page_set(struct index_page *page, size_t start, size_t end, uint32_t number)
{
    if (!page->slots && set_run(page, start, end, number))
        return;
    for (uint32_t *slots = page->slots; start < end; start++)
        slots[start] = number;
}
