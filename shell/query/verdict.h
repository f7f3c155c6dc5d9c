/* What is found out about one loop. */
#pragma once

#include "shell/query/dependences.h"
#include "shell/query/loop_facts.h"

/* From the best to the worst. */
enum verdict {
    VERDICT_PARALLEL,
    /* Iterations only accumulate into variables that nothing else in the loop reads. */
    VERDICT_REDUCTION,
    /* They overwrite memory that others have used, and read nothing that others wrote. */
    VERDICT_NEEDS_COPIES,
    VERDICT_SERIAL,
    /* Its reasons say why. */
    VERDICT_UNKNOWN,
    N_VERDICTS
};

enum loop_reason {
    /* These make it serial. It has a second way out, as a `break` is. */
    REASON_LEAVES_EARLY,
    /* Its end depends on what it reads or computes. */
    REASON_NOT_COUNTED,
    REASON_SYSTEM_CALL,
    /* These make it unknown, unless something else makes it serial. */
    REASON_TOO_FEW_ITERATIONS,
    /* It is entered in the middle, is too large, or keeps values in x87 registers. */
    REASON_OBSCURE_CODE,
    /* A fact has ROLE_UNSURE. */
    REASON_UNSURE_REGISTER,
    /* The compiler has split it into parts that depend on each other. */
    REASON_SPLIT,
    N_LOOP_REASONS
};

struct loop_verdict {
    uint32_t function;
    uint32_t loop;
    int line;
    struct dep_figures figures;
    enum verdict verdict;
    /* Interned. In a profile of the first release, the verdict in words with its causes. */
    const char *text;
    /* A bit for each `enum loop_reason`, and the instruction that shows it, if any. */
    unsigned reasons;
    struct code reason_code[N_LOOP_REASONS];
    /* Its first instruction, and one of `line`, which may be in an inlined function. */
    struct code head;
    struct code at_line;
    /* Interned: the file of `line`; NULL if unknown. */
    const char *file;
    /* Of struct loop_fact. A copy of the verdict takes a reference. */
    GArray *facts;
    /* The instructions of the longest iteration, summed over its runs. */
    uint64_t longest;
    /* The lowest line in its first and last blocks, even one with no instruction of its own; or 0.
     */
    int lowest_line;
};

static inline void loop_verdict_add_reason(struct loop_verdict *verdict, enum loop_reason reason,
                                           struct code code)
{
    if (!(verdict->reasons >> reason & 1))
        verdict->reason_code[reason] = code;
    verdict->reasons |= 1U << reason;
}
