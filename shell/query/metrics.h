/* The kinds of cost that pictures, comparisons and limits can be about. A new kind is a row. */
#pragma once

#include "shell/query/selection.h"

enum metric_source {
    SOURCE_COSTS,
    SOURCE_HEAP,
    SOURCE_ACCESSES,
    SOURCE_LEAKS,
    SOURCE_MISSES,
    /* From here on, sums of meters. */
    SOURCE_CACHE,
    SOURCE_BRANCHES,
    SOURCE_SYSCALLS,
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
    /* Callgrind's name for it, if that is not `name`. It is taken for the name too. */
    const char *event;
    /* A cost of the code is a weighted sum of its instructions and meters. */
    uint8_t instruction_weight;
    uint8_t weights[N_METERS];
    /* Tables show it without being asked. */
    bool is_headline;
};

enum {
    METRIC_INSTRUCTIONS,
    METRIC_CALLS,
    MAX_METRICS = 32,
};

struct metric_list {
    const struct metric *items[MAX_METRICS];
    size_t n_items;
};

/* Unless it is there already. */
void metric_list_add(struct metric_list *list, const struct metric *metric);

/* Ends with a zeroed row. */
extern const struct metric metrics[];

/* NULL for `name` gives instructions. */
const struct metric *metric_find(const char *name, GError **error);
/* Whether it is about heap blocks, and so belongs to the calls that allocated them. */
bool metric_is_of_blocks(const struct metric *metric);
/* Whether it has weights. */
bool metric_is_weighed(const struct metric *metric);
uint64_t metric_weigh(const struct metric *metric, uint64_t n_instructions,
                      const uint64_t meters[N_METERS]);
void metrics_sum_meters(const struct selection *selection, uint64_t meters[N_METERS]);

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
