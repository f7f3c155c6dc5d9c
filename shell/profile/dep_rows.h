/* What a profile holds of data dependences. */
#pragma once

#include "core/base/cursor.h"
#include "core/base/machine_ops.h"
#include "core/format.h"
#include "shell/profile/code.h"

struct dep_statement {
    struct code start;
    /* Else it is a whole function. */
    bool has_line;
};

/* Its first statement and its last. */
struct dep_loop {
    uint32_t head;
    uint32_t closing;
};

/* A function's basic blocks, still encoded and not checked. */
struct dep_graph {
    struct code start;
    struct cursor blocks;
};

/* The numbers are checked, but for those of blocks. */
struct dep_sighting {
    enum sighting_kind kind;
    uint32_t numbers[SIGHTING_NUMBERS];
};

struct flow_row {
    uint32_t thread;
    enum dep_kind kind;
    unsigned flags;
    /* Statements, or event nodes. */
    uint32_t from;
    uint32_t to;
    /* 1 + the loop that carries it, or 0. */
    uint32_t loop;
    enum dep_through through;
    /* A global, or the node of an allocation. */
    uint32_t through_number;
    /* On a stack: the function whose frame it is, and the distance from that frame's start. */
    uint32_t owner;
    uint32_t depth_bytes;
    /* The statements that made one pair of the accesses. */
    uint32_t inner_from;
    uint32_t inner_to;
    uint64_t count;
    /* Of those, the accesses that another row of this kind and these ends has too. */
    uint64_t n_repeats;
    /* The rest is 0 in a profile of the first release. The example's two instructions, in bytes
     * from the start of their statements. */
    uint32_t from_bytes;
    uint32_t to_bytes;
    /* The least, in iterations; 0 if unknown. */
    uint32_t distance;
    /* Of the example: its size, how far into its global or block it is, and the block's size. */
    uint32_t size_bytes;
    uint64_t offset;
    uint64_t block_bytes;
};

struct dep_figure_row {
    uint32_t thread;
    enum dep_subject subject;
    uint32_t number;
    uint64_t values[N_DEP_FIGURES];
};

/* Up to a moment. */
struct dep_coverage {
    uint64_t n_switched_on;
    /* Of those instructions, the ones after it had reached its limit, which it last did then. */
    uint64_t n_missed;
    uint64_t stop_clock;
    uint64_t limit_bytes;
};
