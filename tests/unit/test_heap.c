/* The heap's structures, against slow and obvious models. */
#include "tests/unit/unit.h"
#include "tools/heap/curve.h"
#include "tools/heap/ledger.h"
#include "tools/heap/live_blocks.h"

#include <glib.h>

UNIT_TEST(blocks_are_found_by_their_exact_start)
{
    enum {
        N_ADDRESSES = 20000
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autofree uintptr_t *sizes = g_new0(uintptr_t, N_ADDRESSES);
    live_blocks_init();
    for (uintptr_t step = 1; step < 400000; step++) {
        uintptr_t index = g_rand_int(random) % N_ADDRESSES;
        /* Several in a granule at one end, and one in a page at the other. */
        uintptr_t address = 1 + index * (index < N_ADDRESSES / 2 ? 3 : 5000);
        struct live_block block = { 0 };
        assert_int_equal(live_blocks_take(address, &block), sizes[index] != 0);
        assert_int_equal(block.size_bytes, sizes[index]);
        sizes[index] = g_rand_boolean(random) ? step : 0;
        if (sizes[index])
            live_blocks_add((struct live_block){ address, step, NULL });
    }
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
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    uint64_t held[N_SITES] = { 0 };
    uint64_t snapshot[N_SITES] = { 0 };
    uint64_t live = 0;
    uint64_t peak = 0;
    ledger_init();
    struct heap_site *witness = ledger_site(&cells[N_SITES]);
    for (uint64_t clock = 0; clock < 20000; clock++) {
        size_t index = g_rand_int(random) % N_SITES;
        uint64_t size_bytes = held[index] ? held[index] : 1 + g_rand_int(random) % (clock + 1);
        (held[index] ? ledger_release : ledger_allocate)(ledger_site(&cells[index]), size_bytes,
                                                         clock);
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
