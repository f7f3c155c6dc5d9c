/* The part of lane_changes.h that is by basic block. It looks only at the functions that ran. */
#pragma once

#include "tools/events/cost_log.h"

struct seen_function;

struct block_walk {
    /* NULL for a lane that has no bank of its own. */
    const uint64_t *counters;
    unsigned bank;
    uint32_t n_seals;
    uint64_t serial;
    uint64_t n_instructions;
};

struct block_walk block_changes_begin(unsigned bank, uint32_t n_seals);
/* `known` is NULL at first, and spares a search when it is given again with that bank. */
void block_changes_take(struct block_walk *walk, uint32_t function, struct seen_function **known,
                        struct cost_log *log);
/* Looks through all functions if those did not come to so many instructions. */
void block_changes_finish(struct block_walk *walk, uint64_t n_instructions, struct cost_log *log);
