/* The kinds of cost that pictures, comparisons and limits can be about: those that every tool
 * records, each known meter, and weighted sums of those. */
#pragma once

#include "shell/query/selection.h"

enum metric_source {
    SOURCE_COSTS,
    SOURCE_HEAP,
    SOURCE_ACCESSES,
    SOURCE_LEAKS,
    SOURCE_OWNERS,
    SOURCE_MISSES,
    SOURCE_METERS,
};

/* The parts of SOURCE_HEAP. */
enum {
    ALLOCATED_BYTES,
    ALLOCATED_BLOCKS,
    PEAK_BYTES,
    LIVE_BYTES,
    N_HEAP_PARTS
};

struct metric {
    /* For `metric=` and for limits. */
    const char *name;
    /* In JSON; it is taken for the name too. */
    const char *key;
    const char *title;
    bool is_bytes;
    enum span span;
    enum metric_source source;
    /* Which of the source's amounts; for a single meter, its number. */
    unsigned part;
    /* Callgrind's name for it, if that is not `name`. It is taken for the name too. */
    const char *event;
    /* A derived metric is a weighted sum of instructions and of the tool's own meters. */
    uint8_t instruction_weight;
    uint8_t weights[N_METERS];
    /* Tables show it without being asked. */
    bool is_headline;
    bool is_derived;
    /* For SOURCE_METERS: the one of --with that records it, or empty. */
    const char *analysis;
};

enum {
    METRIC_INSTRUCTIONS,
    METRIC_CALLS,
};

/* Instructions less waiting. It is not known by line, so it is not listed, and only limits take it.
 */
extern const struct metric metric_work;

/* A metric lives forever, and keeps its place. The list ends with a zeroed row, and grows when a
 * profile that describes a new meter has been read. */
const struct metric *metric_get(size_t place);

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration takes none. */
#define FOR_EACH_METRIC(each) for (const struct metric *each = metric_get(0); each->name; each++)

/* A zeroed one is empty. Its items are interned, so it can be copied, and is never freed. */
struct metric_list {
    const struct metric *const *items;
    size_t n_items;
};

bool metric_list_has(const struct metric_list *list, const struct metric *metric);
/* Unless it is there already. */
void metric_list_add(struct metric_list *list, const struct metric *metric);

/* NULL for `name` gives instructions. */
const struct metric *metric_find(const char *name, GError **error);
/* Whether it is about heap blocks, and so belongs to the calls that allocated them. */
bool metric_is_of_blocks(const struct metric *metric);
/* Whether it is a sum of instructions and meters, and so is known for each instruction. */
bool metric_is_weighed(const struct metric *metric);
/* As pprof knows them: count, bytes, nanoseconds. */
const char *metric_unit(const struct metric *metric);

static inline uint64_t metric_weight(const struct metric *metric, uint32_t meter)
{
    if (metric->is_derived)
        return meter < N_METERS ? metric->weights[meter] : 0;
    return metric->source == SOURCE_METERS && meter == metric->part;
}

/* `meters` and the second's result, which the caller frees, are as from meter_amounts_new. */
uint64_t metric_weigh(const struct metric *metric, uint64_t n_instructions, const GArray *meters);
GArray *metrics_sum_meters(const struct selection *selection);

bool metric_is_recorded(const struct metric *metric, const struct profile *profile);
/* The one of --with that records it, or else its own name; NULL if every profile has it. */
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
/* Their total alone. */
uint64_t metric_total(const struct metric *metric, const struct selection *selection);

/* The call of the allocator whose node is given, or of the outermost wrapper around it: one of
 * --alloc-fn, or one that the view hides. */
uint32_t metric_allocating_call(const struct selection *selection, uint32_t allocator);
/* The node whose own amount it is: for heap blocks, the one that made that call. */
uint32_t amounts_owner(const struct amounts *amounts, uint32_t node);
