/* The calls of a function that no chain of dependences puts in order. */
#pragma once

#include "shell/query/costs.h"
#include "shell/query/dependences.h"

/* All the calls on one line. */
struct calling_line {
    int line;
    /* Interned, with commas between them. */
    const char *callees;
    /* Inclusive. */
    uint64_t n_instructions;
    /* A call is recursive, and so has no cost of its own. */
    bool is_recursive;
};

struct independent_pair {
    struct calling_line first;
    struct calling_line second;
};

/* Of struct independent_pair: those whose cheaper half is the costliest come first. */
GArray *independence_find(const struct profile *profile, const struct costs *costs,
                          uint32_t function, const GArray *dependences);
