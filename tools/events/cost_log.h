/* What one occurrence has cost so far: a list of changes, which is folded when it has doubled. */
#pragma once

#include "core/record/slice.h"

enum cost_kind {
    /* The subject is a cell: instructions and calls. */
    COST_OF_CONTEXT,
    /* It is the item of SLICE_BLOCKS: executions. */
    COST_OF_BLOCK,
    /* A cell, with the meter as the detail: its amount. */
    COST_OF_METER,
    /* A heap site, with bytes and blocks: allocated, and live before the first of those. */
    COST_ALLOCATED,
    COST_LIVE_BEFORE,
    /* The cell in which an event began, with the event as the detail: how many ended and their sum;
     * and the least, inverted, and the most. */
    COST_OF_EVENT,
    COST_EXTREMES,
};

struct cost_entry {
    uint64_t subject;
    uint32_t kind;
    uint32_t detail;
    uint64_t amounts[2];
};

/* A zeroed one is empty. */
struct cost_log {
    struct cost_entry *entries;
    size_t n_entries;
    size_t capacity;
    /* So many are known to be about different things. */
    size_t n_distinct;
    /* Of the contexts. */
    uint64_t n_instructions;
    /* The next spare one. */
    struct cost_log *next;
};

struct cost_log *cost_log_new(void);
void cost_log_free(struct cost_log *log);

void cost_log_grow(struct cost_log *log, size_t n_more);

static inline void cost_log_add(struct cost_log *log, struct cost_entry entry)
{
    if (RARELY_TRUE(log->n_entries == log->capacity))
        cost_log_grow(log, 1);
    log->entries[log->n_entries++] = entry;
}

/* The entries of `more` are about different things. The second may take its memory. */
void cost_log_append(struct cost_log *log, const struct cost_log *more);
void cost_log_take_over(struct cost_log *log, struct cost_log *more);

/* Fills a draft's tables. The heap's sites must be as the occurrence has left them. */
void cost_log_write(const struct cost_log *log, struct slice_draft *draft);
