#include "core/run/switches.h"

#include "core/run/options.h"
#include "core/run/running.h"

bool switched_on[MAX_ANALYSES];

/* By slot, since the last seal. */
static uint64_t n_instructions_on[MAX_ANALYSES];
static uint64_t counted_clock;
static bool are_resting;

static bool is_named(const char *known, const char *name, size_t length)
{
    return known && VG_(strlen)(known) == length && VG_(strncmp)(known, name, length) == 0;
}

int switches_find(const char *name, size_t length)
{
    for (int slot = 0; analyses[slot]; slot++)
        if (is_named(analyses[slot]->name, name, length))
            return analyses[slot]->set_enabled ? slot : SWITCH_ALWAYS_ON;
    return is_named("calls", name, length) ? SWITCH_ALWAYS_ON : SWITCH_UNKNOWN;
}

const char *switches_list(void)
{
    static char list[256];
    char *end = list + VG_(sprintf)(list, "one of:");
    FOR_EACH_ANALYSIS (each, set_enabled)
        end += VG_(sprintf)(end, " %s", (*each)->name);
    return list;
}

const char *switches_choose(const char *name, const char *value)
{
    return options_parse_switch(value, &switched_on[switches_find(name, VG_(strlen)(name))]);
}

void switches_start(void)
{
    for (int slot = 0; analyses[slot]; slot++)
        if (switched_on[slot])
            analyses[slot]->set_enabled(true);
}

static void count_time(void)
{
    /* A fork sets the clock back. */
    uint64_t elapsed = running.clock > counted_clock ? running.clock - counted_clock : 0;
    for (int slot = 0; analyses[slot]; slot++)
        n_instructions_on[slot] += switched_on[slot] ? elapsed : 0;
    counted_clock = running.clock;
}

static void discard_translations(void)
{
    VG_(discard_translations_safely)(VKI_PAGE_SIZE, ~(SizeT)0 - VKI_PAGE_SIZE, "livegrind");
}

void switches_set(int slot, bool is_on)
{
    if (switched_on[slot] == is_on)
        return;
    count_time();
    switched_on[slot] = is_on;
    analyses[slot]->set_enabled(is_on);
    if (analysis_changes_code(analyses[slot]))
        discard_translations();
}

void switches_rest(bool is_resting)
{
    bool is_change = is_resting != are_resting && running.thread;
    are_resting = is_resting;
    bool has_any = false;
    for (int slot = 0; is_change && analyses[slot]; slot++) {
        if (switched_on[slot] && analyses[slot]->can_rest) {
            analyses[slot]->set_enabled(!is_resting);
            has_any = true;
        }
    }
    if (has_any)
        discard_translations();
}

bool switches_is_instrumenting(unsigned slot)
{
    return switched_on[slot] && analysis_changes_code(analyses[slot]) &&
           !(are_resting && analyses[slot]->can_rest);
}

void switches_save(struct segment *out)
{
    count_time();
    struct encoder *record = segment_begin_record(out, RECORD_COVERAGE);
    for (int slot = 0; analyses[slot]; slot++) {
        if (n_instructions_on[slot]) {
            encode_string(record, analyses[slot]->name);
            encode_number(record, n_instructions_on[slot]);
        }
        if (out->is_sealing)
            n_instructions_on[slot] = 0;
    }
    segment_end_record(out);
}
