/* The heap's structures, against slow and obvious models. */
#include "core/base/range_set.h"
#include "core/heap/block_index.h"
#include "core/heap/curve.h"
#include "core/heap/ledger.h"
#include "tests/unit/unit.h"

#include <glib.h>

static uint32_t search_slowly(uintptr_t address)
{
    for (uint32_t number = FIRST_BLOCK; number < live_blocks_end(); number++)
        if (address - live_blocks[number].address < live_blocks[number].size_bytes)
            return number;
    return NO_BLOCK;
}

UNIT_TEST(any_address_finds_its_block_whatever_the_sizes_and_alignment)
{
    enum {
        N_PLACES = 60
    };
    static const uintptr_t widths[] = { 3, 8, 24, 48, 1000, 4096, 9000, 20 << 20 };
    static struct heap_site site;
    g_autoptr(GRand) random = g_rand_new_with_seed(unit_seed(4));
    uintptr_t starts[N_PLACES + 1] = { 4096 };
    for (size_t i = 0; i < N_PLACES; i++)
        starts[i + 1] = starts[i] + widths[g_rand_int(random) % G_N_ELEMENTS(widths)];
    live_blocks_init();
    block_index_hold();
    for (int step = 0; step < 30000; step++) {
        size_t place = g_rand_int(random) % N_PLACES;
        uintptr_t width = starts[place + 1] - starts[place];
        uint32_t number = live_blocks_find(starts[place], OWNER_MALLOC);
        assert_int_equal(number, search_slowly(starts[place]));
        if (number) {
            block_index_remove(number);
            live_blocks_unlink(live_blocks_link_of(number));
        } else {
            uintptr_t size_bytes = g_rand_boolean(random) ? width : 1 + g_rand_int(random) % width;
            block_index_add(
                live_blocks_add(&(struct live_block){ starts[place], size_bytes, .site = &site }));
        }
        if (step % 1000 == 0) {
            block_index_release();
            block_index_hold();
        }
        for (int probe = 0; probe < 20; probe++) {
            uintptr_t address = starts[g_rand_int(random) % N_PLACES] - 40 +
                                g_rand_int(random) % (probe ? 80 : 1 << 20);
            assert_int_equal(block_index_find(address), search_slowly(address));
        }
    }
    block_index_release();
}

UNIT_TEST(a_chunk_is_found_again_where_its_unaligned_pieces_were)
{
    enum {
        N_PLACES = 40,
        START = 4096 + 8,
        CHUNK_BYTES = 30 * N_PLACES,
    };
    static struct heap_site site;
    g_autoptr(GRand) random = g_rand_new_with_seed(unit_seed(7));
    uintptr_t starts[N_PLACES + 1] = { START };
    for (size_t i = 0; i < N_PLACES; i++)
        starts[i + 1] = starts[i] + 1 + g_rand_int(random) % 29;
    live_blocks_init();
    uint32_t chunk = live_blocks_add(&(struct live_block){ START, CHUNK_BYTES, .site = &site });
    block_index_hold();
    uint32_t pieces[N_PLACES] = { 0 };
    for (int step = 0; step < 3000; step++) {
        size_t changed = g_rand_int(random) % N_PLACES;
        if (pieces[changed]) {
            block_index_remove(pieces[changed]);
            live_blocks_unlink(live_blocks_link_of(pieces[changed]));
            pieces[changed] = NO_BLOCK;
        } else {
            pieces[changed] = live_blocks_add(
                &(struct live_block){ starts[changed], starts[changed + 1] - starts[changed], &site,
                                      .parent = chunk, .owner = OWNER_DECLARED });
            block_index_add(pieces[changed]);
        }
        for (size_t place = 0; place < N_PLACES; place++)
            for (uintptr_t address = starts[place]; address < starts[place + 1]; address++)
                assert_int_equal(block_index_find(address), pieces[place] ?: chunk);
    }
    block_index_release();
}

UNIT_TEST(an_index_page_is_an_array_whatever_its_form)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(unit_seed(6));
    size_t n_arrays = 0;
    for (uint32_t round = 0; round < 200; round++) {
        uint32_t model[INDEX_SLOTS] = { 0 };
        struct index_page *page = index_page_new(0, false);
        for (int step = 0; step < 3 * INDEX_MAX_RUNS; step++) {
            size_t start = g_rand_int(random) % INDEX_SLOTS;
            size_t length = 1 + g_rand_int(random) % (round % 2 ? round : 8);
            size_t end = MIN(start + length, INDEX_SLOTS);
            uint32_t number = g_rand_int(random) % 4;
            index_page_set(page, start, end, number);
            for (size_t slot = 0; slot < INDEX_SLOTS; slot++) {
                model[slot] = slot >= start && slot < end ? number : model[slot];
                assert_int_equal(index_page_get(page, slot), model[slot]);
            }
        }
        n_arrays += page->slots != NULL;
        index_page_free(page);
    }
    assert_in_range(n_arrays, 50, 150);
}

UNIT_TEST(only_so_many_busy_index_pages_become_arrays)
{
    enum {
        N_PAGES = 3000,
        N_BLOCKS = 8,
    };
    for (int round = 0; round < 2; round++) {
        static struct index_page *pages[N_PAGES];
        size_t n_arrays = 0;
        for (size_t i = 0; i < N_PAGES; i++) {
            pages[i] = index_page_new(0, false);
            for (uint32_t step = 0; step < 40 * N_BLOCKS; step++)
                index_page_set(pages[i], step % N_BLOCKS, step % N_BLOCKS + 1, step);
            for (size_t slot = 0; slot < N_BLOCKS; slot++)
                assert_int_equal(index_page_get(pages[i], slot), 39 * N_BLOCKS + slot);
            n_arrays += pages[i]->slots != NULL;
        }
        assert_in_range(n_arrays, N_PAGES / 2, N_PAGES - 1);
        for (size_t i = 0; i < N_PAGES; i++)
            index_page_free(pages[i]);
    }
}

UNIT_TEST(ranges_are_split_and_joined)
{
    struct range_set set = { 0 };
    range_set_add(&set, (struct range){ 10, 20 }, 2);
    range_set_add(&set, (struct range){ 40, 50 }, 2);
    range_set_add(&set, (struct range){ 22, 38 }, 2);
    assert_int_equal(set.n_items, 1);
    range_set_remove(&set, 15, 45, NULL);
    assert_true(set.n_items == 2 && set.items[0].end == 15 && set.items[1].start == 45);
    assert_int_equal(range_set_seek(&set, 15), 1);
    platform_free(set.items);
}

static uint64_t bytes_at_peak(const struct heap_site *site, uint64_t latest_serial)
{
    return site->peak_serial == latest_serial ? site->at_peak.bytes : site->live.bytes;
}

UNIT_TEST(sites_remember_what_they_held_at_the_peak)
{
    enum {
        N_SITES = 5
    };
    static struct cell cells[N_SITES + 1];
    g_autoptr(GRand) random = g_rand_new_with_seed(unit_seed(5));
    uint64_t held[N_SITES] = { 0 };
    uint64_t snapshot[N_SITES] = { 0 };
    uint64_t live = 0;
    uint64_t peak = 0;
    ledger_init();
    struct heap_site *witness = ledger_site(&cells[N_SITES]);
    for (uint64_t clock = 0; clock < 20000; clock++) {
        size_t index = g_rand_int(random) % N_SITES;
        uint64_t size_bytes = held[index] ? held[index] : 1 + g_rand_int(random) % (clock + 1);
        ledger_change(ledger_site(&cells[index]),
                      held[index] ? -(int64_t)size_bytes : (int64_t)size_bytes,
                      held[index] ? -1 : 1, clock);
        live += held[index] ? -size_bytes : size_bytes;
        held[index] = held[index] ? 0 : size_bytes;
        for (size_t i = 0; live > peak && i < N_SITES; i++)
            snapshot[i] = held[i];
        peak = MAX(peak, live);

        /* Any change brings a site up to the latest peak's serial number. */
        ledger_allocate(witness, 0, clock);
        assert_int_equal(ledger_totals()->peak_bytes, peak);
        for (size_t i = 0; i < N_SITES; i++)
            assert_int_equal(bytes_at_peak(ledger_site(&cells[i]), witness->peak_serial),
                             snapshot[i]);
    }
}

UNIT_TEST(the_curve_keeps_a_spike_and_only_true_points)
{
    static struct curve curve;
    curve_restart(&curve, 1000);
    for (uint64_t clock = 1000; clock < 900000; clock++)
        curve_add(&curve, (struct curve_point){ clock, clock == 5000 ? 777 : clock % 100 });
    size_t n_used = 0;
    for (const struct curve_span *span = curve.spans; span < curve.spans + CURVE_SPANS; span++) {
        n_used += span->is_used;
        if (span->is_used)
            assert_int_equal(span->last.live_bytes, span->last.clock % 100);
    }
    assert_in_range(n_used, CURVE_SPANS / 2, CURVE_SPANS);
    assert_int_equal(curve.spans[0].highest.clock, 5000);
    assert_int_equal(curve.spans[0].highest.live_bytes, 777);
}
