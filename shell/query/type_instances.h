/* The objects of one type in the heap: blocks of their own, elements of arrays, and members of
 * other types, such as a list's nodes. */
#pragma once

#include "shell/query/offset_counts.h"

/* The sites whose type is the same. */
struct instance_host {
    const struct data_type *type;
    /* How many of that there were at the peak, and how many of those had a block each. */
    uint64_t n_at_peak;
    uint64_t n_alone;
    /* How many objects each holds. */
    uint64_t n_inside;
};

struct type_instances {
    /* Of struct instance_host. */
    GArray *hosts;
    guint n_sites;
    uint64_t n_at_peak;
    /* By the offset in the type. */
    struct offset_counts accesses;
    struct offset_counts misses;
};

void type_instances_init(struct type_instances *instances, const struct selection *selection,
                         const struct heap_usage *usage, const struct data_type *type);
void type_instances_clear(struct type_instances *instances);
