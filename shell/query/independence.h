/* The calls of a function that no chain of dependences puts in order. */
#pragma once

#include "shell/query/costs.h"
#include "shell/query/dependences.h"

/* All the calls on one line. */
struct calling_line {
    int line;
    /* Interned, the costliest first, with commas between them. */
    const char *callees;
    const char *costliest;
    /* Inclusive. */
    uint64_t n_instructions;
    /* Then the cost is of the calls that the outermost call made; 0 through another function. */
    bool is_recursive;
};

struct call_pair {
    struct calling_line first;
    struct calling_line second;
};

/* What running them side by side would save. */
static inline uint64_t call_pair_saving(const struct call_pair *pair)
{
    return MIN(pair->first.n_instructions, pair->second.n_instructions);
}

/* Of struct call_pair: those whose cheaper half is the costliest come first. Only lines of which
 * one ran after the other are a pair, and not those of two branches that exclude each other. */
GArray *independence_find(const struct dep_survey *survey, const struct costs *costs,
                          uint32_t function);
/* The same for those that a dependence joins directly. */
GArray *independence_find_joined(const struct dep_survey *survey, const struct costs *costs,
                                 uint32_t function);
