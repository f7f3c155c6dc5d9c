#include "tools/machine/stretches.h"

enum {
    MAX_PROBES = MAX_ACCESSES + MAX_LINES
};

static struct {
    struct pool all;
    struct table by_shape;
    /* By number of probes. */
    struct pool tallies[MAX_PROBES + 1];
    /* Those of a stretch that has had more than one. */
    struct table tallies_by_bank;
} stretches = { .all = { "stretches", sizeof(struct stretch) } };

static size_t shape_hash(const struct shape *shape)
{
    return hash_pair(shape->block_address, shape->accesses[0].offset_bytes);
}

static size_t stretch_hash(const void *item)
{
    return shape_hash(&((const struct stretch *)item)->shape);
}

static size_t tally_hash(const void *item)
{
    const struct tally *tally = item;
    return hash_pair((uintptr_t)tally->stretch, tally->bank);
}

static void init(void)
{
    table_init(&stretches.by_shape, stretch_hash);
    table_init(&stretches.tallies_by_bank, tally_hash);
    for (size_t n_probes = 0; n_probes <= MAX_PROBES; n_probes++)
        stretches.tallies[n_probes] =
            (struct pool){ "stretches.tally",
                           sizeof(struct tally) + n_probes * N_MISS_LEVELS * sizeof(uint64_t) };
}

struct stretch *stretches_intern(const struct shape *shape)
{
    if (!stretches.all.n_items)
        init();
    TABLE_FOR_MATCHES (struct stretch, known, &stretches.by_shape, shape_hash(shape))
        if (known->shape.block == shape->block &&
            VG_(memcmp)(&known->shape, shape, sizeof *shape) == 0)
            return known;
    struct stretch *stretch = pool_add(&stretches.all);
    VG_(memcpy)(&stretch->shape, shape, sizeof *shape);
    stretch->bank = NO_BANK;
    table_add(&stretches.by_shape, stretch);
    return stretch;
}

static void settle(struct stretch *stretch)
{
    stretch->tally->n_runs += stretch->n_runs;
    stretch->tally->n_mispredictions += stretch->n_mispredictions;
    stretch->n_runs = stretch->n_mispredictions = 0;
}

static struct tally *find_tally(const struct stretch *stretch, unsigned bank)
{
    TABLE_FOR_MATCHES (struct tally, tally, &stretches.tallies_by_bank,
                       hash_pair((uintptr_t)stretch, bank))
        if (tally->stretch == stretch && tally->bank == bank)
            return tally;
    return NULL;
}

void stretches_use_bank(struct stretch *stretch, unsigned bank)
{
    struct tally *old = stretch->tally;
    stretch->bank = bank;
    if (old && old->bank == bank)
        return;
    if (old)
        settle(stretch);
    stretch->tally = old ? find_tally(stretch, bank) : NULL;
    if (stretch->tally)
        return;
    if (old && !find_tally(stretch, old->bank))
        table_add(&stretches.tallies_by_bank, old);
    stretch->tally =
        pool_add(&stretches.tallies[stretch->shape.n_accesses + stretch->shape.n_fetches]);
    stretch->tally->stretch = stretch;
    stretch->tally->bank = bank;
    if (old)
        table_add(&stretches.tallies_by_bank, stretch->tally);
}

static void save_probes(struct encoder *record, const struct tally *tally)
{
    const struct shape *shape = &tally->stretch->shape;
    for (size_t i = 0; i < (size_t)shape->n_accesses + shape->n_fetches; i++) {
        bool is_fetch = i >= shape->n_accesses;
        const struct probe *probe =
            is_fetch ? &shape->fetches[i - shape->n_accesses] : &shape->accesses[i];
        if (is_fetch && !tally->misses[i][MISS_FIRST])
            continue;
        uint64_t amounts[N_METERS] = { 0 };
        enum meter misses = is_fetch          ? METER_FETCH_MISSES
                            : probe->is_write ? METER_WRITE_MISSES
                                              : METER_READ_MISSES;
        amounts[probe->is_write ? METER_WRITES : METER_READS] = is_fetch ? 0 : tally->n_runs;
        for (unsigned level = 0; level < N_MISS_LEVELS; level++)
            amounts[misses + level] = tally->misses[i][level];
        meters_encode_spot(record, (struct spot){ shape->block, probe->offset_bytes }, tally->bank,
                           amounts);
    }
}

static void save_branch(struct encoder *record, const struct tally *tally)
{
    const struct shape *shape = &tally->stretch->shape;
    enum meter branches = shape->ending == ENDING_INDIRECT ? METER_INDIRECT : METER_CONDITIONAL;
    uint64_t amounts[N_METERS] = { 0 };
    amounts[branches] = tally->n_runs;
    amounts[branches + 1] = tally->n_mispredictions;
    meters_encode_spot(record, (struct spot){ shape->block, shape->branch_offset_bytes },
                       tally->bank, amounts);
}

static void save_tally(struct encoder *record, struct tally *tally, size_t n_probes, bool forgets)
{
    if (tally->stretch->tally == tally)
        settle(tally->stretch);
    if (!tally->n_runs)
        return;
    save_probes(record, tally);
    if (tally->stretch->shape.ending != ENDING_PLAIN)
        save_branch(record, tally);
    if (forgets) {
        tally->n_runs = tally->n_mispredictions = 0;
        VG_(memset)(tally->misses, 0, n_probes * sizeof *tally->misses);
    }
}

void stretches_save(struct segment *out)
{
    if (!stretches.all.n_items)
        return;
    struct encoder *record = segment_begin_record(out, RECORD_SPOT_METERS);
    for (size_t n_probes = 0; n_probes <= MAX_PROBES; n_probes++)
        for (uint32_t i = 0; i < stretches.tallies[n_probes].n_items; i++)
            save_tally(record, pool_at(&stretches.tallies[n_probes], i), n_probes, out->is_sealing);
    segment_end_record(out);
}
