/* The heap in a selection. A block is selected by the context and lane that allocated it. */
#pragma once

#include "shell/query/selection.h"
#include "shell/query/stacks.h"

struct heap_figures {
    struct holding at_start;
    struct holding at_end;
    /* At the process's highest point in the range. */
    struct holding at_peak;
    struct holding allocated;
    /* At the last scan in the range: the blocks that held the same bytes as an earlier one. */
    struct holding copies;
    /* By `enum site_figure`. */
    uint64_t more[N_SITE_FIGURES];
    /* From the selected lanes, whichever lane allocated the blocks. */
    struct traffic traffic;
    /* The same, with the two levels of cache for reads and writes. */
    struct traffic misses;
};

void heap_figures_add(struct heap_figures *sum, const struct heap_figures *more);

#define NO_STACK UINT32_MAX

struct heap_usage {
    const struct profile *profile;
    struct stack_view *stacks;
    struct heap_figures total;
    /* One for each of the profile's heap sites; zero for those that are not selected. */
    struct heap_figures *by_site;
    uint64_t peak_clock;
    /* The moment that ends the peak's segment. */
    guint peak_moment;
    uint64_t size_classes[N_SIZE_CLASSES];
    /* For each site, its place in what heap_usage_stacks returned; or NO_STACK. */
    uint32_t *stack_of_site;
};

void heap_usage_init(struct heap_usage *usage, const struct selection *selection);
void heap_usage_clear(struct heap_usage *usage);
typedef struct heap_usage owned_heap_usage;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(owned_heap_usage, heap_usage_clear)
/* That of its `copies`; or NULL. */
const struct duplicate_scan *heap_usage_copies_scan(const struct selection *selection);
/* Its `peak_moment` alone. */
guint heap_usage_peak_moment(const struct selection *selection);

/* Sites whose stacks read the same. */
struct heap_stack {
    /* The allocator's, in one of them. */
    uint32_t node;
    struct heap_figures figures;
    /* If several held blocks, the maxima are sums, and so only upper bounds. */
    uint32_t n_holding_sites;
};

/* Those with any figure, in order of first use. */
GArray *heap_usage_stacks(const struct heap_usage *usage);
void heap_stack_add(struct heap_stack *sum, const struct heap_stack *more);

/* The whole process's live bytes over the range: its ends, and true points between them.
 * A merged profile has none. */
GArray *heap_usage_curve(const struct selection *selection);
