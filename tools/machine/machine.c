#include "tools/machine/machine.h"

#include "core/run/switches.h"
#include "tools/machine/cutter.h"
#include "tools/machine/geometry.h"
#include "tools/machine/simulator.h"

static bool has_had_caches;

static void switch_branches(bool is_on)
{
    if (is_on)
        simulator_reset_predictor();
}

const struct module branches_analysis = {
    .name = "branches",
    .set_enabled = switch_branches,
    .can_rest = true,
    .leave_block = cutter_add_branch,
};

static bool has_room_for_caches(void)
{
    struct geometry last = geometry_of(CACHE_LL);
    return platform_has_room(last.size_bytes / last.line_bytes * sizeof(Addr));
}

static void switch_cache(bool is_on)
{
    has_had_caches = true;
    if (is_on)
        simulator_reset_caches();
}

static void slice_details(struct slice_draft *draft)
{
    (void)draft;
    simulator_settle();
}

static void save(struct segment *out)
{
    simulator_settle();
    stretches_save(out);
    if (!has_had_caches)
        return;
    struct encoder *record = segment_begin_record(out, RECORD_CACHES);
    for (enum cache_level level = 0; level < N_CACHE_LEVELS; level++) {
        encode_number(record, geometry_of(level).size_bytes);
        encode_number(record, geometry_of(level).n_ways);
        encode_number(record, geometry_of(level).line_bytes);
    }
    segment_end_record(out);
}

/* As in Callgrind, a geometry turns the simulation on. */
static const char *choose(enum cache_level level, const char *value)
{
    switches_choose("cache", "yes");
    return geometry_choose(level, value);
}

static const char *set_i1(const char *value)
{
    return choose(CACHE_I1, value);
}

static const char *set_d1(const char *value)
{
    return choose(CACHE_D1, value);
}

static const char *set_ll(const char *value)
{
    return choose(CACHE_LL, value);
}

const struct module cache_analysis = {
    .name = "cache",
    .options =
        (const struct tool_option[]){
            { "I1", "SIZE,WAYS,LINE", "the first-level instruction cache [this CPU's]", set_i1 },
            { "D1", "SIZE,WAYS,LINE", "the first-level data cache [this CPU's]", set_d1 },
            { "LL", "SIZE,WAYS,LINE", "the last-level cache [this CPU's]", set_ll },
            { "L2", NULL, NULL, set_ll },
            { 0 },
        },
    .prepare = has_room_for_caches,
    .set_enabled = switch_cache,
    .give_back = simulator_free_caches,
    .can_rest = true,
    .begin_superblock = cutter_begin_superblock,
    .begin_instruction = cutter_add_fetch,
    .instrument_access = cutter_add_access,
    .leave_block = cutter_end_stretch,
    .save = save,
    .slice_details = slice_details,
};
