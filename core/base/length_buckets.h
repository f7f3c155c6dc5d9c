/* The buckets in which the lengths of events are counted: sixteen to each doubling. So the middle
 * of one is within a thirty-second of any length in it, and there are under a thousand. */
#pragma once

#include "core/base/platform.h"

enum {
    LENGTH_BUCKETS_LOG2 = 4,
    LENGTH_BUCKETS_PER_DOUBLING = 1 << LENGTH_BUCKETS_LOG2,
    N_LENGTH_BUCKETS = (64 - LENGTH_BUCKETS_LOG2 + 1) * LENGTH_BUCKETS_PER_DOUBLING,
};

static inline uint32_t length_bucket(uint64_t length)
{
    uint32_t shift =
        63 - LENGTH_BUCKETS_LOG2 - (uint32_t)__builtin_clzll(length | LENGTH_BUCKETS_PER_DOUBLING);
    return shift * LENGTH_BUCKETS_PER_DOUBLING + (uint32_t)(length >> shift);
}

static inline uint64_t length_bucket_first(uint32_t bucket)
{
    uint32_t n_doublings = bucket / LENGTH_BUCKETS_PER_DOUBLING;
    uint64_t step = bucket % LENGTH_BUCKETS_PER_DOUBLING;
    return n_doublings ? (LENGTH_BUCKETS_PER_DOUBLING + step) << (n_doublings - 1) : step;
}

static inline uint64_t length_bucket_last(uint32_t bucket)
{
    return length_bucket_first(bucket + 1) - 1;
}
