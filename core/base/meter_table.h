/* A meter is a cost besides instructions and calls, counted by context and by instruction. A new
 * one is a number here and a row in meter_table.c. The profile passes that row on to the host. */
#pragma once

#include "core/base/encoder.h"

/* Each kind of branch is followed by its mispredictions, and each kind of first-level miss by the
 * last level's. */
enum meter {
    METER_READS,
    METER_WRITES,
    METER_CONDITIONAL,
    METER_CONDITIONAL_WRONG,
    METER_INDIRECT,
    METER_INDIRECT_WRONG,
    METER_FETCH_MISSES,
    METER_FETCH_LAST_MISSES,
    METER_READ_MISSES,
    METER_READ_LAST_MISSES,
    METER_WRITE_MISSES,
    METER_WRITE_LAST_MISSES,
    METER_SYSCALLS,
    METER_SYSCALL_NS,
    METER_HELD,
    N_METERS
};

enum {
    /* A profile that describes no meters has these, by these numbers. */
    N_IMPLIED_METERS = METER_SYSCALL_NS + 1
};

/* How the amounts of a range of time follow from those of its segments. */
enum span {
    SPAN_SUM,
    /* They are those of the first segment with the highest total. */
    SPAN_HIGHEST,
    /* A level: they are those of the last segment. */
    SPAN_LAST,
    N_SPANS
};

struct meter_description {
    uint32_t number;
    /* In JSON and in headings. Letters, digits, `-` and `_`, as are the next names. */
    const char *key;
    const char *title;
    /* As pprof knows them: count, bytes, nanoseconds. */
    const char *unit;
    /* The one of --with that records it; empty if it is always on. */
    const char *analysis;
    enum span span;
    /* Tables show it without being asked. */
    bool is_headline;
    /* For `metric=`, and in Callgrind's format; NULL where that is the key. */
    const char *name;
    const char *event;
};

/* In the order in which reports list them. */
extern const struct meter_description meter_table[N_METERS];

/* A row of RECORD_METERS. */
void meter_encode_description(struct encoder *out, const struct meter_description *meter);
/* The set of the meters whose amounts are not 0, and those amounts. */
void meter_encode_amounts(struct encoder *out, const uint64_t *amounts, size_t n_meters);
