/* The branch predictor that Cachegrind and Callgrind model. A conditional branch is guessed by a
 * two-bit counter, chosen by its address and the last outcomes of all branches. An indirect one
 * is guessed to go where it went before. Returns are never wrong. */
#pragma once

#include "core/base/platform.h"

enum {
    HISTORY_BITS = 7,
    N_CONDITIONAL_SLOTS = 128,
    N_INDIRECT_SLOTS = 512,
};

/* Zeroed at first. */
struct predictor {
    uint32_t history;
    uint8_t counters[N_CONDITIONAL_SLOTS][1 << HISTORY_BITS];
    uintptr_t targets[N_INDIRECT_SLOTS];
};

/* These learn the outcome, and return 1 if the guess was wrong. They must not branch on it: the
 * real CPU would go wrong as often as the model. `is_taken` is 0 or 1. */
static inline unsigned predictor_conditional(struct predictor *predictor, unsigned slot,
                                             unsigned is_taken)
{
    static const uint8_t next[4][2] = { { 0, 1 }, { 0, 2 }, { 1, 3 }, { 2, 3 } };
    uint32_t history = predictor->history;
    uint8_t *counter = &predictor->counters[slot][history % (1U << HISTORY_BITS)];
    unsigned state = *counter;
    *counter = next[state][is_taken];
    predictor->history = 2 * history + is_taken;
    return state >> 1 ^ is_taken;
}

static inline unsigned predictor_indirect(struct predictor *predictor, unsigned slot,
                                          uintptr_t target)
{
    bool is_wrong = predictor->targets[slot] != target;
    predictor->targets[slot] = target;
    return is_wrong;
}
