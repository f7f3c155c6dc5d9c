#include "tools/machine/simulator.h"

#include "core/calls/routes.h"
#include "core/code/blocks.h"
#include "core/run/running.h"
#include "tools/accesses/accesses.h"
#include "tools/machine/geometry.h"
#include "tools/machine/predictor.h"

#define HOT_PATH static inline __attribute__((always_inline))
#define SLOW_PATH static __attribute__((noinline))

const struct site *simulator_stub_site;

static struct {
    /* Orders the uses of the first levels' lines. Each access takes two ticks. */
    uint64_t now;
    struct first_level instructions;
    struct first_level data;
    struct last_level last;
    struct predictor predictor;
} simulator;

void simulator_reset_caches(void)
{
    first_level_init(&simulator.instructions, geometry_of(CACHE_I1));
    first_level_init(&simulator.data, geometry_of(CACHE_D1));
    last_level_init(&simulator.last, geometry_of(CACHE_LL));
}

void simulator_reset_predictor(void)
{
    VG_(memset)(&simulator.predictor, 0, sizeof simulator.predictor);
}

static inline void count_miss(uint64_t *of_context, uint64_t *of_probe, bool misses_last)
{
    of_context[MISS_FIRST]++;
    of_probe[MISS_FIRST]++;
    of_context[MISS_LAST] += misses_last;
    of_probe[MISS_LAST] += misses_last;
}

SLOW_PATH void fetch_slowly(const struct stretch *stretch, uint64_t *amounts)
{
    const struct shape *shape = &stretch->shape;
    for (unsigned i = 0; i < shape->n_fetches; i++) {
        Addr first = shape->block_address + shape->fetches[i].offset_bytes;
        Addr last = first + shape->fetches[i].size_bytes - 1;
        if (first_level_misses(&simulator.instructions, first, last, simulator.now += 2))
            count_miss(amounts + METER_FETCH_MISSES, stretch->tally->misses[shape->n_accesses + i],
                       last_level_misses(&simulator.last, first, last));
    }
}

SLOW_PATH void access_slowly(const struct stretch *stretch, uint64_t *amounts, unsigned index,
                             Addr first)
{
    const struct probe *probe = &stretch->shape.accesses[index];
    Addr last = first + probe->size_bytes - 1;
    if (!first_level_misses(&simulator.data, first, last, simulator.now += 2))
        return;
    bool misses_last = last_level_misses(&simulator.last, first, last);
    count_miss(amounts + (probe->is_write ? METER_WRITE_MISSES : METER_READ_MISSES),
               stretch->tally->misses[index], misses_last);
    accesses_count_miss(first, misses_last);
}

HOT_PATH void predict(struct stretch *stretch, uint64_t *amounts, UWord outcome, enum ending ending)
{
    const struct shape *shape = &stretch->shape;
    unsigned is_wrong = ending == ENDING_INDIRECT
                            ? predictor_indirect(&simulator.predictor, shape->slot, outcome)
                            : predictor_conditional(&simulator.predictor, shape->slot,
                                                    (unsigned)outcome ^ shape->is_inverted);
    enum meter branches = ending == ENDING_INDIRECT ? METER_INDIRECT : METER_CONDITIONAL;
    amounts[branches]++;
    amounts[branches + 1] += is_wrong;
    stretch->n_mispredictions += is_wrong;
}

HOT_PATH void count_run(struct stretch *stretch, uint64_t *amounts, UWord outcome,
                        unsigned n_accesses, enum ending ending)
{
    stretch->n_runs++;
    if (n_accesses) {
        amounts[METER_READS] += stretch->shape.n_reads;
        amounts[METER_WRITES] += stretch->shape.n_writes;
    }
    if (ending != ENDING_PLAIN)
        predict(stretch, amounts, outcome, ending);
}

HOT_PATH bool fetches_hit(const struct shape *shape, unsigned n_lines, uint64_t *now)
{
#pragma GCC unroll 2
    for (Addr i = 0; i < n_lines; i++)
        if (!first_level_hits_at_once(&simulator.instructions, shape->first_line + i,
                                      shape->first_line + i, *now += 2))
            return false;
    return true;
}

HOT_PATH bool access_hits(const struct shape *shape, unsigned index, Addr address, uint64_t *now)
{
    unsigned log2 = simulator.data.line_log2;
    return first_level_hits_at_once(&simulator.data, address >> log2,
                                    (address + shape->accesses[index].size_bytes - 1) >> log2,
                                    *now += 2);
}

/* The caches' part of any stretch. Probes that have just hit may be repeated without harm. */
HOT_PATH void probe_all(const struct stretch *stretch, uint64_t *amounts, const Addr *addresses)
{
    const struct shape *shape = &stretch->shape;
    if (!fetches_hit(shape, shape->n_lines, &simulator.now))
        fetch_slowly(stretch, amounts);
    for (unsigned i = 0; i < shape->n_accesses; i++)
        if (!access_hits(shape, i, addresses[i], &simulator.now))
            access_slowly(stretch, amounts, i, addresses[i]);
}

/* The addresses of a stretch that leaves the hot path, which then needs to keep no register. */
static Addr handed_over[MAX_ACCESSES];

SLOW_PATH void probe_slowly(const struct stretch *stretch, uint64_t *amounts)
{
    probe_all(stretch, amounts, handed_over);
}

/* Stubs and lazy binding are the caller's own cost, at the instruction of the call. */
static void simulate_for_call(struct stretch *stretch, UWord outcome, uint64_t *of_context)
{
    const struct site *site =
        running.stack->resolver_depth ? running.stack->resolver_site : simulator_stub_site;
    struct spot call = { (uint32_t)(site->stub_counter_offset / sizeof(uint64_t)) };
    uint64_t *of_call = meters_of_spot(call, running.lane->bank);
    uint64_t amounts[N_METERS] = { 0 };
    stretches_use_bank(stretch, SCRAP_BANK);
    stretch->bank = NO_BANK;
    count_run(stretch, amounts, outcome, stretch->shape.n_accesses, stretch->shape.ending);
    probe_all(stretch, amounts, handed_over);
#pragma GCC unroll 16
    for (enum meter meter = 0; meter < METER_SYSCALLS; meter++) {
        of_context[meter] += amounts[meter];
        of_call[meter] += amounts[meter];
    }
}

SLOW_PATH void simulate_slowly(struct stretch *stretch, UWord outcome)
{
    struct context_meters *meters = meters_of_context();
    if (stretch->shape.is_in_stub || running.stack->resolver_depth) {
        simulate_for_call(stretch, outcome, meters->amounts);
        return;
    }
    stretches_use_bank(stretch, meters->bank);
    count_run(stretch, meters->amounts, outcome, stretch->shape.n_accesses, stretch->shape.ending);
    probe_all(stretch, meters->amounts, handed_over);
}

HOT_PATH void hand_over(const Addr *addresses, unsigned n_accesses)
{
#pragma GCC unroll 4
    for (unsigned i = 0; i < n_accesses; i++)
        handed_over[i] = addresses[i];
}

HOT_PATH void simulate(struct stretch *stretch, UWord outcome, const Addr *addresses,
                       unsigned n_lines, unsigned n_accesses, enum ending ending)
{
    struct context_meters *meters = running.stack->top->cell->meters;
    if (RARELY_TRUE(!meters || meters->bank != stretch->bank)) {
        hand_over(addresses, n_accesses);
        simulate_slowly(stretch, outcome);
        return;
    }
    count_run(stretch, meters->amounts, outcome, n_accesses, ending);
    uint64_t now = simulator.now;
    if (n_lines + n_accesses)
        simulator.now = now + 2 * (uint64_t)(n_lines + n_accesses);
    bool all_hit = fetches_hit(&stretch->shape, n_lines, &now);
#pragma GCC unroll 4
    for (unsigned i = 0; i < n_accesses; i++)
        all_hit = all_hit && access_hits(&stretch->shape, i, addresses[i], &now);
    if (RARELY_TRUE(!all_hit)) {
        hand_over(addresses, n_accesses);
        probe_slowly(stretch, meters->amounts);
    }
}

/* There is a helper for each number of lines and accesses, and each ending. So none has a loop,
 * whose end the real CPU would mispredict. */
#define ADDRESSES_0(type)
#define ADDRESSES_1(type) , type a0
#define ADDRESSES_2(type) ADDRESSES_1(type), type a1
#define ADDRESSES_3(type) ADDRESSES_2(type), type a2
#define ADDRESSES_4(type) ADDRESSES_3(type), type a3

#define FOR_ENDINGS(each, lines, accesses) \
    each(lines, accesses, 0) each(lines, accesses, 1) each(lines, accesses, 2)
#define FOR_LINES(each, accesses) \
    FOR_ENDINGS(each, 0, accesses) FOR_ENDINGS(each, 1, accesses) FOR_ENDINGS(each, 2, accesses)
#define FOR_FEW_ACCESSES(each) FOR_LINES(each, 0) FOR_LINES(each, 1) FOR_LINES(each, 2)
#if ARCH_HELPER_ARGUMENTS == 6
#define FOR_SHAPES(each) FOR_FEW_ACCESSES(each) FOR_LINES(each, 3) FOR_LINES(each, 4)
#else
#define FOR_SHAPES(each) FOR_FEW_ACCESSES(each)
#endif

#define DEFINE_HELPER(lines, accesses, ending)                                               \
    static void simulate_##lines##accesses##ending(struct stretch *stretch,                  \
                                                   UWord outcome ADDRESSES_##accesses(Addr)) \
    {                                                                                        \
        const Addr addresses[] = { 0 ADDRESSES_##accesses() };                               \
        simulate(stretch, outcome, addresses + 1, lines, accesses, ending);                  \
    }
FOR_SHAPES(DEFINE_HELPER)

void *simulator_helper(const struct shape *shape)
{
#define LIST_HELPER(lines, accesses, ending) \
    [lines][accesses][ending] = (void *)simulate_##lines##accesses##ending,
    static void *const helpers[MAX_LINES + 1][MAX_ACCESSES + 1][N_ENDINGS] = { FOR_SHAPES(
        LIST_HELPER) };
    return helpers[shape->n_lines][shape->n_accesses][shape->ending];
}
