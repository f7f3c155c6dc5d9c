/* The kinds of cost that pictures, comparisons and limits can be about. A new kind is a row. */
#pragma once

#include "shell/query/selection.h"

enum metric_source {
    SOURCE_COSTS,
    SOURCE_HEAP,
    SOURCE_ACCESSES,
    SOURCE_LEAKS,
};

/* How a range's figure follows from those of its parts. */
enum metric_span {
    SPAN_SUM,
    SPAN_HIGHEST,
    SPAN_LAST,
};

struct metric {
    /* For `metric=` and for limits. */
    const char *name;
    /* In JSON; it is taken for the name too. */
    const char *key;
    const char *title;
    bool is_bytes;
    enum metric_span span;
    enum metric_source source;
    /* Which of the source's figures. */
    unsigned figure;
};

enum {
    METRIC_INSTRUCTIONS,
    METRIC_CALLS,
};

/* Ends with a zeroed row. */
extern const struct metric metrics[];

/* NULL for `name` gives instructions. */
const struct metric *metric_find(const char *name, GError **error);
bool metric_is_recorded(const struct metric *metric, const struct profile *profile);
/* The one of --with that records it; NULL if every profile has it. */
const char *metric_analysis(const struct metric *metric);
/* metric_is_recorded, with an error that says how to record it. */
bool metric_require(const struct metric *metric, const struct profile *profile, GError **error);

/* One metric in one selection. */
struct amounts {
    const struct metric *metric;
    const struct selection *selection;
    uint64_t total;
    /* An amount about heap blocks is at the node of metric_allocating_call. */
    uint64_t *by_node;
    uint64_t *by_lane;
};

void amounts_init(struct amounts *amounts, const struct metric *metric,
                  const struct selection *selection);
void amounts_clear(struct amounts *amounts);

/* The call of the allocator whose node is given, or of the --alloc-fn around it. */
uint32_t metric_allocating_call(const struct selection *selection, uint32_t allocator);
/* The node whose own amount it is: for heap blocks, the one that made that call. */
uint32_t amounts_owner(const struct amounts *amounts, uint32_t node);

/* For each node, what it adds to its function's inclusive amount; for the caller to free. Functions
 * with the same number in `group_of`, which may be NULL, count as one. */
uint64_t *amounts_inclusive(const struct amounts *amounts, const uint32_t *group_of);
