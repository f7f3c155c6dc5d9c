#include "tools/leaks/retained.h"

#include "core/calls/running.h"
#include "core/record/notes.h"
#include "core/run/marks.h"
#include "tools/leaks/answers.h"
#include "tools/leaks/duplicates.h"
#include "tools/leaks/holdings.h"
#include "tools/leaks/pointers.h"

static struct {
    bool is_on;
    uint32_t n_marks_seen;
    struct answer result;
    /* Of the last scan that failed, or NULL. */
    const char *failure;
    uint64_t failure_clock;
} retained;

static bool encode_owners(void)
{
    struct heap_graph graph;
    struct encoder fields = { 0 };
    encode_number(&fields, running.clock);
    bool has_result = heap_graph_build(&graph) && holdings_encode(&fields, &graph);
    heap_graph_clear(&graph);
    if (has_result)
        *answer_renew(&retained.result) = fields;
    else
        encoder_clear(&fields);
    return has_result;
}

const char *retained_scan(void)
{
    if (encode_owners()) {
        duplicates_scan();
        return NULL;
    }
    retained.failure_clock = running.clock;
    return retained.failure = pointers_why_no_scan();
}

/* The report knows it by its first words. */
static void note_failure(void)
{
    if (retained.failure)
        notes_add("The scan for owners after %'llu instructions failed: %s. Allow more memory "
                  "(ulimit -v, ulimit -d), or run with fewer analyses.",
                  (ULong)retained.failure_clock, retained.failure);
}

static void before_seal(void)
{
    bool is_for_mark = marks_count() != retained.n_marks_seen;
    retained.n_marks_seen = marks_count();
    if (retained.is_on && is_for_mark)
        retained_scan();
}

static void ending(void)
{
    if (retained.is_on)
        retained_scan();
}

static void save(struct segment *out)
{
    answer_save(&retained.result, out, RECORD_OWNERS);
    duplicates_save(out);
}

static void set_enabled(bool is_on)
{
    retained.is_on = is_on;
}

static void start(unsigned slot)
{
    (void)slot;
    notes_add_source(note_failure);
}

static void forked(void)
{
    retained.failure = NULL;
    retained.n_marks_seen = marks_count();
    duplicates_forget();
}

const struct module retained_analysis = {
    .name = "retained",
    .start = start,
    .set_enabled = set_enabled,
    .ending = ending,
    .before_seal = before_seal,
    .save = save,
    .forked = forked,
};
