#include "tools/heap/ledger.h"

#include "tools/heap/curve.h"

static struct {
    struct table by_cell;
    struct pool sites;
    struct heap_totals totals;
    /* Of the segment that is open. */
    struct holding peak;
    uint64_t peak_clock;
    uint64_t peak_serial;
    struct curve curve;
    uint64_t alarm_bytes;
    void (*ring)(void);
} ledger = { .alarm_bytes = UINT64_MAX, .sites = { "heap.site", sizeof(struct heap_site) } };

static size_t site_hash(const void *item)
{
    return hash_pair((uintptr_t)((const struct heap_site *)item)->cell, 0);
}

void ledger_init(void)
{
    table_init(&ledger.by_cell, site_hash);
}

struct heap_site *ledger_site(const struct cell *cell)
{
    TABLE_FOR_MATCHES (struct heap_site, site, &ledger.by_cell, hash_pair((uintptr_t)cell, 0))
        if (site->cell == cell)
            return site;
    struct heap_site *site = pool_add(&ledger.sites);
    site->cell = cell;
    table_add(&ledger.by_cell, site);
    return site;
}

static void set_peak(uint64_t clock)
{
    ledger.peak = ledger.totals.live;
    ledger.peak_clock = clock;
    ledger.peak_serial++;
    if (ledger.peak.bytes > ledger.totals.peak_bytes)
        ledger.totals.peak_bytes = ledger.peak.bytes;
}

static void add_to(struct holding *holding, uint64_t size_bytes, int sign)
{
    holding->bytes += (uint64_t)sign * size_bytes;
    holding->blocks += (uint64_t)sign;
}

static inline void change(struct heap_site *site, uint64_t size_bytes, int sign, uint64_t clock)
{
    if (site->peak_serial != ledger.peak_serial) {
        site->peak_serial = ledger.peak_serial;
        site->at_peak = site->live;
    }
    site->has_changed = true;
    add_to(&site->live, size_bytes, sign);
    add_to(&ledger.totals.live, size_bytes, sign);
    if (ledger.totals.live.bytes > ledger.peak.bytes)
        set_peak(clock);
    curve_add(&ledger.curve, (struct curve_point){ clock, ledger.totals.live.bytes });
    if (RARELY_TRUE(ledger.totals.live.bytes > ledger.alarm_bytes)) {
        ledger.alarm_bytes = UINT64_MAX;
        ledger.ring();
    }
}

void ledger_set_alarm(uint64_t limit_bytes, void (*ring)(void))
{
    ledger.alarm_bytes = limit_bytes;
    ledger.ring = ring;
}

void ledger_allocate(struct heap_site *site, uint64_t size_bytes, uint64_t clock)
{
    add_to(&site->allocated, size_bytes, 1);
    add_to(&ledger.totals.allocated, size_bytes, 1);
    change(site, size_bytes, 1, clock);
}

void ledger_release(struct heap_site *site, uint64_t size_bytes, uint64_t clock)
{
    change(site, size_bytes, -1, clock);
}

void ledger_restore(struct heap_site *site, uint64_t size_bytes, uint64_t clock)
{
    change(site, size_bytes, 1, clock);
}

const struct heap_totals *ledger_totals(void)
{
    return &ledger.totals;
}

static void encode_holding(struct encoder *out, struct holding holding)
{
    encode_number(out, holding.bytes);
    encode_number(out, holding.blocks);
}

static void save_sites(struct segment *out)
{
    struct encoder *record = segment_begin_record(out, RECORD_HEAP_SITES);
    for (uint32_t i = 0; i < ledger.sites.n_items; i++) {
        struct heap_site *site = pool_at(&ledger.sites, i);
        if (!site->has_changed)
            continue;
        encode_number(record, site->cell->node);
        encode_number(record, site->cell->lane);
        encode_holding(record, site->allocated);
        encode_holding(record, site->live);
        encode_holding(record,
                       site->peak_serial == ledger.peak_serial ? site->at_peak : site->live);
        if (out->is_sealing) {
            site->has_changed = false;
            site->allocated = (struct holding){ 0 };
        }
    }
    segment_end_record(out);
}

static void encode_point(struct encoder *out, struct curve_point point)
{
    encode_number(out, point.clock);
    encode_number(out, point.live_bytes);
}

static void save_curve(struct segment *out)
{
    struct encoder *record = segment_begin_record(out, RECORD_HEAP_CURVE);
    for (size_t i = 0; i < CURVE_SPANS; i++) {
        const struct curve_span *span = &ledger.curve.spans[i];
        if (!span->is_used)
            continue;
        encode_point(record, span->highest);
        if (span->last.live_bytes != span->highest.live_bytes)
            encode_point(record, span->last);
    }
    segment_end_record(out);
}

void ledger_save(struct segment *out, uint64_t clock)
{
    struct encoder *record = segment_begin_record(out, RECORD_HEAP_PEAK);
    encode_holding(record, ledger.peak);
    encode_number(record, ledger.peak_clock);
    segment_end_record(out);
    save_sites(out);
    save_curve(out);
    if (out->is_sealing) {
        set_peak(clock);
        curve_restart(&ledger.curve, clock);
    }
}

void ledger_inherit(void)
{
    for (uint32_t i = 0; i < ledger.sites.n_items; i++) {
        struct heap_site *site = pool_at(&ledger.sites, i);
        site->has_changed = site->live.blocks != 0;
    }
    ledger.totals = (struct heap_totals){ ledger.totals.live, ledger.totals.live.bytes, { 0 } };
    curve_add(&ledger.curve, (struct curve_point){ 0, ledger.totals.live.bytes });
}
