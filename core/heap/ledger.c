#include "core/heap/ledger.h"

#include "core/heap/curve.h"
#include "core/record/slice_list.h"

/* One that most sites lack. */
struct rare_figure {
    struct rare_figure *next;
    unsigned figure;
    uint64_t value;
};

enum {
    /* Among those, but never saved. */
    LIVE_POOLS = N_SITE_FIGURES
};

struct peak {
    struct holding held;
    uint64_t clock;
    uint64_t overhead_bytes;
    uint64_t serial;
};

static struct {
    struct table by_cell;
    struct table in_pools;
    uint64_t overhead_bytes;
    uint64_t peak_overhead_bytes;
    /* A birth is twice the time, counted from the first ancestor's start, plus 1 if a seal came
     * before it with no instruction between. */
    uint64_t first_own_birth;
    uint64_t latest_birth;
    uint64_t last_seal_clock;
    struct pool seal_clocks;
    struct pool rare_figures;
    struct change_list sites;
    struct heap_site *changed_watched;
    struct heap_totals totals;
    /* Of the slice that is open. */
    struct holding peak;
    uint64_t peak_clock;
    uint64_t peak_serial;
    /* That serial at its start; and the highest of the segment's other slices, if it has any. */
    uint64_t first_serial;
    struct peak earlier;
    bool has_earlier;
    struct curve curve;
    uint64_t alarm_bytes;
    void (*ring)(void);
} ledger = {
    .alarm_bytes = UINT64_MAX,
    .seal_clocks = { "heap.seals", sizeof(uint64_t) },
    .rare_figures = { "heap.figures", sizeof(struct rare_figure) },
    .sites = CHANGE_LIST_OF("heap.site", struct heap_site),
};

static size_t site_hash(const void *item)
{
    const struct heap_site *site = item;
    return hash_pair((uintptr_t)site->cell, site->pool_maker);
}

void ledger_init(void)
{
    table_init(&ledger.by_cell, site_hash);
    table_init(&ledger.in_pools, site_hash);
}

static __attribute__((noinline)) struct heap_site *add_site(const struct cell *cell)
{
    struct heap_site *site = change_list_add(&ledger.sites);
    site->cell = cell;
    table_add(&ledger.by_cell, site);
    return site;
}

struct heap_site *ledger_site(const struct cell *cell)
{
    TABLE_FOR_MATCHES (struct heap_site, site, &ledger.by_cell, hash_pair((uintptr_t)cell, 0))
        if (site->cell == cell)
            return site;
    return add_site(cell);
}

struct heap_site *ledger_site_at(uint32_t number)
{
    return number < ledger.sites.pool.n_items ? pool_at(&ledger.sites.pool, number) : NULL;
}

struct heap_site *ledger_take_changed_watched(void)
{
    struct heap_site *site = ledger.changed_watched;
    if (site)
        ledger.changed_watched = site->next_changed_watched;
    return site;
}

static struct heap_site *find_in_pool(const struct cell *cell, uint32_t maker)
{
    TABLE_FOR_MATCHES (struct heap_site, site, &ledger.in_pools, hash_pair((uintptr_t)cell, maker))
        if (site->cell == cell && site->pool_maker == maker)
            return site;
    struct heap_site *site = change_list_add(&ledger.sites);
    site->cell = cell;
    site->pool_maker = maker;
    table_add(&ledger.in_pools, site);
    return site;
}

struct heap_site *ledger_site_in_pool(const struct heap_site *site, const struct heap_site *maker)
{
    struct heap_site *part = find_in_pool(site->cell, maker->pool_maker);
    part->element_bytes = site->element_bytes;
    return part;
}

static void set_peak(uint64_t clock)
{
    ledger.peak = ledger.totals.live;
    ledger.peak_clock = clock;
    ledger.peak_overhead_bytes = ledger.overhead_bytes;
    ledger.peak_serial++;
    if (ledger.peak.bytes > ledger.totals.peak_bytes)
        ledger.totals.peak_bytes = ledger.peak.bytes;
}

static void add_to(struct holding *holding, int64_t n_bytes, int n_blocks)
{
    holding->bytes += (uint64_t)n_bytes;
    holding->blocks += (uint64_t)n_blocks;
}

static void raise_to(uint64_t *most, uint64_t value)
{
    *most = value > *most ? value : *most;
}

static void note_change(struct heap_site *site)
{
    change_list_note(&ledger.sites, site, &site->changes);
}

void ledger_change(struct heap_site *site, int64_t n_bytes, int n_blocks, uint64_t clock)
{
    if (site->peak_serial != ledger.peak_serial) {
        site->peak_serial = ledger.peak_serial;
        site->at_peak = site->live;
    }
    if (RARELY_TRUE(site->is_watched)) {
        site->is_watched = false;
        site->next_changed_watched = ledger.changed_watched;
        ledger.changed_watched = site;
    }
    site->has_changed = true;
    note_change(site);
    add_to(&site->live, n_bytes, n_blocks);
    add_to(&ledger.totals.live, n_bytes, n_blocks);
    raise_to(&site->figures[FIGURE_MAX_BYTES], site->live.bytes);
    raise_to(&site->figures[FIGURE_MAX_BLOCKS], site->live.blocks);
    if (ledger.totals.live.bytes > ledger.peak.bytes)
        set_peak(clock);
    curve_add(&ledger.curve, (struct curve_point){ clock, ledger.totals.live.bytes });
    if (RARELY_TRUE(ledger.totals.live.bytes > ledger.alarm_bytes)) {
        ledger.alarm_bytes = UINT64_MAX;
        ledger.ring();
    }
}

void ledger_add(struct heap_site *site, enum site_figure figure, uint64_t amount)
{
    site->figures[figure] += amount;
    note_change(site);
}

void ledger_change_live_waste(struct heap_site *site, enum site_figure figure, int n_blocks,
                              int64_t n_bytes)
{
    unsigned place = figure - FIGURE_UNTOUCHED_BLOCKS;
    site->figures[FIGURE_FIRST_OF_LIVE + place] += (uint64_t)n_blocks;
    site->figures[FIGURE_FIRST_OF_LIVE + place + 1] += (uint64_t)n_bytes;
    note_change(site);
}

void ledger_set_alarm(uint64_t limit_bytes, void (*ring)(void))
{
    ledger.alarm_bytes = limit_bytes;
    ledger.ring = ring;
}

static __attribute__((noinline)) struct rare_figure *new_rare_figure(unsigned figure)
{
    struct rare_figure *rare = pool_add(&ledger.rare_figures);
    rare->figure = figure;
    return rare;
}

static inline uint64_t *rare_figure(struct heap_site *site, unsigned figure)
{
    struct rare_figure **place = &site->rare_figures;
    while (*place && (*place)->figure != figure)
        place = &(*place)->next;
    if (RARELY_TRUE(!*place))
        *place = new_rare_figure(figure);
    return &(*place)->value;
}

struct heap_site *ledger_count_new_pool(const struct cell *maker)
{
    struct heap_site *site = find_in_pool(maker, maker->node);
    ++*rare_figure(site, FIGURE_POOLS_MADE);
    ++*rare_figure(site, LIVE_POOLS);
    note_change(site);
    return site;
}

void ledger_count_pool_end(struct heap_site *maker)
{
    ++*rare_figure(maker, FIGURE_POOLS_ENDED);
    --*rare_figure(maker, LIVE_POOLS);
    note_change(maker);
}

void ledger_allocate(struct heap_site *site, uint64_t size_bytes, uint64_t clock)
{
    add_to(&site->allocated, (int64_t)size_bytes, 1);
    add_to(&ledger.totals.allocated, (int64_t)size_bytes, 1);
    unsigned n_bits = size_bytes ? 64 - (unsigned)__builtin_clzll(size_bytes) : 0;
    ++*rare_figure(site, FIGURE_SIZE_CLASS + n_bits);
    ledger_change(site, (int64_t)size_bytes, 1, clock);
}

void ledger_change_overhead(int64_t n_bytes)
{
    ledger.overhead_bytes += (uint64_t)n_bytes;
}

uint64_t ledger_birth(uint64_t clock)
{
    ledger.latest_birth = ledger.first_own_birth + 2 * clock + (clock == ledger.last_seal_clock);
    return ledger.latest_birth;
}

static uint64_t own_part(uint64_t birth)
{
    return birth < ledger.first_own_birth ? 0 : birth - ledger.first_own_birth;
}

uint64_t ledger_age(uint64_t birth, uint64_t clock)
{
    return clock - own_part(birth) / 2;
}

static uint64_t seal_clock(uint32_t number)
{
    return *(const uint64_t *)pool_at(&ledger.seal_clocks, number);
}

uint64_t ledger_segment_of(uint64_t birth)
{
    uint64_t time = (own_part(birth) + 1) / 2;
    uint32_t n_before = 0;
    for (uint32_t end = ledger.seal_clocks.n_items; n_before < end;) {
        uint32_t middle = n_before + (end - n_before) / 2;
        if (seal_clock(middle) < time)
            n_before = middle + 1;
        else
            end = middle;
    }
    uint64_t bound = slice_list_bound_before(time);
    raise_to(&bound, n_before ? seal_clock(n_before - 1) : 0);
    return bound + 1;
}

const struct heap_totals *ledger_totals(void)
{
    return &ledger.totals;
}

void ledger_encode_site(struct encoder *out, const struct heap_site *site)
{
    encode_number(out, site->cell->node);
    encode_number(out, ledger_site_lane(site));
}

static void encode_holding(struct encoder *out, struct holding holding)
{
    encode_number(out, holding.bytes);
    encode_number(out, holding.blocks);
}

static struct peak open_peak(void)
{
    return (struct peak){ ledger.peak, ledger.peak_clock, ledger.peak_overhead_bytes,
                          ledger.peak_serial };
}

static bool peaks_in_open_slice(void)
{
    return !ledger.has_earlier || ledger.peak.bytes > ledger.earlier.held.bytes;
}

static struct holding at_open_peak(const struct heap_site *site)
{
    return site->peak_serial == ledger.peak_serial ? site->at_peak : site->live;
}

static struct holding at_earlier_peak(const struct heap_site *site)
{
    return site->earlier_serial == ledger.earlier.serial ? site->at_earlier_peak
                                                         : site->sliced_live;
}

static void begin_slice(uint64_t clock)
{
    set_peak(clock);
    ledger.first_serial = ledger.peak_serial;
}

static void slice_site(struct slice_draft *draft, uint32_t number, struct heap_site *site,
                       bool has_highest_peak)
{
    struct holding at_peak = at_open_peak(site);
    struct holding before = site->sliced_live;
    struct slice_row row = { number,
                             { site->cell->node, ledger_site_lane(site),
                               site->allocated.bytes - site->sliced_allocated.bytes,
                               site->allocated.blocks - site->sliced_allocated.blocks,
                               site->live.bytes - before.bytes, site->live.blocks - before.blocks,
                               at_peak.bytes - before.bytes, at_peak.blocks - before.blocks } };
    slice_draft_add(draft, SLICE_HEAP_SITES, &row);
    site->at_earlier_peak = has_highest_peak ? at_peak : at_earlier_peak(site);
    site->earlier_serial = ledger.earlier.serial;
    site->sliced_live = site->live;
    site->sliced_allocated = site->allocated;
}

enum {
    SITES_AHEAD = 16
};

/* A site's own line is asked for first, and the others later if it has changed. */
static inline __attribute__((always_inline)) void prefetch_site(uint32_t number)
{
    const struct heap_site *far = pool_at(&ledger.sites.pool, number + SITES_AHEAD);
    const struct heap_site *near = pool_at(&ledger.sites.pool, number + SITES_AHEAD / 2);
    __builtin_prefetch(&far->cell);
    __builtin_prefetch(&far->has_changed);
    if (near->peak_serial < ledger.first_serial)
        return;
    __builtin_prefetch(&near->cell->node);
    __builtin_prefetch(&near->sliced_live);
    __builtin_prefetch(&near->earlier_serial);
}

void ledger_slice(struct slice_draft *draft)
{
    enum {
        WORK_PER_SITE = 4,
        WORK_PER_CHANGE = 35,
    };
    struct slice_head *head = &draft->head;
    head->peak_bytes = ledger.peak.bytes;
    head->peak_blocks = ledger.peak.blocks;
    head->peak_clock = ledger.peak_clock;
    head->peak_overhead_bytes = ledger.peak_overhead_bytes;
    head->overhead_bytes = ledger.overhead_bytes;
    bool has_highest_peak = peaks_in_open_slice();
    if (has_highest_peak)
        ledger.earlier = open_peak();
    ledger.has_earlier = true;
    for (uint32_t number = 0; number < ledger.sites.pool.n_items; number++) {
        struct heap_site *site = pool_at(&ledger.sites.pool, number);
        if (number + SITES_AHEAD < ledger.sites.pool.n_items)
            prefetch_site(number);
        bool has_changed = site->peak_serial >= ledger.first_serial && site->has_changed;
        if (has_changed)
            slice_site(draft, number, site, has_highest_peak);
        draft->work += has_changed ? WORK_PER_CHANGE : WORK_PER_SITE;
    }
    begin_slice(head->clock);
}

static void save_sites(struct segment *out)
{
    struct encoder *record = segment_begin_record(out, RECORD_HEAP_SITES);
    FOR_EACH_CHANGE (struct heap_site, site, &ledger.sites, out->kind) {
        if (!site->has_changed)
            continue;
        ledger_encode_site(record, site);
        encode_holding(record, site->allocated);
        encode_holding(record, site->live);
        encode_holding(record, peaks_in_open_slice() ? at_open_peak(site) : at_earlier_peak(site));
        if (out->is_sealing) {
            site->has_changed = false;
            site->allocated = site->sliced_allocated = (struct holding){ 0 };
            site->sliced_live = site->live;
        }
    }
    segment_end_record(out);
}

static void encode_figure(struct encoder *out, const struct heap_site *site, unsigned figure,
                          uint64_t value)
{
    ledger_encode_site(out, site);
    encode_number(out, figure);
    encode_number(out, value);
}

static void save_figure(struct segment *out, const struct heap_site *site, unsigned figure,
                        uint64_t *value)
{
    if (*value)
        encode_figure(&out->bytes, site, figure, *value);
    if (out->is_sealing)
        *value = 0;
}

static void save_figures(struct segment *out)
{
    struct encoder *record = segment_begin_record(out, RECORD_SITE_FIGURES);
    TAKE_EACH_CHANGE (struct heap_site, site, &ledger.sites, out->kind) {
        for (unsigned figure = 0; figure < FIGURE_FIRST_OF_LIVE; figure++)
            save_figure(out, site, figure, &site->figures[figure]);
        for (unsigned figure = FIGURE_FIRST_OF_LIVE; figure < N_SITE_FIGURES; figure++) {
            unsigned place = figure - FIGURE_FIRST_OF_LIVE;
            if (site->figures[figure])
                site->saved_waste |= (uint8_t)(1U << place);
            if (site->saved_waste >> place & 1)
                encode_figure(record, site, figure, site->figures[figure]);
            if (out->is_sealing && !site->figures[figure])
                site->saved_waste &= (uint8_t) ~(1U << place);
        }
        for (struct rare_figure *rare = site->rare_figures; rare; rare = rare->next)
            if (rare->figure != LIVE_POOLS)
                save_figure(out, site, rare->figure, &rare->value);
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
    struct peak peak = peaks_in_open_slice() ? open_peak() : ledger.earlier;
    encode_holding(record, peak.held);
    encode_number(record, peak.clock);
    encode_number(record, peak.overhead_bytes);
    encode_number(record, ledger.overhead_bytes);
    segment_end_record(out);
    save_sites(out);
    save_figures(out);
    save_curve(out);
    if (out->is_sealing) {
        *(uint64_t *)pool_add(&ledger.seal_clocks) = ledger.last_seal_clock = clock;
        ledger.has_earlier = false;
        begin_slice(clock);
        curve_restart(&ledger.curve, clock);
    }
}

void ledger_inherit(void)
{
    ledger.first_own_birth = ledger.latest_birth + 1;
    pool_clear(&ledger.seal_clocks);
    for (uint32_t i = 0; i < ledger.sites.pool.n_items; i++) {
        struct heap_site *site = pool_at(&ledger.sites.pool, i);
        site->has_changed = site->live.blocks != 0;
        site->sliced_live = (struct holding){ 0 };
        site->at_peak = site->live;
        site->peak_serial = ledger.peak_serial;
        uint64_t n_pools =
            site->pool_maker == site->cell->node ? *rare_figure(site, LIVE_POOLS) : 0;
        if (n_pools)
            *rare_figure(site, FIGURE_POOLS_MADE) = n_pools;
        if (site->has_changed || n_pools)
            note_change(site);
    }
    ledger.totals = (struct heap_totals){ ledger.totals.live, ledger.totals.live.bytes, { 0 } };
    curve_add(&ledger.curve, (struct curve_point){ 0, ledger.totals.live.bytes });
}
