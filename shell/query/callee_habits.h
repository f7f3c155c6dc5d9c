/* Which registers a call reads and writes. */
#pragma once

#include "shell/query/machine_code.h"

enum reading {
    READS_NOT,
    READS_PERHAPS,
    READS_SURELY,
};

enum result_kind {
    RESULT_INTEGER = 1,
    RESULT_FLOATING = 2,
    RESULT_SECOND = 4,
    RESULT_ANY = 7,
};

struct habits {
    uint8_t reads[MAX_UNITS];
    /* A compiler that knows the callee may rely on more than the convention says. */
    bool keeps[MAX_UNITS];
    /* Unless OP_OTHER: its result is this of its first two floating arguments, of that width. */
    enum machine_op op;
    unsigned width;
};

/* `callee` is as a block has it. The machine owns the result. */
const struct habits *habits_of(struct machine *machine, uint32_t callee);
/* Of `enum result_kind`: the registers in which it may hand its caller a value. */
unsigned habits_results(const struct machine *machine, const struct machine_graph *graph);
/* Whether the last part of the callee's name is one of these, which spaces part. */
bool habits_is_named(const struct machine *machine, uint32_t callee, const char *names);
