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
    size_t n_noted;
};

struct block_walk block_changes_begin(unsigned bank, uint32_t n_seals);
/* The function has run so many instructions in one of its contexts. `known` is NULL at first, and
 * spares a search when it is given again with that bank. */
void block_changes_note(struct block_walk *walk, uint32_t function, struct seen_function **known,
                        uint64_t n_instructions);
/* Logs the blocks of those functions, and of all others if they do not come to so many
 * instructions. */
void block_changes_finish(struct block_walk *walk, uint64_t n_instructions, struct cost_log *log);
