/* What to do about a loop: the OpenMP line to write, or what stands in the way. The verdict goes by
 * what clauses can say: it is worse than that of the analysis where none reaches a variable. */
#pragma once

#include "shell/query/loop_verdicts.h"
#include "shell/request/blockers.h"

struct loop_advice {
    uint32_t function;
    /* The function whose source has it, which may be inlined into the other; and its place. */
    struct source_frame frame;
    struct dep_figures figures;
    /* The instructions that would be saved if each run took as long as its longest iteration. */
    uint64_t saving;
    /* Then iterations and distances count passes of the compiled loop. */
    bool is_optimised;
    enum verdict verdict;
    /* Interned: the verdict in words, with its causes. */
    const char *reason;
    /* Interned, and followed by a NULL. */
    GPtrArray *clauses;
    /* Interned, or NULL: the whole line to write; and why there is none, or what it leaves open. */
    const char *directive;
    const char *remark;
    /* The directive in continuation lines, so that a terminal need not wrap it. */
    const char *narrow_directive;
    /* Of struct blocker, the worst first. */
    GArray *blockers;
};

/* An empty one, which clears its items. */
GArray *loop_advice_array(void);
void loop_advice_add(GArray *all, struct dep_sources *sources, const struct loop_verdict *loop);
